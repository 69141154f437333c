import type { ComponentChildren } from "preact";

import { number } from "../format";

interface Props<Name> {
  /** Names the tab list, and ties it to its panel. */
  label: string;
  names: readonly Name[];
  current: Name;
  counts?: Partial<Record<string, number>>;
  onChange: (name: Name) => void;
}

export function Tabs<Name extends string>({
  label,
  names,
  current,
  counts = {},
  onChange,
}: Props<Name>) {
  function onKeyDown(event: KeyboardEvent) {
    const at = names.indexOf(current);
    const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    const name = names.at(next % names.length)!;
    onChange(name);
    document.getElementById(`${label}-${name}`)!.focus();
  }
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {names.map((name) => (
        <button
          role="tab"
          id={`${label}-${name}`}
          aria-controls={label}
          aria-selected={name === current}
          tabIndex={name === current ? 0 : -1}
          onClick={() => onChange(name)}
        >
          {name}
          {!!counts[name] && <span class="badge">{number(counts[name])}</span>}
        </button>
      ))}
    </div>
  );
}

export function TabPanel({
  label,
  current,
  children,
}: {
  label: string;
  current: string;
  children: ComponentChildren;
}) {
  return (
    <div class="panel" role="tabpanel" id={label} aria-labelledby={`${label}-${current}`}>
      {children}
    </div>
  );
}
