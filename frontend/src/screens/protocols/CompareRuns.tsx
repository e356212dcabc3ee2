import "./protocols.css";

import { api, ok, type Schemas, useLoad } from "../../api";
import { formatList } from "../../i18n";
import { t as figures } from "../../i18n/figures";
import { t as models } from "../../i18n/models";
import { t } from "../../i18n/protocols";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { Estimate, formatChange } from "../../ui/Estimate";
import { useFilters } from "../../ui/filters";
import { SelectField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { PageHeading, Section, Table } from "../../ui/Section";
import { shortFingerprint } from "../models/Datasets";
import { formatScore } from "../models/scores";
import { inputsOf, type NameOf, type RunRow, useNames } from "./runs";

type Finished = RunRow & { summary: Schemas["RunSummary"] };
type Pair = readonly [Finished, Finished];

const MOST_RUNS = 100;

export function CompareRuns() {
  const study = useStudy();
  const params = { path: { study: study.key }, query: { page_size: MOST_RUNS } };
  const runs = useLoad(() => ok(api.GET("/api/studies/{study}/runs", { params })), []);
  return (
    <div class="page">
      <PageHeading
        title={t.compare}
        above={{ title: shell.screens.protocols, href: study.url("protocols") }}
      />
      <Loading of={runs}>
        {({ results }) => <Chosen runs={results.filter((run): run is Finished => run.summary !== null)} />}
      </Loading>
      <p class="hint">
        {figures.legend} {shell.notADevice}
      </p>
    </div>
  );
}

/** `runs` are newest first. Unless the address says otherwise, the newest meets the last one like it. */
function Chosen({ runs }: { runs: Finished[] }) {
  const nameOf = useNames();
  const { values, set } = useFilters(["first", "second"]);
  const named = (id: string) => runs.find((run) => String(run.id) === id);
  const second = named(values.second) ?? runs[0];
  const others = runs.filter((run) => run !== second);
  const first = named(values.first) ?? others.find(({ target }) => target === second?.target) ?? others[0];
  if (!first || !second) return <p class="card empty muted">{t.tooFewRuns}</p>;
  const options = runs.map(
    ({ id, title, target, budget }) =>
      [String(id), [t.numbered(id), title, nameOf(target), models.budgets[budget]].join(" · ")] as const,
  );
  const ids = { first: String(first.id), second: String(second.id) };
  const pair = [first, second] as const;
  return (
    <>
      <div class="form-columns">
        {(["first", "second"] as const).map((side) => (
          <SelectField
            key={side}
            label={t[side]}
            options={options}
            value={ids[side]}
            onChange={(id) => set({ ...ids, [side]: id })}
          />
        ))}
      </div>
      <Terms pair={pair} nameOf={nameOf} />
      <Scores pair={pair} />
      <Section title={t.paired} about={t.pairedAbout}>
        {first.target === second.target ? (
          <Paired key={`${first.id} ${second.id}`} pair={pair} />
        ) : (
          <p class="muted">{t.otherTargets}</p>
        )}
      </Section>
    </>
  );
}

function useHeadings(pair: Pair) {
  const study = useStudy();
  return pair.map(({ id }) => (
    <a key={id} href={study.url(`protocols/runs/${id}`)}>
      {t.numbered(id)}
    </a>
  ));
}

function Terms({ pair, nameOf }: { pair: Pair; nameOf: NameOf }) {
  const terms: [string, (run: Finished) => string | number][] = [
    [t.protocol, (run) => run.title],
    [t.use, (run) => inputsOf(run, nameOf)],
    [t.dataset, (run) => `${run.dataset} · ${shortFingerprint(run)}`],
    [t.size, (run) => run.summary.patients],
    [t.maskModel, (run) => (run.mask_model === null ? "–" : t.model(run.mask_model))],
    [models.budget, (run) => models.budgets[run.budget]],
    [t.seed, (run) => run.seed],
    [t.devices, (run) => formatList(run.summary.devices)],
    [t.versions, (run) => formatList(run.summary.versions)],
  ];
  return (
    <Section title={t.terms}>
      <Table label={t.terms} headings={["", ...useHeadings(pair)]}>
        {terms.map(([name, of]) => (
          <tr key={name} class="protocol-terms">
            <th scope="row">
              {name} {of(pair[0]) !== of(pair[1]) && <span class="badge warning">{t.differs}</span>}
            </th>
            {pair.map((run, side) => (
              <td key={side}>{of(run)}</td>
            ))}
          </tr>
        ))}
      </Table>
    </Section>
  );
}

function Scores({ pair }: { pair: Pair }) {
  const summaries = pair.map(({ summary }) => summary);
  const names = Object.fromEntries(
    summaries.flatMap((one) => one.metrics.map((key) => [key, one.metric_names[key]])),
  );
  const { values, set } = useFilters(["metric"]);
  const metric = values.metric in names ? values.metric : (Object.keys(names)[0] ?? "");
  const methods = new Map(summaries.flatMap(({ arms }) => arms.map(({ key, name }) => [key, name] as const)));
  const [ours, theirs] = summaries.map(({ arms, test }) => JSON.stringify([arms, test]));
  const picker = (
    <SelectField
      label={t.metric}
      options={Object.entries(names).map(([key, name]) => [key, name ?? key])}
      value={metric}
      onChange={(key) => set({ metric: key })}
    />
  );
  return (
    <Section title={t.scores} actions={picker}>
      {ours === theirs && <p class="notice good">{t.identical}</p>}
      <Table label={t.scores} headings={[t.method, ...useHeadings(pair)]}>
        {[...methods].map(([key, name]) => (
          <tr key={key}>
            <th scope="row">{name}</th>
            {summaries.map(({ arms, winner }, side) => (
              <td key={side}>
                <Estimate
                  figure={arms.find((arm) => arm.key === key)?.metrics[metric]}
                  format={formatScore}
                />{" "}
                {key === winner && <span class="badge accent">{t.winner}</span>}
              </td>
            ))}
          </tr>
        ))}
        <tr>
          <th scope="row">{t.onTest}</th>
          {summaries.map(({ test }, side) => (
            <td key={side}>
              <Estimate figure={test?.metrics[metric]} format={formatScore} />
            </td>
          ))}
        </tr>
      </Table>
    </Section>
  );
}

function Paired({ pair }: { pair: Pair }) {
  const path = { study: useStudy().key, run: pair[0].id, later: pair[1].id };
  const pairings = useLoad(
    () => ok(api.GET("/api/studies/{study}/runs/{run}/versus/{later}", { params: { path } })),
    [],
  );
  const headings = useHeadings(pair);
  return (
    <Loading of={pairings}>
      {(rows) =>
        rows[0] ? (
          <Table label={t.paired} headings={[rows[0].comparison.metric, ...headings, t.difference]}>
            {rows.map(({ name, comparison: { first, second, difference } }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {[first, second].map((figure, side) => (
                  <td key={side}>
                    <Estimate figure={figure} format={formatScore} />
                  </td>
                ))}
                <td>
                  <Estimate figure={difference} format={formatChange} />
                </td>
              </tr>
            ))}
          </Table>
        ) : (
          <p class="muted">{t.noneInCommon}</p>
        )
      }
    </Loading>
  );
}
