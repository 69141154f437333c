import type { Signal } from "@preact/signals";

const LEAST = 12;
const MOST = 85;

/** Sets the height of what is above it, as a percentage of their parent's. */
export function Splitter({ share, label }: { share: Signal<number>; label: string }) {
  const set = (value: number) =>
    (share.value = Math.round(Math.min(MOST, Math.max(LEAST, value)) * 10) / 10);
  return (
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={share.value}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientY }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        const { top, height } = currentTarget.parentElement!.getBoundingClientRect();
        set((100 * (clientY - top)) / height);
      }}
      onKeyDown={({ key }) => set(share.value + ({ ArrowUp: -5, ArrowDown: 5 }[key] ?? 0))}
    />
  );
}
