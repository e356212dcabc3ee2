import { useRef } from "preact/hooks";

import { api, ok, type Schemas, useLoad, usePolling } from "../../api";
import { formatBytes, formatDuration, formatList, formatNumber, formatPercent, formatTime } from "../../i18n";
import { t } from "../../i18n/operations";
import { studyUrl } from "../../shell/roles";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section, Table } from "../../ui/Section";

const PARTS = ["database", "store", "disk", "broker", "quick", "train"] as const;

type Found = Schemas["Operations"];

export function Operations() {
  const found = useLoad(() => ok(api.GET("/api/operations")), []);
  usePolling(found, found.error?.status !== 403, 5);
  // Old figures would say that all is well while the server does not answer.
  const stale = useRef(false);
  if (!found.loading) stale.current = Boolean(found.error);
  return (
    <div class="page">
      <PageHeading title={t.title} about={t.about} />
      <Loading of={found}>
        {(data) =>
          !stale.current && (
            <>
              <Parts {...data} />
              <Queues {...data} />
              <Workers {...data} />
              <Failures {...data} />
              <Disks {...data} />
              <Backups {...data} />
            </>
          )
        }
      </Loading>
    </div>
  );
}

function Parts({ down }: Found) {
  const badge = (part: (typeof PARTS)[number]) =>
    down.includes(part) ? (
      <span class="badge danger">{t.down}</span>
    ) : (
      <span class="badge good">{t.works}</span>
    );
  return (
    <Section title={t.parts}>
      <Facts facts={PARTS.map((part) => [t.names[part], badge(part)])} />
      {down.map((part) => (
        <p key={part} class="notice warning" role="status">
          {t.remedies[part]}
        </p>
      ))}
    </Section>
  );
}

function Queues({ queues }: Found) {
  return (
    <Section title={t.queues}>
      <Table label={t.queues} headings={[t.queue, t.workers, t.running, t.waiting, t.longestWait]}>
        {queues.map((one) => (
          <tr key={one.queue}>
            <th scope="row">{t.queueNames[one.queue]}</th>
            <td>{formatNumber(one.workers)}</td>
            <td>{formatNumber(one.running)}</td>
            <td>{formatNumber(one.waiting)}</td>
            <td>{one.waiting > 0 && formatDuration(one.longest_wait)}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}

function Workers({ workers }: Found) {
  return (
    <Section title={t.workers}>
      {workers.length === 0 ? (
        <p class="muted">{t.noWorkers}</p>
      ) : (
        <Table label={t.workers} headings={[t.worker, t.device, t.memory, t.freeDisk, t.job]}>
          {workers.map((one) => (
            <tr key={one.name}>
              <th scope="row">
                {one.name}
                <div class="hint">{t.since(formatTime(one.started_at))}</div>
              </th>
              <td>
                {one.gpu_name ? `${one.device} ${one.gpu_name}` : t.cpu(one.cores)}
                {one.gpu_name && <div class="hint">{formatBytes(one.gpu_memory)}</div>}
              </td>
              <td>{t.partOf(formatBytes(one.memory_used), formatBytes(one.memory))}</td>
              <td>{formatBytes(one.disk_free)}</td>
              <td>
                {one.job ? <JobName job={one.job} /> : <span class="muted">{t.idle}</span>}
                {one.job && <div class="hint">{formatPercent(one.job.progress)}</div>}
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Section>
  );
}

function JobName({ job }: { job: Schemas["JobBrief"] }) {
  if (job.study === null) return <>{t.jobNumber(job.id, job.kind)}</>;
  return <a href={studyUrl(job.study, `jobs/${job.id}`)}>{job.title}</a>;
}

function Failures({ failed, failures }: Found) {
  return (
    <Section title={t.failures} about={t.failuresAbout}>
      {failed === 0 ? (
        <p class="muted">{t.noFailures}</p>
      ) : (
        <Table label={t.failures} headings={[t.job, t.failedAt, t.attempts, t.cause]}>
          {failures.map((job) => (
            <tr key={job.id}>
              <th scope="row">
                <JobName job={job} />
              </th>
              <td>{job.finished_at && formatTime(job.finished_at)}</td>
              <td>{job.attempts}</td>
              <td>{job.error ?? <span class="muted">{t.notYours}</span>}</td>
            </tr>
          ))}
        </Table>
      )}
      {failed > failures.length && <p class="hint">{t.failed(failures.length, failed)}</p>}
    </Section>
  );
}

function Disks({ disks, database_bytes }: Found) {
  return (
    <Section title={t.disks} about={t.disksAbout}>
      {disks.map(({ uses, free, total, low }) => {
        const name = formatList(uses.map((use) => t.uses[use]));
        return (
          <div key={name} class="stack tight">
            <div class="row spread">
              <strong>{name}</strong>
              <span class="row">
                {low && <span class="badge danger">{t.low}</span>}
                {t.free(formatBytes(free), formatBytes(total))}
              </span>
            </div>
            <progress aria-label={name} value={total - free} max={total} />
          </div>
        );
      })}
      <p>{t.databaseSize(formatBytes(database_bytes))}</p>
    </Section>
  );
}

function Backups({ backup, ledger_warnings }: Found) {
  const warnings = [
    ...(backup ? [] : [t.noBackup]),
    ...(backup?.flaws ? [t.flaws(backup.flaws)] : []),
    ...ledger_warnings,
  ];
  return (
    <Section title={t.uses.backups}>
      {backup && <p>{t.lastBackup(formatTime(backup.made_at), formatBytes(backup.size))}</p>}
      {warnings.map((warning) => (
        <p key={warning} class="notice warning">
          {warning}
        </p>
      ))}
    </Section>
  );
}
