import { api, type Loaded, ok, useLoad } from "../../api";
import { nameAmong } from "../../i18n";
import { t } from "../../i18n/adjudication";
import { t as labels } from "../../i18n/labels";
import { useStudy } from "../../shell";
import { withQuery } from "../../ui/filters";
import { FilterSelect } from "../../ui/FilterSelect";
import { Loading } from "../../ui/Loading";
import { useLongList } from "../../ui/longList";
import { NoMatch } from "../../ui/NoMatch";
import { Pager } from "../../ui/Pager";
import { PageHeading } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { CaptionLine } from "../cases/CaptionLine";
import { CaseStatus } from "../cases/CaseStatus";
import { QuestionFilter } from "../cases/QuestionFilter";
import { useAskedQuestions } from "../cases/questions";
import { AllHiddenCases, useHidden } from "../cases/Reveal";
import { Thumbnail } from "../cases/Thumbnail";
import { RereadLink } from "../selection/RereadLink";
import { useQueue } from "./queue";
import { Saved } from "./Saved";

const PAGE_SIZE = 60;

export function Disputes() {
  const study = useStudy();
  const questions = useAskedQuestions();
  const { filters, inputs, load, url } = useQueue();
  const cases = useLongList(load, { page: filters.page, page_size: PAGE_SIZE }, inputs);
  const hidden = useHidden();
  const blind = Boolean(hidden.data?.length);
  const first = cases.data?.results[0];
  const params = { path: { study: study.key }, query: { stuck: true, page_size: 1 } };
  const stuck = useLoad(() => ok(api.GET("/api/studies/{study}/cases", { params })), []);
  function revealed(): void {
    cases.reload();
    stuck.reload();
  }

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
      <AllHiddenCases hidden={hidden} scope="disputed" onRevealed={revealed} />
      {filters.values.status !== "stuck" && <Stuck of={stuck} />}
      {(first ?? filters.active) && (
        <div class="row">
          <QuestionFilter
            questions={questions}
            value={filters.values.question}
            onChange={(question) => filters.set({ question })}
          />
          <FilterSelect
            label={t.status}
            any={t.anyStatus}
            options={[
              ["disputed", labels.statuses.disputed],
              ["in_review", labels.statuses.in_review],
              ["stuck", t.stuck],
            ]}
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
                        <strong>{nameAmong(study.questions, question)}</strong>
                        <CaptionLine name={labels.photo(photo)}>
                          <CaseStatus status={status} />
                        </CaptionLine>
                      </div>
                    </a>
                  </li>
                ))}
              </ul>
              <Pager {...cases.pages} />
            </>
          ) : filters.active ? (
            <NoMatch words={t} onClear={filters.clear} />
          ) : stuck.data?.count ? null : (
            <div class="card empty">
              <h2>{blind ? t.noneVisible : t.none}</h2>
              <p>{blind ? t.noneVisibleWhy : t.noneWhy}</p>
              <a class="button" href={study.url("")}>
                {t.overview}
              </a>
            </div>
          )
        }
      </Loading>
    </div>
  );
}

/** With fewer readers than the rule has seats, a disagreement never becomes a dispute. */
function Stuck({ of: { data, error, reload } }: { of: Loaded<{ count: number }> }) {
  const study = useStudy();
  if (error || !data?.count) return <Problem error={error} onRetry={reload} />;
  return (
    <p class="notice warning">
      {t.stuckWhy(data.count)}
      <a class="button small" href={withQuery(study.url("adjudication"), { status: "stuck" })}>
        {t.showStuck}
      </a>
    </p>
  );
}
