import { json, jsonParseLinter } from "@codemirror/lang-json";
import { linter } from "@codemirror/lint";
import { EditorView, placeholder } from "@codemirror/view";
import { PanelLeft, Play, Save } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";

import { Editor } from "../editor/editor";
import { ScriptEditor } from "../editor/script_editor";
import { stored } from "../stored";
import { IconButton } from "../ui/controls";
import { Splitter } from "../ui/splitter";
import { name, params, script } from "./draft";
import { Library } from "./library";
import { Output } from "./output";
import { run, tracing, user } from "./run";
import { SaveDialog } from "./save_dialog";

const MODIFIER = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";
const editorShare = stored("editor-share", 40);
const narrow = matchMedia("(max-width: 860px)");

const checkJson = jsonParseLinter();
const paramsExtensions = [
  json(),
  linter((view) => (view.state.doc.toString().trim() ? checkJson(view) : [])),
  placeholder("A JSON object"),
  EditorView.lineWrapping,
];

function Toolbar({ onLibrary, onSave }: Record<"onLibrary" | "onSave", () => void>) {
  return (
    <div class="bar toolbar">
      <IconButton Icon={PanelLeft} label="Show or hide the queries" onClick={onLibrary} />
      <h1 class="clipped">{name}</h1>
      <IconButton Icon={Save} label={`Save (${MODIFIER}+S)`} onClick={onSave} />
      <div class="row run-controls">
        <input
          aria-label="Only this user"
          title="Runs the query on one user's events and profile"
          placeholder="All users"
          class={user.value ? "narrowed" : ""}
          value={user}
          onInput={(event) => (user.value = event.currentTarget.value)}
        />
        <label
          class="switch"
          title="Records sample rows and reducer calls. The query runs unoptimised, so it is slower."
        >
          <input
            type="checkbox"
            role="switch"
            checked={tracing}
            onChange={(event) => (tracing.value = event.currentTarget.checked)}
          />
          Trace
        </label>
        <button class="primary" onClick={run} aria-keyshortcuts="Control+Enter Meta+Enter">
          <Play />
          Run
          <kbd class="wide-only" aria-hidden="true">
            {MODIFIER} ↵
          </kbd>
        </button>
      </div>
    </div>
  );
}

function Editors() {
  return (
    <div class="editors">
      <ScriptEditor text={script} />
      <section class="params">
        <h3>Params</h3>
        <Editor text={params} label="Params" extensions={paramsExtensions} />
      </section>
    </div>
  );
}

export function QueryPage({ hidden }: { hidden: boolean }) {
  const [browsing, setBrowsing] = useState(!narrow.matches);
  const [saving, setSaving] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    narrow.addEventListener("change", () => setBrowsing(!narrow.matches), listening);
    function onKeyDown(event: KeyboardEvent) {
      const action = { Enter: run, s: () => setSaving(true) }[event.key];
      if (hidden || !action || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKeyDown, listening);
    return () => listening.abort();
  }, [hidden]);
  return (
    <main class="query" hidden={hidden}>
      {browsing && <Library onOpen={() => setBrowsing(!narrow.matches)} />}
      <div class="workspace" style={{ "--share": `${editorShare.value}%` }}>
        <section class="card source" aria-label="Query">
          <Toolbar onLibrary={() => setBrowsing(!browsing)} onSave={() => setSaving(true)} />
          <Editors />
        </section>
        <Splitter share={editorShare} label="Height of the editor" />
        <Output />
      </div>
      {saving && <SaveDialog onClose={() => setSaving(false)} />}
    </main>
  );
}
