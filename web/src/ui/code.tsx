import { javascriptLanguage } from "@codemirror/lang-javascript";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";

const LONGEST_COLOURED = 20_000;
const parsers = {
  script: javascriptLanguage.parser,
  value: javascriptLanguage.parser.configure({ top: "SingleExpression" }),
};

function colour(text: string, kind: keyof typeof parsers): ComponentChild[] {
  if (text.length > LONGEST_COLOURED) return [text];
  const parts: ComponentChild[] = [];
  const put = (part: string, classes: string) =>
    parts.push(classes ? <span class={classes}>{part}</span> : part);
  highlightCode(text, parsers[kind].parse(text), classHighlighter, put, () => parts.push("\n"));
  return parts;
}

/** A script or a printed value, in the editor's colours. */
export function Code({ text, kind = "value" }: { text: string; kind?: keyof typeof parsers }) {
  return <pre>{useMemo(() => colour(text, kind), [text, kind])}</pre>;
}
