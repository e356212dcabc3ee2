import type { ComponentChildren } from "preact";

import { api, ok, type Schemas, useAction } from "../../api";
import { t } from "../../i18n/jobs";
import { useStudy } from "../../shell";
import { ActionButton } from "../../ui/ActionButton";
import { ConfirmButton } from "../../ui/Confirm";
import { Problem } from "../../ui/Status";
import { JobLine } from "./JobLine";
import { isActive, isBrokenOff } from "./state";

type Job = Schemas["Job"];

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

  const cancel = () => ok(api.POST("/api/studies/{study}/jobs/{job}/cancel", { params })).then(onCanceled);
  const retry = useAction(() =>
    ok(api.POST("/api/studies/{study}/jobs/{job}/retry", { params })).then(onRetried),
  );
  return (
    <div class="stack tight">
      <JobLine job={job} progress={isActive(job) ? job.progress : undefined}>
        {children}
        {isActive(job) && (
          <ConfirmButton
            label={t.cancel}
            look="small"
            title={t.cancelAsk(job.title)}
            back={t.keep}
            danger
            act={cancel}
          >
            <p>{t.cancelWhy}</p>
          </ConfirmButton>
        )}
        {isBrokenOff(job) && <ActionButton action={retry} label={t.retry} look="small" />}
      </JobLine>
      <Problem error={retry.error} />
    </div>
  );
}
