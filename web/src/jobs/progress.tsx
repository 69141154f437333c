import { Square } from "lucide-preact";

import { duration, number } from "../format";
import type { Job } from "../protocol";

export const isLive = ({ state }: Job) => state === "queued" || state === "running";

/** `job` is missing until the server has heard of it. */
export function Progress({ job, onCancel }: { job?: Job; onCancel: () => void }) {
  const { label, done, total } = job?.progress ?? { label: "", done: 0, total: 0 };
  return (
    <div class="row progress">
      <span class="clipped">
        {job?.state === "queued" ? "Waiting for other queries" : label || "Starting"}
      </span>
      <progress aria-label="Progress" max={total || 1} value={done} />
      <span class="muted numeric">
        {total > 0 && `${number(done)} of ${number(total)} · `}
        {duration(job?.seconds ?? 0)}
      </span>
      <button onClick={onCancel}>
        <Square />
        Cancel
      </button>
    </div>
  );
}
