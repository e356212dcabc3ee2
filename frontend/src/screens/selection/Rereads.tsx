import { api, ok, useLoad } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/rereads";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { useFilters } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { PageHeading } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { useAskedQuestions } from "../cases/questions";
import { HiddenCases } from "../cases/Reveal";
import { DoubtCard } from "./DoubtCard";

const PAGE_SIZE = 24;

export function Rereads() {
  const study = useStudy();
  const path = { study: study.key };
  const questions = useAskedQuestions();
  const filters = useFilters(["question"]);
  const doubts = useLoad(() => {
    const query = {
      question: filters.values.question || undefined,
      page: filters.page,
      page_size: PAGE_SIZE,
    };
    return ok(api.GET("/api/studies/{study}/doubts", { params: { path, query } }));
  }, [filters.values.question, filters.page]);
  const progress = useLoad(async () => {
    if (study.blind_as.length === 0) return [];
    return ok(api.GET("/api/studies/{study}/progress", { params: { path } }));
  }, []);
  const hidden = new Map(progress.data?.map(({ question, hidden }) => [question, hidden]));

  return (
    <div class="page">
      <PageHeading
        title={shell.screens.rereads}
        about={t.about}
        actions={
          <FilterSelect
            label={t.question}
            any={t.everyQuestion}
            options={questions.map((question) => [question.key, localized(question)])}
            value={filters.values.question}
            onChange={(question) => filters.set({ question })}
          />
        }
      />
      <Problem error={progress.error} onRetry={progress.reload} />
      {questions.map((question) => (
        <HiddenCases
          key={question.key}
          question={question}
          hidden={hidden.get(question.key) ?? 0}
          scope="decided"
          onRevealed={() => {
            doubts.reload();
            progress.reload();
          }}
        />
      ))}
      <Loading of={doubts}>
        {({ count, results }) =>
          count > 0 ? (
            <>
              <ul class="case-grid" aria-busy={doubts.loading}>
                {results.map((doubt) => (
                  <DoubtCard key={doubt.case} doubt={doubt} onRuled={doubts.reload} />
                ))}
              </ul>
              <Pager count={count} size={PAGE_SIZE} />
            </>
          ) : (
            <div class="card empty">
              <h2>{t.none}</h2>
              <p>{t.noneWhy}</p>
            </div>
          )
        }
      </Loading>
    </div>
  );
}
