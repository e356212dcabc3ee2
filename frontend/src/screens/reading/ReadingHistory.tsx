import { useMemo } from "preact/hooks";

import { useLoad } from "../../api";
import { formatNumber, formatTime, localized } from "../../i18n";
import { t } from "../../i18n/reading";
import { useFilters } from "../../ui/filters";
import { Pager } from "../../ui/Pager";
import { Problem, Spinner } from "../../ui/Status";
import { readingPath } from "./paths";
import type { ReaderProps } from "./ReadingRoom";
import { type Assignment, connect, pictureOf, type Question } from "./server";
import { describe } from "./wording";

const PAGE_SIZE = 24;

/** A reader's own progress and answers, newest first. Each opens for correction. */
export function ReadingHistory({ study, user }: ReaderProps) {
  const server = useMemo(() => connect(study, user), [study, user]);
  const { page } = useFilters([]);
  const { data, error, reload } = useLoad(
    () => Promise.all([server.history(page, PAGE_SIZE), server.questions(), server.workload()]),
    [server, page],
  );
  const [history, questions = [], work] = data ?? [];

  return (
    <div class="page">
      <div class="row spread">
        <h1>{t.history}</h1>
        <a class="button primary" href={readingPath(study)}>
          {t.goOnReading}
        </a>
      </div>
      <Problem error={error} onRetry={reload} />
      {!data && !error && <Spinner />}
      {work && (
        <dl class="history-counts">
          {(["today", "total", "left", "skipped"] as const).map((name) => (
            <div key={name} class="card">
              <dt class="hint">{t.counts[name]}</dt>
              <dd>{formatNumber(work[name])}</dd>
            </div>
          ))}
        </dl>
      )}
      {history?.count === 0 && (
        <div class="card empty">
          <h2>{t.noHistory}</h2>
          <p>{t.noHistoryHint}</p>
        </div>
      )}
      <ul class="history-list">
        {history?.results.map((assignment) => (
          <Entry key={assignment.id} study={study} assignment={assignment} questions={questions} />
        ))}
      </ul>
      {history && <Pager count={history.count} size={PAGE_SIZE} />}
    </div>
  );
}

function Entry({
  study,
  assignment,
  questions,
}: {
  study: string;
  assignment: Assignment;
  questions: Question[];
}) {
  const { id, asks, submitted_at } = assignment;
  return (
    <li>
      <a class="card history-entry" href={readingPath(study, id)}>
        <img src={pictureOf(study, assignment).thumbnail} alt="" loading="lazy" />
        {asks.map(({ question: key, answer }) => {
          const question = questions.find((candidate) => candidate.key === key);
          return (
            answer && (
              <span key={key} class="row spread">
                <span class="muted">{localized(question ?? { key })}</span>
                <strong>{describe(answer, question)}</strong>
              </span>
            )
          );
        })}
        <span class="row spread hint">
          {submitted_at && formatTime(submitted_at)}
          {asks.some(({ revision }) => revision > 1) && <span class="badge">{t.corrected}</span>}
        </span>
      </a>
    </li>
  );
}
