import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { name, saveAs, saved } from "./draft";
import { shelf } from "./library";

export function SaveDialog({ onClose }: { onClose: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [title, setTitle] = useState(name.value);
  const taken = saved.value.some((query) => query.name === title.trim());
  useLayoutEffect(() => dialog.current!.showModal(), []);
  function save() {
    saveAs(title.trim());
    shelf.value = "Saved";
  }
  return (
    <dialog class="card" ref={dialog} onClose={onClose} aria-label="Save the query">
      <form method="dialog" onSubmit={save}>
        <h2>Save the query</h2>
        <input
          aria-label="Name"
          required
          pattern=".*\S.*"
          value={title}
          onFocus={(event) => event.currentTarget.select()}
          onInput={(event) => setTitle(event.currentTarget.value)}
        />
        <p class="muted">
          {taken
            ? "This replaces the saved query of that name."
            : "It is kept in this browser, with its params."}
        </p>
        <div class="row">
          <span class="spacer" />
          <button type="button" onClick={() => dialog.current!.close()}>
            Cancel
          </button>
          <button class="primary">{taken ? "Replace" : "Save"}</button>
        </div>
      </form>
    </dialog>
  );
}
