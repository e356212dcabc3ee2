import { addressOf, api, type Schemas } from "../../api";
import { formatPercent } from "../../i18n";
import { t } from "../../i18n/agreement";
import { t as labels } from "../../i18n/labels";
import { type Question, useStudy } from "../../shell";
import { withQuery } from "../../ui/filters";
import { useGrowing } from "../../ui/growing";
import { Loading } from "../../ui/Loading";
import { Section } from "../../ui/Section";
import { optionsIn } from "../../ui/Select";
import { CaptionLine } from "../cases/CaptionLine";
import { Thumbnail } from "../cases/Thumbnail";
import { optionName } from "../cases/wording";
import { SnapshotNote, useFigures } from "../progress/Snapshot";
import { type Scope, withSnapshot } from "./statistics";

const AT_FIRST = 10;

export function SecondOpinion({ question, scope }: { question: Question; scope: Scope }) {
  const study = useStudy();
  const { size, more } = useGrowing(AT_FIRST);
  const opinion = useFigures((snapshot) =>
    api.GET(
      "/api/studies/{study}/questions/{question}/agreement/second-opinion",
      withSnapshot(scope, snapshot),
    ),
  );
  return (
    <Section title={t.doubts} about={t.doubtsHint}>
      <SnapshotNote of={opinion} />
      <Loading of={opinion}>
        {({ checked, doubted, doubts, reason }) =>
          doubted === 0 ? (
            <p>{reason ?? t.noDoubts(checked)}</p>
          ) : (
            <>
              <ul class="case-grid">
                {doubts.slice(0, size).map((doubt) => (
                  <li key={doubt.case}>
                    <Doubt question={question} doubt={doubt} />
                  </li>
                ))}
              </ul>
              <div class="row">
                <span class="muted">{t.doubted(doubted, checked)}</span>
                {more(doubts.length)}
              </div>
            </>
          )
        }
      </Loading>
      {study.holds("lead", "researcher") && (
        <div class="row">
          {optionsIn(t.answers).map(([method, label]) => (
            <a
              key={method}
              class="button small"
              href={addressOf("/api/studies/{study}/questions/{question}/agreement/answers", {
                ...scope,
                query: { ...scope.query, method },
              })}
              download
            >
              {label}
            </a>
          ))}
          <span class="hint">{t.answersHint}</span>
        </div>
      )}
    </Section>
  );
}

function Doubt({ question, doubt }: { question: Question; doubt: Schemas["Doubt"] }) {
  const line = (name: string, option: string, probability: number) => (
    <CaptionLine name={name}>
      {optionName(question, option)} · {formatPercent(probability)}
    </CaptionLine>
  );
  return (
    <a
      class="case-card"
      href={withQuery(useStudy().url(`photos/${doubt.photo}`), { question: question.key })}
    >
      <Thumbnail photo={doubt.photo} />
      <div class="case-caption">
        <strong>{labels.photo(doubt.photo)}</strong>
        {line(doubt.adjudicated ? t.adjudicated : t.finalLabel, doubt.final, doubt.final_probability)}
        {line(t.likeliest, doubt.likeliest, doubt.probability)}
      </div>
    </a>
  );
}
