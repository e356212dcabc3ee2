import "./photos.css";

import { api, ok, type Schemas, useLoad } from "../../api";
import { type Layer, Viewer } from "../../editor";
import { localized } from "../../i18n";
import { t as labels } from "../../i18n/labels";
import { t } from "../../i18n/photos";
import { t as shell } from "../../i18n/shell";
import { useStudy, useTitle } from "../../shell";
import { useFilters } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { type CaseFile, roundReadings } from "../cases/CaseRecord";
import { CaseStatus } from "../cases/CaseStatus";
import { DeskBar } from "../cases/DeskBar";
import { pictureOf } from "../cases/Thumbnail";
import { answerOf, caseText } from "../cases/wording";
import { PhotoCorrections } from "../flags/PhotoCorrections";
import { CaseDetails } from "./CaseDetails";
import { askedOf } from "./PhotoCard";

export function Photo({ photo: id }: { photo: string }) {
  const study = useStudy();
  const path = { study: study.key, photo: Number(id) };
  const photo = useLoad(() => ok(api.GET("/api/studies/{study}/photos/{photo}", { params: { path } })), [id]);
  const title = photo.data?.name ?? labels.photo(path.photo);
  useTitle(title);
  return (
    <div class="case-desk">
      <DeskBar back={study.url("photos")} backTo={t.title} title={title}>
        {photo.data?.consented && !photo.data.withheld && (
          <a class="button small end" href={study.url(`photos/${id}/sheet`)}>
            {shell.screens.sheet}
          </a>
        )}
      </DeskBar>
      {photo.data?.consented ? (
        <LabeledPhoto photo={photo.data} onChange={photo.reload} />
      ) : (
        <div class="page case-desk-whole">
          <Loading of={photo}>
            {({ patient }) => (
              <div class="empty">
                <h2>{t.lacking.label}</h2>
                <p>{t.noConsentWhy}</p>
                {patient && study.holds("lead", "coordinator") && (
                  <a class="button primary" href={study.url(`patients/${patient.id}`)}>
                    {t.openPatient}
                  </a>
                )}
              </div>
            )}
          </Loading>
        </div>
      )}
    </div>
  );
}

function LabeledPhoto({ photo, onChange }: { photo: Schemas["Photo"]; onChange: () => void }) {
  const study = useStudy();
  const { values, set } = useFilters(["question"]);
  const asked = askedOf(photo, study.questions);
  const open = asked.find(({ question }) => question.key === values.question) ?? asked[0];
  const id = open?.case.id;
  const file = useLoad(async () => {
    if (id === undefined) return undefined;
    return ok(
      api.GET("/api/studies/{study}/cases/{case}", { params: { path: { study: study.key, case: id } } }),
    );
  }, [id, photo]);
  const shown = file.data?.case.id === id ? file.data : undefined;

  return (
    <>
      <div class="case-desk-photo">
        <Viewer picture={pictureOf(study.key, photo.id, photo)} layers={shown ? layersOf(shown) : []} />
      </div>
      <div class="case-desk-panel stack">
        <dl class="photos-facts">
          {photo.patient && (
            <>
              <dt>{t.patient}</dt>
              <dd>
                <a href={study.url(`patients/${photo.patient.id}`)}>{photo.patient.code}</a>
              </dd>
              <dt>{t.split}</dt>
              <dd>{t.splits[photo.patient.split]}</dd>
            </>
          )}
          {photo.device && (
            <>
              <dt>{t.device}</dt>
              <dd>{photo.device}</dd>
            </>
          )}
          <dt>{t.size}</dt>
          <dd>{t.pixels(photo.width, photo.height)}</dd>
        </dl>
        {!photo.patient && <p class="hint">{t.nameHidden}</p>}
        <PhotoCorrections photo={photo} onChanged={onChange} />
        <div class="photos-cases">
          {asked.map((one) => (
            <section key={one.case.id}>
              <h2>
                <button
                  type="button"
                  aria-expanded={one === open}
                  onClick={() => set({ question: one.question.key })}
                >
                  <span>
                    {localized(one.question)} {one.question.retired && <span class="badge">{t.retired}</span>}
                  </span>
                  <CaseStatus status={one.case.status} text={caseText(one.question, one.case)} />
                </button>
              </h2>
              {one === open && (
                <div class="stack">
                  <Loading of={{ ...file, data: shown }}>
                    {(loaded) => <CaseDetails question={one.question} file={loaded} onChange={onChange} />}
                  </Loading>
                </div>
              )}
            </section>
          ))}
        </div>
      </div>
    </>
  );
}

function layersOf(file: CaseFile): Layer[] {
  const { answer, proposal } = file;
  const final = file.case.status === "final" && answer;
  return [
    ...(final ? [{ label: t.final, answer: answerOf({ answer }) }] : []),
    ...roundReadings(file).map((reading) => ({ label: reading.reader, answer: answerOf(reading) })),
    ...(proposal && !final ? [{ label: t.proposal, answer: answerOf(proposal) }] : []),
  ];
}
