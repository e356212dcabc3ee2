import "./protocols.css";

import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction, useLoad } from "../../api";
import { formatDuration, formatPercent, formatTime } from "../../i18n";
import { t as jobs } from "../../i18n/jobs";
import { t as models } from "../../i18n/models";
import { t } from "../../i18n/protocols";
import { t as shell } from "../../i18n/shell";
import { useStudy, useTitle } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { withQuery } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { StateBadge } from "../jobs/JobStatus";
import { isActive, usePolling } from "../jobs/polling";
import { shortFingerprint } from "../models/Datasets";
import { Curves } from "./Curves";
import { Report } from "./Report";
import { useInputs, useNames } from "./runs";

type Detail = Schemas["RunDetail"];

const ROUTE = "/api/studies/{study}/runs/{run}";

export function Run({ run: id }: { run: string }) {
  const study = useStudy();
  const params = { path: { study: study.key, run: Number(id) } };
  const loaded = useLoad(() => ok(api.GET(ROUTE, { params })), [id]);
  const run = loaded.data;
  usePolling(loaded, !!run && isActive(run.job));
  useTitle(run && `${t.numbered(run.id)} · ${run.title}`);
  const { route } = useLocation();
  const again = useAction(async () => {
    route(study.url(`protocols/runs/${(await ok(api.POST(`${ROUTE}/again`, { params }))).id}`));
  });
  const actions = run && !isActive(run.job) && (
    <>
      {run.summary && (
        <a
          class="button"
          href={withQuery(study.url("protocols/compare"), { first: run.repeats?.toString(), second: id })}
        >
          {t.compareWith}
        </a>
      )}
      {!run.withdrawn_photos && (
        <button type="button" class="button" aria-disabled={again.busy} onClick={() => again.run()}>
          {again.busy && <Spinner />}
          {t.again}
        </button>
      )}
    </>
  );
  return (
    <div class="page">
      <PageHeading
        title={run?.title ?? t.run}
        about={t.numbered(Number(id))}
        above={{ title: shell.screens.protocols, href: study.url("protocols") }}
        actions={actions}
      />
      <Problem error={again.error} />
      <Loading of={loaded}>
        {(run) => (
          <>
            {[...run.cautions, ...(run.hidden ? [run.hidden] : [])].map((caution) => (
              <p key={caution} class="notice warning">
                {caution}
              </p>
            ))}
            {!run.finished_at && <Progress run={run} onChanged={loaded.reload} />}
            <Terms run={run} />
            {run.summary && <Report run={run.id} />}
            {!run.hidden && <Curves run={run.id} live={isActive(run.job)} />}
          </>
        )}
      </Loading>
    </div>
  );
}

function Progress({
  run: { id, job, standing, withdrawn_photos },
  onChanged,
}: {
  run: Detail;
  onChanged: () => void;
}) {
  const study = useStudy();
  const params = { path: { study: study.key, run: id } };
  const [asking, setAsking] = useState(false);
  const resume = useAction(() => ok(api.POST(`${ROUTE}/resume`, { params })).then(onChanged));
  const active = isActive(job);
  const told = [
    standing.units > 0 && t.units(standing.finished, standing.units),
    standing.running > 1 && t.atWork(standing.running),
    active && standing.seconds_left && t.left(formatDuration(Math.ceil(standing.seconds_left))),
  ];
  const actions = (
    <>
      <a class="button quiet" href={study.url(`jobs/${job.id}`)}>
        {jobs.log}
      </a>
      {active && (
        <button type="button" class="button" onClick={() => setAsking(true)}>
          {t.stop}
        </button>
      )}
      {!active && !withdrawn_photos && (
        <button type="button" class="button primary" aria-disabled={resume.busy} onClick={() => resume.run()}>
          {resume.busy && <Spinner />}
          {t.resume}
        </button>
      )}
    </>
  );
  return (
    <Section title={t.progress} actions={actions}>
      <div class="job-line">
        <span role="status">
          <StateBadge job={job} />
        </span>
        <span class="muted job-step">
          {job.state === "running" && job.step}
          {job.state === "queued" && !job.waiting_for_worker && jobs.inLine}
        </span>
        <span>{formatPercent(standing.progress)}</span>
      </div>
      <progress aria-label={t.progress} value={standing.progress} />
      <p class="hint">{told.filter(Boolean).join(" · ")}</p>
      {job.waiting_for_worker && <p class="notice warning">{jobs.noWorker(job.queue)}</p>}
      {job.error && <p class="notice danger">{job.error}</p>}
      <Problem error={resume.error} />
      {asking && active && (
        <Confirm
          title={t.stopAsk}
          submit={t.stop}
          back={jobs.keep}
          danger
          act={() => ok(api.POST(`${ROUTE}/cancel`, { params })).then(onChanged)}
          onClose={() => setAsking(false)}
        >
          <p>{t.stopWhy}</p>
        </Confirm>
      )}
    </Section>
  );
}

function Terms({ run }: { run: Detail }) {
  const study = useStudy();
  const nameOf = useNames();
  const inputsOf = useInputs();
  const facts: Parameters<typeof Facts>[0]["facts"] = [
    [t.target, nameOf(run.target)],
    [t.use, inputsOf(run)],
    [t.dataset, `${run.dataset} · ${shortFingerprint(run)}`],
    [models.budget, models.budgets[run.budget]],
    [t.seed, run.seed],
    [t.started, [formatTime(run.created_at), run.created_by].filter(Boolean).join(" · ")],
  ];
  if (run.finished_at) facts.push([t.worked, formatDuration(run.standing.seconds_worked)]);
  if (run.mask_model !== null) {
    facts.push([t.maskModel, <a href={study.url(`models/${run.mask_model}`)}>{t.model(run.mask_model)}</a>]);
  }
  if (run.repeats !== null) {
    facts.push([
      t.repeats,
      <a href={study.url(`protocols/runs/${run.repeats}`)}>{t.numbered(run.repeats)}</a>,
    ]);
  }
  return (
    <div class="card">
      <Facts facts={facts} />
    </div>
  );
}
