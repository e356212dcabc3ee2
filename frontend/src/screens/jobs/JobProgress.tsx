import { useEffect, useRef, useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad, usePolling } from "../../api";
import { t } from "../../i18n/jobs";
import { useStudy } from "../../shell";
import { Problem } from "../../ui/Status";
import { JobStatus } from "./JobStatus";
import { isActive } from "./state";

type Job = Schemas["Job"];

interface Props {
  job: Job;
  /** Called once when a job that was seen waiting or running has ended, however it did. */
  onFinish?: (job: Job) => void;
}

/** A job, kept up to date, for use on any screen. After a retry it follows the new job. */
export function JobProgress({ job, onFinish }: Props) {
  const [retry, setRetry] = useState<{ of: number; job: Job }>();
  const followed = retry?.of === job.id ? retry.job : job;
  return (
    <Followed
      key={followed.id}
      job={followed}
      onFinish={onFinish}
      onRetried={(next) => setRetry({ of: job.id, job: next })}
    />
  );
}

function Followed({ job: first, onFinish, onRetried }: Props & { onRetried: (job: Job) => void }) {
  const study = useStudy();
  const latest = useLoad(
    () =>
      ok(
        api.GET("/api/studies/{study}/jobs/{job}", { params: { path: { study: study.key, job: first.id } } }),
      ),
    [study.key, first.id],
  );
  const job = latest.data ?? first;
  const active = isActive(job);
  usePolling(latest, active);
  const awaited = useRef(active);
  useEffect(() => {
    if (active || !awaited.current) return;
    awaited.current = false;
    onFinish?.(job);
  }, [active, job, onFinish]);
  return (
    <div class="stack tight">
      <JobStatus job={job} onCanceled={latest.reload} onRetried={onRetried}>
        <a class="button small quiet" href={study.url(`jobs/${job.id}`)}>
          {t.log}
        </a>
      </JobStatus>
      <Problem error={latest.error} onRetry={latest.reload} />
    </div>
  );
}
