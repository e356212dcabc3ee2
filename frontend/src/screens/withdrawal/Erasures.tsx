import { addressOf, api, ok, type Schemas, useLoad, usePolling } from "../../api";
import { formatNumber, formatTime } from "../../i18n";
import { t as patients } from "../../i18n/patients";
import { t } from "../../i18n/withdrawal";
import { useStudy } from "../../shell";
import { useFilters, withQuery } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { Pager } from "../../ui/Pager";
import { Facts, PageHeading, Section } from "../../ui/Section";
import "./withdrawal.css";

const PAGE_SIZE = 10;

export function Erasures() {
  const study = useStudy();
  const { page } = useFilters([]);
  const params = { path: { study: study.key }, query: { page, page_size: PAGE_SIZE } };
  const erasures = useLoad(() => ok(api.GET("/api/studies/{study}/erasures", { params })), [study.key, page]);
  usePolling(erasures, erasures.data?.results.some(({ finished_at }) => !finished_at) ?? false);
  return (
    <div class="page narrow">
      <PageHeading
        title={t.erasures}
        about={t.erasuresAbout}
        above={{ title: patients.title, href: study.url("patients") }}
      />
      <Loading of={erasures}>
        {({ count, results }) =>
          count === 0 ? (
            <div class="card empty">
              <h2>{t.none}</h2>
              <p>{t.noneWhy}</p>
            </div>
          ) : (
            <>
              {results.map((erasure) => (
                <Erasure key={erasure.id} erasure={erasure} />
              ))}
              <Pager count={count} size={PAGE_SIZE} />
            </>
          )
        }
      </Loading>
    </div>
  );
}

function Erasure({ erasure }: { erasure: Schemas["Erasure"] }) {
  const study = useStudy();
  const { id, patient, impact, releases, obstacle, finished_at: finished } = erasure;
  const actions = (
    <>
      <span class={finished ? "badge good" : "badge warning"} role="status">
        {finished ? t.finished : t.finishing}
      </span>
      {study.holds("lead") && (
        <a class="button quiet" href={withQuery(study.url("audit"), { patient: `#${patient}` })}>
          {t.inLog}
        </a>
      )}
      <a
        class="button"
        href={addressOf("/api/studies/{study}/erasures/{erasure}/receipt", {
          path: { study: study.key, erasure: id },
        })}
        target="_blank"
        rel="noreferrer"
      >
        {t.receipt}
      </a>
    </>
  );
  return (
    <Section
      title={t.erasure(id, patient)}
      about={[formatTime(erasure.created_at), erasure.by].filter(Boolean).join(" · ")}
      actions={actions}
    >
      {!finished && <p class={obstacle ? "notice danger" : "notice"}>{obstacle ?? t.finishingWhy}</p>}
      <Facts
        facts={[
          [t.photos, formatNumber(impact.photos)],
          [t.readings, formatNumber(impact.readings)],
          [t.forms, formatNumber(impact.forms)],
          [t.models, formatNumber(impact.models.length)],
        ]}
      />
      {releases.length === 0 ? (
        <p>{t.noReleases}</p>
      ) : (
        <div class="stack tight">
          <h3>{t.releases}</h3>
          <ul class="withdrawal-list">
            {releases.map(({ at, text }) => (
              <li key={at}>
                {formatTime(at)} · {text}
              </li>
            ))}
          </ul>
          <p class="hint">{t.releasesWhy}</p>
        </div>
      )}
      {finished && (
        <ul class="withdrawal-list hint">
          {erasure.remarks.map((remark) => (
            <li key={remark}>{remark}</li>
          ))}
        </ul>
      )}
    </Section>
  );
}
