import { api, ok, useLoad } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/adjudication";
import { t as labels } from "../../i18n/labels";
import { useStudy } from "../../shell";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { useLongList } from "../../ui/longList";
import { Pager } from "../../ui/Pager";
import { PageHeading } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { CaptionLine } from "../cases/CaptionLine";
import { CaseStatus } from "../cases/CaseStatus";
import { useAskedQuestions } from "../cases/questions";
import { HiddenCases } from "../cases/Reveal";
import { Thumbnail } from "../cases/Thumbnail";
import { RereadLink } from "../selection/RereadLink";
import { useQueue, WAITING } from "./queue";
import { Saved } from "./Saved";

const PAGE_SIZE = 60;

export function Disputes() {
  const study = useStudy();
  const questions = useAskedQuestions();
  const { filters, inputs, load, url } = useQueue();
  const cases = useLongList(load, { page: filters.page, page_size: PAGE_SIZE }, inputs);
  const progress = useLoad(async () => {
    if (study.blind_as.length === 0) return [];
    return ok(api.GET("/api/studies/{study}/progress", { params: { path: { study: study.key } } }));
  }, []);
  const hidden = new Map(progress.data?.map(({ question, hidden }) => [question, hidden]));
  const blind = questions.filter(({ key }) => hidden.get(key));
  const first = cases.data?.results[0];

  return (
    <div class="page">
      <PageHeading
        title={t.title}
        about={t.intro}
        actions={
          <>
            <RereadLink />
            {first && (
              <a class="button primary" href={url(first.id)}>
                {t.start}
              </a>
            )}
          </>
        }
      />
      <Saved url={url} />
      <Problem error={progress.error} onRetry={progress.reload} />
      {blind.length > 0 && (
        <div class="stack tight">
          {blind.map((question) => (
            <HiddenCases
              key={question.key}
              question={question}
              hidden={hidden.get(question.key) ?? 0}
              scope="disputed"
              onRevealed={() => {
                cases.reload();
                progress.reload();
              }}
            />
          ))}
        </div>
      )}
      {(first ?? filters.active) && (
        <div class="row">
          <FilterSelect
            label={t.question}
            any={t.everyQuestion}
            options={questions.map((question) => [question.key, localized(question)])}
            value={filters.values.question}
            onChange={(question) => filters.set({ question })}
          />
          <FilterSelect
            label={t.status}
            any={t.anyStatus}
            options={WAITING.map((status) => [status, labels.statuses[status]])}
            value={filters.values.status}
            onChange={(status) => filters.set({ status })}
          />
          {cases.count !== undefined && <span class="muted">{t.waiting(cases.count)}</span>}
        </div>
      )}
      <Loading of={cases}>
        {({ count, results }) =>
          count > 0 ? (
            <>
              <ul class="case-grid" aria-busy={cases.loading}>
                {results.map(({ id, photo, question, status }) => (
                  <li key={id}>
                    <a class="case-card" href={url(id)}>
                      <Thumbnail photo={photo} />
                      <div class="case-caption">
                        <strong>
                          {localized(
                            study.questions.find(({ key }) => key === question) ?? { key: question },
                          )}
                        </strong>
                        <CaptionLine name={labels.photo(photo)}>
                          <CaseStatus status={status} />
                        </CaptionLine>
                      </div>
                    </a>
                  </li>
                ))}
              </ul>
              {cases.count !== undefined && <Pager count={cases.count} size={PAGE_SIZE} />}
            </>
          ) : (
            <div class="card empty">
              <h2>{blind.length > 0 ? t.noneVisible : t.none}</h2>
              <p>{filters.active ? t.noMatch : blind.length > 0 ? t.noneVisibleWhy : t.noneWhy}</p>
              {filters.active ? (
                <button type="button" class="button" onClick={filters.clear}>
                  {t.clear}
                </button>
              ) : (
                <a class="button" href={study.url("")}>
                  {t.overview}
                </a>
              )}
            </div>
          )
        }
      </Loading>
    </div>
  );
}
