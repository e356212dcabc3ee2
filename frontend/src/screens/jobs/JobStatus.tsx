import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { formatPercent } from "../../i18n";
import { t } from "../../i18n/jobs";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { Problem, Spinner } from "../../ui/Status";
import "./jobs.css";
import { isActive } from "./polling";

type Job = Schemas["Job"];

const TONES = { queued: "", running: "accent", done: "good", failed: "danger", canceled: "" };

export function StateBadge({ job }: { job: Job }) {
  return <span class={`badge ${TONES[job.state]}`}>{t.states[job.state]}</span>;
}

interface Props {
  job: Job;
  onCanceled: () => void;
  /** Gets the new job that does the work again. */
  onRetried: (job: Job) => void;
  children?: ComponentChildren;
}

/** Where a job stands, and what can be done about it. `children` join the buttons. */
export function JobStatus({ job, onCanceled, onRetried, children }: Props) {
  const params = { path: { study: useStudy().key, job: job.id } };
  const [asking, setAsking] = useState(false);
  const cancel = () => ok(api.POST("/api/studies/{study}/jobs/{job}/cancel", { params })).then(onCanceled);
  const retry = useAction(() =>
    ok(api.POST("/api/studies/{study}/jobs/{job}/retry", { params })).then(onRetried),
  );
  return (
    <div class="stack tight">
      <div class="job-line">
        <span role="status">
          <StateBadge job={job} />
        </span>
        <span class="muted job-step">
          {job.state === "running" && job.step}
          {job.state === "queued" && !job.waiting_for_worker && t.inLine}
        </span>
        {job.state === "running" && <span>{formatPercent(job.progress)}</span>}
        {children}
        {isActive(job) && (
          <button type="button" class="button small" onClick={() => setAsking(true)}>
            {t.cancel}
          </button>
        )}
        {(job.state === "failed" || job.state === "canceled") && (
          <button type="button" class="button small" onClick={() => retry.run()}>
            {retry.busy && <Spinner />}
            {t.retry}
          </button>
        )}
      </div>
      {isActive(job) && <progress aria-label={job.title} value={job.progress} />}
      {job.waiting_for_worker && <p class="notice warning">{t.noWorker(job.queue)}</p>}
      {job.state === "failed" && job.error && <p class="notice danger">{job.error}</p>}
      <Problem error={retry.error} />
      {asking && isActive(job) && (
        <Confirm
          title={t.cancelAsk(job.title)}
          submit={t.cancel}
          back={t.keep}
          danger
          act={cancel}
          onClose={() => setAsking(false)}
        >
          <p>{t.cancelWhy}</p>
        </Confirm>
      )}
    </div>
  );
}
