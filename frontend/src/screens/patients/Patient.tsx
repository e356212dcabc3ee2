import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { localized } from "../../i18n";
import { base } from "../../i18n/base";
import { t } from "../../i18n/patients";
import { t as photoWords } from "../../i18n/photos";
import { t as withdrawal } from "../../i18n/withdrawal";
import { useStudy, useTitle } from "../../shell";
import { NotFound } from "../../shell/DeadEnds";
import { Confirm } from "../../ui/Confirm";
import { withQuery } from "../../ui/filters";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { Problem } from "../../ui/Status";
import { pictureUrl } from "../cases/Thumbnail";
import { PatientCorrections } from "../flags/PatientCorrections";
import { CapturePhoto } from "../upload/CapturePhoto";
import {
  AttributeFields,
  nameOf,
  shown,
  type Typed,
  useAttributes,
  usePatient,
  valuesOf,
} from "./attributes";
import { ConsentForms } from "./ConsentForms";
import { PatientConsent } from "./PatientConsent";
import "./patients.css";

type Known = Schemas["Patient"];

const PHOTOS_SHOWN = 24;

export function Patient({ patient: id }: { patient: string }) {
  const study = useStudy();
  const loaded = usePatient(id);
  const keeps = study.holds("lead", "coordinator");
  useTitle(loaded.data && nameOf(loaded.data));
  if (loaded.error?.status === 404) return <NotFound home={study.url("patients")} />;
  return (
    <div class="page narrow">
      <PageHeading
        title={loaded.data ? nameOf(loaded.data) : t.patient}
        above={{ title: t.title, href: study.url("patients") }}
        actions={
          loaded.data && (
            <>
              {study.holds("lead") && (
                <a class="button quiet" href={withQuery(study.url("audit"), { patient: `#${id}` })}>
                  {withdrawal.inLog}
                </a>
              )}
              <PatientCorrections patient={loaded.data} onChanged={loaded.reload} />
              <CapturePhoto patient={loaded.data.id} onAdded={loaded.reload} />
            </>
          )
        }
      />
      <Loading of={loaded}>
        {(patient) => (
          <>
            {patient.hidden ? (
              <p class="notice">{t.hidden}</p>
            ) : (
              <Details patient={patient} onChanged={loaded.reload} />
            )}
            <PatientConsent patient={patient} onChanged={loaded.reload} />
            {keeps && <ConsentForms patient={patient} />}
            {!patient.hidden && <Photos patient={patient} />}
          </>
        )}
      </Loading>
    </div>
  );
}

function Details({ patient, onChanged }: { patient: Known; onChanged: () => void }) {
  const study = useStudy();
  const { data: attributes = [], error, reload } = useAttributes();
  const [typed, setTyped] = useState<Typed>();
  async function save(changes: Typed) {
    const params = { path: { study: study.key, patient: patient.id } };
    await ok(
      api.PATCH("/api/studies/{study}/patients/{patient}", {
        params,
        body: { attributes: valuesOf(attributes, changes) },
      }),
    );
    onChanged();
  }
  const edit = study.holds("coordinator") && attributes.length > 0 && (
    <button type="button" class="button" onClick={() => setTyped({})}>
      {t.edit}
    </button>
  );
  const site = patient.site ? (
    <>
      {patient.site} {patient.external && <span class="badge">{t.external}</span>}
    </>
  ) : undefined;
  return (
    <Section title={t.details} actions={edit}>
      <Problem error={error} onRetry={reload} />
      <Facts
        facts={[
          ...attributes.map((one) => [localized(one), shown(one, patient)] as const),
          [t.site, site],
          [t.split, patient.split && photoWords.splits[patient.split]],
        ]}
      />
      {typed && (
        <Confirm
          title={nameOf(patient)}
          submit={base.save}
          act={() => save(typed)}
          onClose={() => setTyped(undefined)}
        >
          <AttributeFields
            attributes={attributes}
            stored={patient.attributes}
            typed={typed}
            onChange={setTyped}
          />
        </Confirm>
      )}
    </Section>
  );
}

function Photos({ patient }: { patient: Known }) {
  const study = useStudy();
  const params = { path: { study: study.key }, query: { patient: patient.id, page_size: PHOTOS_SHOWN } };
  const photos = useLoad(() => ok(api.GET("/api/studies/{study}/photos", { params })), [study.key, patient]);
  const count = photos.data?.count ?? 0;
  const browse = count > 0 && (
    <a class="button" href={study.url(`photos?patient=${patient.id}`)}>
      {t.allPhotos(count)}
    </a>
  );
  return (
    <Section title={t.photos} actions={browse}>
      <Loading of={photos}>
        {({ results }) =>
          count === 0 ? (
            <p class="muted">{t.noPhotos}</p>
          ) : (
            <div class="patient-photos">
              {results.map((photo) => (
                <a key={photo.id} href={study.url(`photos/${photo.id}`)}>
                  {photo.consented ? (
                    <img src={pictureUrl(study.key, photo.id, "thumbnail")} alt="" loading="lazy" />
                  ) : (
                    <span class="patient-withheld hint">{t.photoWithheld}</span>
                  )}
                  {photo.name}
                </a>
              ))}
            </div>
          )
        }
      </Loading>
    </Section>
  );
}
