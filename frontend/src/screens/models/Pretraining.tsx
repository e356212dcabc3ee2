import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatNumber, formatTime } from "../../i18n";
import { t as models } from "../../i18n/models";
import { t } from "../../i18n/pretraining";
import { useStudy } from "../../shell";
import { ActionButton } from "../../ui/ActionButton";
import { Loading } from "../../ui/Loading";
import { Facts, Section } from "../../ui/Section";
import { optionsIn, Select } from "../../ui/Select";
import { Problem } from "../../ui/Status";
import { JobProgress } from "../jobs/JobProgress";
import { isActive } from "../jobs/state";

type Job = Schemas["Job"];
type Budget = keyof typeof t.budgets;

/** The study's pretraining, the button that makes one, and that job's progress. */
export function Pretraining() {
  const study = useStudy();
  const params = { path: { study: study.key } };
  const readiness = useLoad(
    () => ok(api.GET("/api/studies/{study}/pretrainings/readiness", { params })),
    [study.key],
  );
  const [budget, setBudget] = useState<Budget>("standard");
  // The server forgets a job when it ends, and its outcome must stay on screen.
  const [seen, setSeen] = useState<Job>();
  const start = useAction(async () => {
    setSeen(await ok(api.POST("/api/studies/{study}/pretrainings", { params, body: { budget } })));
  });
  const finish = (ended: Job) => {
    setSeen(ended);
    readiness.reload();
  };

  return (
    <Section title={t.title} about={t.about}>
      <Loading of={readiness}>
        {({ photos, obstacle, latest, job: underWay }) => {
          const job = seen && seen.id >= (underWay?.id ?? 0) ? seen : underWay;
          const idle = !job || !isActive(job);
          return (
            <>
              {latest && <Latest pretraining={latest} />}
              {job?.state === "done" ? (
                <p class="notice good" role="status">
                  {t.finished}
                </p>
              ) : (
                job && <JobProgress job={job} onFinish={finish} />
              )}
              {idle && obstacle && <p class="notice">{obstacle}</p>}
              {idle && !obstacle && (
                <>
                  <div class="row">
                    <ActionButton action={start} label={latest ? t.again : t.start} />
                    <Select
                      aria-label={t.budget}
                      options={optionsIn(t.budgets)}
                      value={budget}
                      onChange={setBudget}
                    />
                  </div>
                  <p class="hint">
                    {t.available(photos)} {t.caution}
                  </p>
                </>
              )}
              <Problem error={start.error} />
            </>
          );
        }}
      </Loading>
    </Section>
  );
}

function Latest({ pretraining }: { pretraining: Schemas["Pretraining"] }) {
  const { id, created_at, patients, photos, curve, lapsed } = pretraining;
  const ends = [...curve.slice(0, 1), ...curve.slice(-1)];
  return (
    <>
      <Facts
        facts={[
          [t.numbered(id), formatTime(created_at)],
          [t.learnedFrom, models.share(patients, photos)],
          [t.loss, ends.map((loss) => formatNumber(loss, 2)).join(" → ")],
          [t.models, formatNumber(pretraining.models)],
        ]}
      />
      {lapsed && <p class="notice warning">{t.lapsed}</p>}
    </>
  );
}
