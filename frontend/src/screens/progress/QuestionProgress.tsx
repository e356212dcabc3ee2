import type { Schemas } from "../../api";
import { formatDay, formatNumber, localized } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/progress";
import { useStudy } from "../../shell";

import { withQuery } from "../../ui/filters";
import { Facts } from "../../ui/Section";
import { CaseStatus, STATUSES } from "../cases/CaseStatus";
import { useQuestion } from "../cases/questions";
import { HiddenCases } from "../cases/Reveal";
import { ruleText } from "../cases/wording";

type Row = Schemas["QuestionProgress"];

export function QuestionProgress({ row, onRevealed }: { row: Row; onRevealed: () => void }) {
  const study = useStudy();
  const question = useQuestion(row.question);
  if (!question) return null;
  const present = STATUSES.filter((status) => row.statuses[status] > 0);
  const waiting = row.statuses.disputed + row.statuses.in_review;
  return (
    <article class="card progress-question">
      <header class="row spread">
        <div>
          <h2>{localized(question)}</h2>
          <p class="hint">
            {ruleText(question)} · {t.readers(row.readers)}
          </p>
        </div>
        <div class="row">
          {row.readings > 0 && study.holds("lead", "adjudicator", "researcher") && (
            <a class="button small" href={study.url(`agreement/${encodeURIComponent(question.key)}`)}>
              {t.agreement}
            </a>
          )}
          {waiting > 0 && study.holds("adjudicator") && (
            <a
              class="button small primary"
              href={withQuery(study.url("adjudication"), { question: question.key })}
            >
              {t.adjudicate(waiting)}
            </a>
          )}
          {row.stuck > 0 && study.holds("adjudicator") && (
            <a
              class="button small"
              href={withQuery(study.url("adjudication"), { question: question.key, status: "stuck" })}
            >
              {t.stuck(row.stuck)}
            </a>
          )}
        </div>
      </header>
      <div class="stack tight">
        <div class="progress-bar" aria-hidden="true">
          {present.map((status) => (
            <span key={status} class={status} style={{ flexGrow: row.statuses[status] }} />
          ))}
          {row.hidden > 0 && <span style={{ flexGrow: row.hidden }} />}
        </div>
        <ul class="progress-counts">
          {present.map((status) => (
            <li key={status}>
              <a href={withQuery(study.url("photos"), { question: question.key, status })}>
                <CaseStatus
                  status={status}
                  text={`${labels.statuses[status]} ${formatNumber(row.statuses[status])}`}
                />
              </a>
            </li>
          ))}
          <li class="muted">{t.photos(row.total)}</li>
        </ul>
        {row.withheld > 0 && <span class="hint">{t.withheld(row.withheld)}</span>}
        {row.without_consent > 0 && (
          <a class="hint" href={withQuery(study.url("photos"), { lacks: "label" })}>
            {t.withoutConsent(row.without_consent)}
          </a>
        )}
      </div>
      {row.hidden < row.total && (
        <Facts
          facts={[
            [t.readings, formatNumber(row.readings)],
            [t.saved, formatNumber(row.readings_saved)],
            [t.left, row.readings_left > 0 ? t.about(formatNumber(row.readings_left)) : 0],
            [t.finish, finishText(row)],
          ]}
        />
      )}
      {row.warnings.map((warning) => (
        <p key={warning} class="notice warning">
          {warning}
        </p>
      ))}
      <HiddenCases question={question} hidden={row.hidden} scope="decided" onRevealed={onRevealed} />
    </article>
  );
}

function finishText({ expected_finish, readings_per_day: rate, readings_left, hidden }: Row): string {
  if (expected_finish) return t.finishAt(formatDay(expected_finish), formatNumber(rate, rate < 10 ? 1 : 0));
  return t.finishes[hidden > 0 ? "hidden" : readings_left > 0 ? "idle" : "done"];
}
