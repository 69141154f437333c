import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";

import { number } from "../format";

export function IconButton({
  Icon,
  label,
  onClick,
}: {
  Icon: LucideIcon;
  label: string;
  onClick: () => void;
}) {
  return (
    <button class="quiet" aria-label={label} title={label} onClick={onClick}>
      <Icon />
    </button>
  );
}

/** What a pane shows when it has nothing else. */
export function Placeholder({
  Icon,
  title,
  children,
}: {
  Icon: LucideIcon;
  title: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="placeholder">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Picker(props: {
  label: string;
  options: string[];
  value: number;
  onChange: (index: number) => void;
}) {
  return (
    <label class="row">
      <span class="muted">{props.label}</span>
      <select
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.selectedIndex)}
      >
        {props.options.map((option, index) => (
          <option value={index}>{option}</option>
        ))}
      </select>
    </label>
  );
}

export function Figures({ figures }: { figures: [name: string, value: string][] }) {
  return (
    <dl class="figures">
      {figures.map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A number beside a bar of its share of `most`. */
export function Meter({ value, most }: { value: number; most: number }) {
  return (
    <span class="meter">
      <span class="numeric">{number(value)}</span>
      <span class="track">
        <span style={{ width: `${most > 0 ? (100 * value) / most : 0}%` }} />
      </span>
    </span>
  );
}
