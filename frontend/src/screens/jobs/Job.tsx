import { useLocation } from "preact-iso";
import { useLayoutEffect, useRef } from "preact/hooks";

import { api, ok, type Schemas, useLoad, usePolling } from "../../api";
import { formatTime, language, languageTag } from "../../i18n";
import { t } from "../../i18n/jobs";
import { t as protocols } from "../../i18n/protocols";
import { useStudy, useTitle } from "../../shell";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { JobStatus } from "./JobStatus";
import { isActive, runningTime } from "./state";

type Line = Schemas["LogLine"];

const LINES_PER_ANSWER = 1000;
const LINES_AT_FIRST = 300;

/** The job is asked for before its log, so the log of a finished job is whole. */
async function follow(path: { study: string; job: number }, known: Line[]) {
  const spoken = language.value;
  const job = await ok(api.GET("/api/studies/{study}/jobs/{job}", { params: { path } }));
  const lines = [...known];
  for (let more = true; more;) {
    const query = { after: lines.at(-1)?.id };
    const next = await ok(api.GET("/api/studies/{study}/jobs/{job}/log", { params: { path, query } }));
    lines.push(...next);
    more = next.length >= LINES_PER_ANSWER;
  }
  return { job, lines, spoken };
}

export function Job({ job: id }: { job: string }) {
  const study = useStudy();
  const { route } = useLocation();
  const known = useRef<Line[]>([]);
  const loaded = useLoad(() => follow({ study: study.key, job: Number(id) }, known.current), [study.key, id]);
  known.current = loaded.data?.spoken === language.value ? loaded.data.lines : [];
  usePolling(loaded, !!loaded.data && isActive(loaded.data.job));
  useTitle(loaded.data?.job.title);
  return (
    <div class="page">
      <PageHeading
        title={loaded.data?.job.title ?? t.job}
        above={{ title: t.title, href: study.url("jobs") }}
      />
      <Loading of={loaded}>
        {({ job, lines }) => (
          <>
            <div class="card stack">
              <JobStatus
                job={job}
                onCanceled={loaded.reload}
                onRetried={(next) => route(study.url(`jobs/${next.id}`))}
              >
                {typeof job.result?.model === "number" && (
                  <a class="button small" href={study.url(`models/${job.result.model}`)}>
                    {t.toModel}
                  </a>
                )}
                {typeof job.params.run === "number" && (
                  <a class="button small" href={study.url(`protocols/runs/${job.params.run}`)}>
                    {protocols.numbered(job.params.run)}
                  </a>
                )}
              </JobStatus>
              <Facts
                facts={[
                  [t.startedBy, job.started_by ?? t.system],
                  [t.created, formatTime(job.created_at)],
                  [t.took, runningTime(job)],
                  [t.attempt, job.attempt || undefined],
                ]}
              />
            </div>
            <Section title={t.log}>
              {lines.length > 0 ? <Log lines={lines} /> : <p class="muted">{t.emptyLog}</p>}
            </Section>
          </>
        )}
      </Loading>
    </div>
  );
}

/** Keeps to its end, unless the user has scrolled up to read. */
function Log({ lines }: { lines: Line[] }) {
  const box = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  const { size, more } = useGrowing(LINES_AT_FIRST);
  useLayoutEffect(() => {
    if (atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines.length]);
  const clock = new Intl.DateTimeFormat(languageTag(), { timeStyle: "medium", hourCycle: "h23" });
  return (
    <div
      ref={box}
      class="job-log"
      role="region"
      aria-label={t.logLines}
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        atEnd.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {more(lines.length)}
      {lines.slice(-size).map((line) => (
        <p key={line.id}>
          <time dateTime={line.at}>{clock.format(new Date(line.at))}</time>
          <span>{line.text}</span>
        </p>
      ))}
    </div>
  );
}
