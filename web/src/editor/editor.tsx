import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

const common = [
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  syntaxHighlighting(classHighlighter),
  // Tab is left to move the focus, and Mod-Enter to run the query.
  keymap.of([
    ...closeBracketsKeymap,
    ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
    ...historyKeymap,
    ...searchKeymap,
  ]),
];

/** A CodeMirror that keeps `text` up to date, and follows it. */
export function Editor({
  text,
  label,
  extensions,
}: {
  text: Signal<string>;
  label: string;
  extensions: Extension;
}) {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    let shown = text.peek();
    const view = new EditorView({
      parent: parent.current!,
      doc: shown,
      extensions: [
        extensions,
        common,
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) text.value = shown = state.doc.toString();
        }),
      ],
    });
    const unsubscribe = text.subscribe((insert) => {
      if (insert === shown) return;
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert },
        selection: { anchor: 0 },
        annotations: isolateHistory.of("full"),
        scrollIntoView: true,
      });
    });
    return () => {
      unsubscribe();
      view.destroy();
    };
  }, [text]);
  return <div class="editor" ref={parent} />;
}
