import "./photos.css";

import { api, ok, type Schemas } from "../../api";
import { t } from "../../i18n/photos";
import { useStudy } from "../../shell";
import { useFilters } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { type Paging, useLongList } from "../../ui/longList";
import { Pager } from "../../ui/Pager";
import type { Status } from "../cases/CaseStatus";
import { PhotoCard } from "./PhotoCard";
import { FILTERS, PhotoFilters } from "./PhotoFilters";

/** Fills the rows of a grid of two to six columns. */
const PAGE_SIZE = 60;

export function Photos() {
  const study = useStudy();
  const filters = useFilters(FILTERS);
  const { search, question, status, choice, split, lacks, patient } = filters.values;
  const load = (paging: Paging) => {
    const query = {
      search,
      question: question || undefined,
      status: (status || undefined) as Status | undefined,
      choice: choice || undefined,
      split: (split || undefined) as Schemas["PhotoPatient"]["split"] | undefined,
      lacks: (lacks || undefined) as keyof typeof t.lacking | undefined,
      patient: Number(patient) || undefined,
      ...paging,
    };
    return ok(api.GET("/api/studies/{study}/photos", { params: { path: { study: study.key }, query } }));
  };
  const inputs = [study.key, JSON.stringify(filters.values)];
  const photos = useLongList(load, { page: filters.page, page_size: PAGE_SIZE }, inputs);
  const uploads = study.holds("lead", "coordinator");

  return (
    <div class="page">
      <div class="row spread">
        <h1>
          {t.title} {photos.count !== undefined && <span class="photos-count">{t.count(photos.count)}</span>}
        </h1>
        {uploads && photos.data?.count !== 0 && (
          <a class="button" href={study.url("upload")}>
            {t.upload}
          </a>
        )}
      </div>
      {(filters.active || photos.data?.count !== 0) && <PhotoFilters filters={filters} />}
      <Loading of={photos}>
        {({ count, results }) =>
          count > 0 ? (
            <>
              <ul class="case-grid" aria-busy={photos.loading}>
                {results.map((photo) => (
                  <li key={photo.id}>
                    <PhotoCard photo={photo} only={question} />
                  </li>
                ))}
              </ul>
              <Pager {...photos.pages} />
            </>
          ) : filters.active ? (
            <div class="card empty">
              <h2>{t.noMatch}</h2>
              <p>{t.noMatchWhy}</p>
            </div>
          ) : (
            <div class="card empty">
              <h2>{t.none}</h2>
              <p>{uploads ? t.noneUploader : t.noneOthers}</p>
              {uploads && (
                <a class="button primary" href={study.url("upload")}>
                  {t.upload}
                </a>
              )}
            </div>
          )
        }
      </Loading>
    </div>
  );
}
