import "./jobs.css";

import type { ComponentChildren } from "preact";

import type { Schemas } from "../../api";
import { formatPercent } from "../../i18n";
import { t } from "../../i18n/jobs";
import { isBrokenOff } from "./state";

type Job = Schemas["Job"];

const TONES = { queued: "", running: "accent", done: "good", failed: "danger", canceled: "" };

export function StateBadge({ job }: { job: Job }) {
  return <span class={`badge ${TONES[job.state]}`}>{t.states[job.state]}</span>;
}

interface Props {
  job: Job;
  /** From 0 to 1. Without it there is no bar. */
  progress: number | undefined;
  /** Buttons, at the line's end. */
  children?: ComponentChildren;
}

/** Where a job stands, and what holds it up. */
export function JobLine({ job, progress, children }: Props) {
  return (
    <>
      <div class="job-line">
        <span role="status">
          <StateBadge job={job} />
        </span>
        <span class="muted job-step">
          {job.state === "running" && job.step}
          {job.state === "queued" && !job.waiting_for_worker && t.inLine}
        </span>
        {progress !== undefined && <span>{formatPercent(progress)}</span>}
        {children}
      </div>
      {progress !== undefined && <progress aria-label={job.title} value={progress} />}
      {job.waiting_for_worker && <p class="notice warning">{t.noWorker(job.queue)}</p>}
      {isBrokenOff(job) && job.error && <p class="notice danger">{job.error}</p>}
    </>
  );
}
