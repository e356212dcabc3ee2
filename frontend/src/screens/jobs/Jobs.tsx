import { api, ok, type Schemas, useLoad, usePolling } from "../../api";
import { formatPercent, formatTime } from "../../i18n";
import { t } from "../../i18n/jobs";
import { useStudy } from "../../shell";
import { useFilters } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { NoMatch } from "../../ui/NoMatch";
import { Pager } from "../../ui/Pager";
import { PageHeading, Table } from "../../ui/Section";
import { StateBadge } from "./JobLine";
import { isActive, runningTime } from "./state";

const STATES = ["queued", "running", "done", "failed", "canceled"] as const;

export function Jobs() {
  const study = useStudy();
  const filters = useFilters(["state"]);
  const query = { page: filters.page, state: STATES.find((state) => state === filters.values.state) };
  const jobs = useLoad(
    () => ok(api.GET("/api/studies/{study}/jobs", { params: { path: { study: study.key }, query } })),
    [study.key, query.page, query.state],
  );
  usePolling(jobs, jobs.data?.results.some(isActive) ?? false, 2);
  const chooser = (
    <FilterSelect
      label={t.state}
      any={t.anyState}
      options={STATES.map((state) => [state, t.states[state]])}
      value={query.state ?? ""}
      onChange={(state) => filters.set({ state })}
    />
  );
  return (
    <div class="page">
      <PageHeading title={t.title} about={t.about} actions={chooser} />
      <Loading of={jobs}>
        {({ count, results }) =>
          count > 0 ? (
            <>
              <Table label={t.title} headings={[t.job, t.state, t.startedBy, t.created, t.took]}>
                {results.map((job) => (
                  <Row key={job.id} job={job} />
                ))}
              </Table>
              <Pager count={count} />
            </>
          ) : query.state ? (
            <NoMatch words={t} onClear={filters.clear} />
          ) : (
            <div class="card empty">
              <h2>{t.none}</h2>
              <p>{t.noneWhy}</p>
              <a class="button primary" href={study.url("models")}>
                {t.toModels}
              </a>
            </div>
          )
        }
      </Loading>
    </div>
  );
}

function Row({ job }: { job: Schemas["Job"] }) {
  return (
    <tr>
      <th scope="row">
        <a href={useStudy().url(`jobs/${job.id}`)}>{job.title}</a>
      </th>
      <td>
        <span class="job-line">
          <StateBadge job={job} />
          {job.state === "running" && formatPercent(job.progress)}
        </span>
      </td>
      <td>{job.started_by ?? t.system}</td>
      <td>{formatTime(job.created_at)}</td>
      <td>{runningTime(job)}</td>
    </tr>
  );
}
