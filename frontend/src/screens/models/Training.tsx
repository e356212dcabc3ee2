import { useEffect, useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { t } from "../../i18n/models";
import { useStudy } from "../../shell";
import { ActionButton } from "../../ui/ActionButton";
import { Check, SelectField } from "../../ui/Form";
import { optionsIn, Select } from "../../ui/Select";
import { Problem } from "../../ui/Status";
import { JobProgress } from "../jobs/JobProgress";
import { isActive } from "../jobs/state";
import type { Learning } from "./subjects";

type Job = Schemas["Job"];
type Order = Schemas["TrainingRequest"];

/** The button that trains, then the job's progress, then what came of it. */
export function Training({ row, onChange }: { row: Learning; onChange: () => void }) {
  const study = useStudy();
  const [order, setOrder] = useState<Order>({
    target: row.target,
    budget: "standard",
    promote: "unless_worse",
  });
  const [expanded, setExpanded] = useState(false);
  // The row forgets a job when it ends, and its outcome must stay on screen.
  const [job, setJob] = useState(row.job);
  const [ended, setEnded] = useState<Job>();
  useEffect(() => {
    const started = row.job;
    if (started) setJob((known) => (known && known.id >= started.id ? known : started));
  }, [row.job]);
  const start = useAction(async () => {
    setJob(
      await ok(
        api.POST("/api/studies/{study}/models", { params: { path: { study: study.key } }, body: order }),
      ),
    );
  });
  const outcome = job && ended && ended.id >= job.id ? ended : undefined;
  const running = job !== null && isActive(job) && !outcome;
  const change = (changes: Partial<Order>) => setOrder({ ...order, ...changes });

  return (
    <>
      {outcome?.state === "done" ? (
        <Trained result={outcome.result} />
      ) : (
        job && (
          <JobProgress
            job={job}
            onFinish={(last) => {
              setEnded(last);
              onChange();
            }}
          />
        )
      )}
      {/* With no label at all, the heading has said why. */}
      {!running && row.obstacle && row.labels !== 0 && <p class="notice">{row.obstacle}</p>}
      {!running && !row.obstacle && (
        <div class="row">
          <ActionButton action={start} label={row.versions > 0 ? t.retrain : t.train} look="primary" />
          <Select
            aria-label={t.budget}
            options={optionsIn(t.budgetHints)}
            value={order.budget ?? "standard"}
            onChange={(budget) => change({ budget })}
          />
          <button
            type="button"
            class="button quiet small"
            aria-expanded={expanded}
            onClick={() => setExpanded(!expanded)}
          >
            {t.moreSettings}
          </button>
        </div>
      )}
      {!running && expanded && (
        <div class="stack tight models-settings">
          <div class="form-columns">
            <SelectField
              label={t.recipe}
              options={row.recipes.map((recipe) => [recipe, recipe])}
              value={order.recipe ?? row.live?.recipe ?? row.recipes[0] ?? ""}
              onChange={(recipe) => change({ recipe })}
            />
            <SelectField
              label={t.promote}
              options={optionsIn(t.promotions)}
              value={order.promote ?? "unless_worse"}
              onChange={(promote) => change({ promote })}
            />
          </div>
          {row.live && (
            <Check label={t.fresh} value={order.fresh ?? false} onChange={(fresh) => change({ fresh })} />
          )}
        </div>
      )}
      <Problem error={start.error} />
    </>
  );
}

function Trained({ result }: Pick<Job, "result">) {
  const { model, version, live } = result as { model: number; version: number; live: boolean };
  return (
    <p class={live ? "notice good" : "notice"} role="status">
      {live ? t.trainedLive(version) : t.trainedAside(version)}
      <a href={useStudy().url(`models/${model}`)}>{t.seeModel}</a>
    </p>
  );
}
