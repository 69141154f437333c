import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { javascript, localCompletionSource } from "@codemirror/lang-javascript";
import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
  ViewPlugin,
} from "@codemirror/view";
import type { Signal } from "@preact/signals";

import type { ScriptError } from "../protocol";
import { completeScript, hoverDocs } from "./completion";
import { Editor } from "./editor";

let view: EditorView;

const setFailedLine = StateEffect.define<number | null>();
const failedLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { docChanged, effects }) {
    const start = effects.find((effect) => effect.is(setFailedLine))?.value;
    if (start === undefined) return docChanged ? Decoration.none : marks;
    return Decoration.set(
      start === null ? [] : Decoration.line({ class: "failed-line" }).range(start),
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

const extensions = [
  ViewPlugin.define((created) => ((view = created), {})),
  lineNumbers(),
  EditorView.lineWrapping,
  highlightActiveLine(),
  javascript(),
  autocompletion({ override: [completeScript, localCompletionSource], icons: false }),
  keymap.of([{ key: "Tab", run: acceptCompletion }]),
  hoverDocs,
  failedLine,
];

function locate(line: number, column: number) {
  const { from, to, text } = view.state.doc.line(Math.min(line, view.state.doc.lines));
  return {
    from,
    to,
    at: Math.min(to, from + (column > 0 ? column - 1 : Math.max(0, text.search(/\S/)))),
  };
}

/** Marks an error on its line, or with `null` takes the mark away. */
export function markError(error: ScriptError | null): void {
  if (!error?.line)
    return view.dispatch(setDiagnostics(view.state, []), { effects: setFailedLine.of(null) });
  const { from, to, at } = locate(error.line, error.column);
  const end = view.state.wordAt(at)?.to ?? Math.min(to, at + 1);
  view.dispatch(
    setDiagnostics(view.state, [{ from: at, to: end, severity: "error", message: error.message }]),
    {
      effects: [setFailedLine.of(from), EditorView.scrollIntoView(at, { yMargin: 40 })],
    },
  );
}

/** A button that puts the cursor on a line of the script. */
export function LineLink({ line, column = 0 }: { line: number; column?: number }) {
  function go() {
    view.dispatch({ selection: { anchor: locate(line, column).at }, scrollIntoView: true });
    view.focus();
  }
  return line > 0 ? (
    <button class="link" onClick={go}>
      line {line}
    </button>
  ) : null;
}

export const ScriptEditor = ({ text }: { text: Signal<string> }) => (
  <Editor text={text} label="Script" extensions={extensions} />
);
