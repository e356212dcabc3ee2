import "./protocols.css";

import { api, LARGEST_PAGE, ok, useLoad, usePolling } from "../../api";
import { formatPercent, formatTime } from "../../i18n";
import { t as models } from "../../i18n/models";
import { t } from "../../i18n/protocols";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { Estimate } from "../../ui/Estimate";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { PageHeading, Section, Table } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { StateBadge } from "../jobs/JobLine";
import { isActive } from "../jobs/state";
import { WithdrawnMark } from "../models/Datasets";
import { formatScore } from "../models/scores";
import { type Protocol, type RunRow, useNames, useProtocols } from "./runs";

export function Protocols() {
  const protocols = useProtocols();
  return (
    <div class="page">
      <PageHeading title={shell.screens.protocols} about={t.about} />
      <Runs />
      <h2>{t.choose}</h2>
      <Loading of={protocols}>
        {(list) => (
          <div class="protocol-grid">
            {list.map((protocol) => (
              <Card key={protocol.name} protocol={protocol} />
            ))}
          </div>
        )}
      </Loading>
      <p class="hint">{shell.notADevice}</p>
    </div>
  );
}

function Card({ protocol: { name, title, about, paper, deep } }: { protocol: Protocol }) {
  return (
    <article class="card protocol-card">
      <h3>{title}</h3>
      <p>{about}</p>
      <p class="hint">{paper}</p>
      <div class="row spread">
        <a class="button" href={useStudy().url(`protocols/new/${name}`)} aria-label={t.setUpOf(title)}>
          {t.setUp}
        </a>
        {deep && <span class="badge">{t.deep}</span>}
      </div>
    </article>
  );
}

function Runs() {
  const study = useStudy();
  const nameOf = useNames();
  const { size, more } = useGrowing(5, LARGEST_PAGE);
  const params = { path: { study: study.key }, query: { page_size: size } };
  const runs = useLoad(() => ok(api.GET("/api/studies/{study}/runs", { params })), [size]);
  usePolling(runs, !!runs.data?.results.some(({ job }) => isActive(job)), 2);
  if (!runs.data?.count) return <Problem error={runs.error} onRetry={runs.reload} />;
  const compare = runs.data.count > 1 && (
    <a class="button" href={study.url("protocols/compare")}>
      {t.compare}
    </a>
  );
  return (
    <Section title={t.runs} actions={compare}>
      <Table label={t.runs} headings={[t.run, t.target, models.budget, t.state, t.winner]}>
        {runs.data.results.map((run) => (
          <tr key={run.id}>
            <th scope="row">
              <a href={study.url(`protocols/runs/${run.id}`)}>{run.title}</a>
              <p class="hint">
                {t.numbered(run.id)} · {formatTime(run.created_at)}
              </p>
            </th>
            <td>{nameOf(run.target)}</td>
            <td>{models.budgets[run.budget]}</td>
            <td>
              <StateBadge job={run.job} /> {isActive(run.job) && formatPercent(run.standing.progress)}{" "}
              <WithdrawnMark photos={run.withdrawn_photos} />
            </td>
            <td>{run.summary && <Winner summary={run.summary} />}</td>
          </tr>
        ))}
      </Table>
      {more(runs.data.count)}
    </Section>
  );
}

function Winner({ summary }: { summary: NonNullable<RunRow["summary"]> }) {
  const winner = summary.arms.find(({ key }) => key === summary.winner);
  const metric = summary.metrics[0] ?? "";
  if (!winner) return null;
  return (
    <>
      {winner.name}
      <p>
        <span class="hint">{summary.metric_names[metric]}</span>{" "}
        <Estimate figure={winner.metrics[metric]} format={formatScore} />
      </p>
    </>
  );
}
