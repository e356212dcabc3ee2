import "./history.css";

import { useLoad } from "../../api";
import { formatNumber, formatTime, nameAmong } from "../../i18n";
import { t } from "../../i18n/reading";
import { useStudy } from "../../shell";
import { useFilters, withQuery } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { useLongList } from "../../ui/longList";
import { Pager } from "../../ui/Pager";
import { Problem } from "../../ui/Status";
import { type Assignment, connect, pictureOf } from "./server";
import { describe, leftText } from "./wording";

const PAGE_SIZE = 24;

/** A reader's own progress and answers, newest first. Each opens for correction. */
export function ReadingHistory() {
  const study = useStudy();
  const server = connect(study.key, study.user.id);
  const { page } = useFilters([]);
  const history = useLongList((paging) => server.history(paging), { page, page_size: PAGE_SIZE }, []);
  const workload = useLoad(server.workload, []);

  return (
    <div class="page">
      <div class="row spread">
        <h1>{t.history}</h1>
        <a class="button primary" href={study.url("read")}>
          {t.goOnReading}
        </a>
      </div>
      <Problem error={workload.error} onRetry={workload.reload} />
      <dl class="history-counts">
        {(["today", "total", "left", "skipped"] as const).map((name) => (
          <div key={name} class="card">
            <dt class="hint">{t.counts[name]}</dt>
            <dd>{workload.data ? (name === "left" ? leftText : formatNumber)(workload.data[name]) : "–"}</dd>
          </div>
        ))}
      </dl>
      <Loading of={history}>
        {({ count, results }) =>
          count === 0 ? (
            <div class="card empty">
              <h2>{t.noHistory}</h2>
              <p>{t.noHistoryHint}</p>
            </div>
          ) : (
            <>
              <ul class="history-list">
                {results.map((assignment) => (
                  <Entry key={assignment.id} assignment={assignment} />
                ))}
              </ul>
              <Pager {...history.pages} />
            </>
          )
        }
      </Loading>
    </div>
  );
}

function Entry({ assignment }: { assignment: Assignment }) {
  const study = useStudy();
  const { id, asks, submitted_at } = assignment;
  return (
    <li>
      <a class="card history-entry" href={withQuery(study.url("read"), { assignment: id })}>
        <img src={pictureOf(study.key, assignment).thumbnail} alt="" loading="lazy" />
        {asks.map(({ question: key, answer }) => {
          const question = study.questions.find((candidate) => candidate.key === key);
          return (
            answer && (
              <span key={key} class="row spread">
                <span class="muted">{nameAmong(study.questions, key)}</span>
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
