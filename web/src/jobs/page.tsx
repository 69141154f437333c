import { Activity } from "lucide-preact";
import { useMemo } from "preact/hooks";

import { fetchJobs } from "../api";
import { duration, localTime, summarize } from "../format";
import { Placeholder } from "../ui/controls";
import { usePolled } from "../ui/hooks";
import { JobDetail, StateBadge } from "./detail";

export function JobsPage({ selected }: { selected?: string }) {
  const { answer: jobs, problem } = usePolled(fetchJobs, 1000);
  // The newest when the page opened, so that later jobs do not replace what is being read.
  const newest = useMemo(() => jobs?.[0]?.id, [!jobs?.length]);
  const id = selected ?? newest;
  return (
    <main class="jobs">
      {problem && (
        <p class="notice" role="alert">
          {problem}
        </p>
      )}
      {id ? (
        <>
          <nav aria-label="Jobs" class="scroll">
            <ul class="entries">
              {jobs?.map((job) => (
                <li key={job.id}>
                  <a class="entry" href={`#/jobs/${job.id}`} aria-current={job.id === id}>
                    <span class="row">
                      <strong class="clipped">{localTime(job.started)}</strong>
                      <span class="muted numeric">
                        {job.source === "api" && "API · "}
                        {duration(job.seconds)}
                      </span>
                      <span class="spacer" />
                      <StateBadge job={job} />
                    </span>
                    <span class="summary">{summarize(job.script)}</span>
                  </a>
                </li>
              ))}
            </ul>
          </nav>
          <JobDetail key={id} id={id} />
        </>
      ) : (
        jobs && (
          <Placeholder Icon={Activity} title="No jobs yet">
            <p>
              The server's last 100 queries are listed here, from the console and from API clients.
            </p>
          </Placeholder>
        )
      )}
    </main>
  );
}
