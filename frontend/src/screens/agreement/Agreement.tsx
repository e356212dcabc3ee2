import "./agreement.css";

import { addressOf, api } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/agreement";
import { type Question, useStudy, useTitle } from "../../shell";
import { useFilters, withQuery } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { Section } from "../../ui/Section";
import { Tabs } from "../../ui/Tabs";
import { useAskedQuestions, useQuestion } from "../cases/questions";
import { HiddenCases } from "../cases/Reveal";
import { optionName } from "../cases/wording";
import { SnapshotNote, useFigures } from "../progress/Snapshot";
import { DrawSample } from "./DrawSample";
import { FigureTable } from "./FigureTable";
import { Overall } from "./Overall";
import { Readers } from "./Readers";
import { SecondOpinion } from "./SecondOpinion";
import { type Scope, withSnapshot } from "./statistics";

const NARROWER = ["sample", "unaided"] as const;

/** Opens on the first question that has more than one reader. */
export function Agreement() {
  const asked = useAskedQuestions();
  return (
    <QuestionAgreement question={(asked.find(({ rule }) => rule !== "1 of 1") ?? asked[0])?.key ?? ""} />
  );
}

export function QuestionAgreement({ question: key }: { question: string }) {
  const study = useStudy();
  const { values, set } = useFilters(["subset"]);
  const subset = NARROWER.find((one) => one === values.subset) ?? "all";
  const question = useQuestion(key);
  useTitle(question && `${t.title} · ${localized(question)}`);
  if (!question) {
    return (
      <div class="page">
        <h1>{t.title}</h1>
        <p class="card empty muted">{t.noQuestions}</p>
      </div>
    );
  }
  const scope: Scope = { path: { study: study.key, question: question.key }, query: { subset } };
  return (
    <div class="page agreement">
      <div class="row spread">
        <h1>{t.title}</h1>
        <div class="row">
          <FilterSelect
            label={t.subset}
            any={t.subsets.all}
            options={NARROWER.map((one) => [one, t.subsets[one]])}
            value={values.subset}
            onChange={(subset) => set({ subset })}
          />
          {study.holds("lead") && <DrawSample path={scope.path} />}
        </div>
      </div>
      <Tabs
        label={t.questions}
        tabs={study.questions
          .filter((one) => !one.retired || one === question)
          .map((one) => ({
            href: withQuery(study.url(`agreement/${encodeURIComponent(one.key)}`), values),
            label: localized(one),
            current: one === question,
          }))}
      />
      <Dashboard key={subset} question={question} scope={scope} />
    </div>
  );
}

function Dashboard({ question, scope }: { question: Question; scope: Scope }) {
  const agreement = useFigures((snapshot) =>
    api.GET("/api/studies/{study}/questions/{question}/agreement", withSnapshot(scope, snapshot)),
  );
  return (
    <Loading of={agreement}>
      {({ basis, overall, options, pairs }) => (
        <>
          <SnapshotNote of={agreement} />
          <HiddenCases
            question={question}
            hidden={basis.hidden}
            scope="decided"
            onRevealed={agreement.reload}
          />
          {overall.photos === 0 ? (
            <div class="card empty">
              <h2>{basis.hidden > 0 ? t.noneVisible : t.none}</h2>
              {basis.hidden === 0 && <p>{scope.query.subset === "all" ? t.noneWhy : t.noneInSubset}</p>}
            </div>
          ) : (
            <Overall
              basis={basis}
              overall={overall}
              tableUrl={addressOf("/api/studies/{study}/questions/{question}/agreement/table", scope)}
            />
          )}
          {overall.photos > 0 && options.length > 0 && (
            <Section title={t.byOption} about={t.byOptionHint}>
              <FigureTable
                name={t.byOption}
                heading={t.option}
                rows={options.map(({ option, figures }) => ({
                  label: optionName(question, option),
                  figures,
                }))}
              />
            </Section>
          )}
          {pairs.length > 0 && (
            <Section title={t.byPair}>
              <FigureTable
                name={t.byPair}
                heading={t.pair}
                rows={pairs.map(({ readers, ...pair }) => ({ label: readers.join(" · "), ...pair }))}
              />
            </Section>
          )}
          {/* A reveal changes what these may show, so it mounts them anew. */}
          <Readers key={`readers ${basis.hidden}`} question={question} scope={scope} />
          {question.kind === "choice" && overall.photos > 0 && (
            <SecondOpinion key={`opinion ${basis.hidden}`} question={question} scope={scope} />
          )}
        </>
      )}
    </Loading>
  );
}
