import { api, ok, useLoad } from "../../api";
import { t } from "../../i18n/rereads";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { useFilters } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { PageHeading } from "../../ui/Section";
import { QuestionFilter } from "../cases/QuestionFilter";
import { useAskedQuestions } from "../cases/questions";
import { AllHiddenCases, useHidden } from "../cases/Reveal";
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
  const hidden = useHidden();

  return (
    <div class="page">
      <PageHeading
        title={shell.screens.rereads}
        about={t.about}
        actions={
          <QuestionFilter
            questions={questions}
            value={filters.values.question}
            onChange={(question) => filters.set({ question })}
          />
        }
      />
      <AllHiddenCases hidden={hidden} scope="decided" onRevealed={doubts.reload} />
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
