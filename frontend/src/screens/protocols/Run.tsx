import "./protocols.css";

import { useLocation } from "preact-iso";

import { api, ok, type Schemas, useAction, useLoad, usePolling } from "../../api";
import { formatDuration, formatTime } from "../../i18n";
import { t as jobs } from "../../i18n/jobs";
import { t as models } from "../../i18n/models";
import { t } from "../../i18n/protocols";
import { t as shell } from "../../i18n/shell";
import { useStudy, useTitle } from "../../shell";
import { ActionButton } from "../../ui/ActionButton";
import { ConfirmButton } from "../../ui/Confirm";
import { withQuery } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { Problem } from "../../ui/Status";

import { JobLine } from "../jobs/JobLine";
import { isActive } from "../jobs/state";
import { shortFingerprint } from "../models/Datasets";
import { Curves } from "./Curves";
import { Report } from "./Report";
import { inputsOf, useNames } from "./runs";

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
      {!run.withdrawn_photos && <ActionButton action={again} label={t.again} />}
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

  const stop = () => ok(api.POST(`${ROUTE}/cancel`, { params })).then(onChanged);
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
        <ConfirmButton label={t.stop} title={t.stopAsk} back={jobs.keep} danger act={stop}>
          <p>{t.stopWhy}</p>
        </ConfirmButton>
      )}
      {!active && !withdrawn_photos && <ActionButton action={resume} label={t.resume} look="primary" />}
    </>
  );
  return (
    <Section title={t.progress} actions={actions}>
      <JobLine job={job} progress={standing.progress} />
      <p class="hint">{told.filter(Boolean).join(" · ")}</p>
      <Problem error={resume.error} />
    </Section>
  );
}

function Terms({ run }: { run: Detail }) {
  const study = useStudy();
  const nameOf = useNames();

  const facts: Parameters<typeof Facts>[0]["facts"] = [
    [t.target, nameOf(run.target)],
    [t.use, inputsOf(run, nameOf)],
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
