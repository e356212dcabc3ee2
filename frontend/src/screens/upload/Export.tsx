import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { formatNumber } from "../../i18n";
import { t } from "../../i18n/export";
import { useStudy } from "../../shell";
import { withQuery } from "../../ui/filters";
import { Check } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";
import { nameOf } from "../patients/attributes";

type Summary = Schemas["ExportSummary"];

const NAMES_SHOWN = 60;

export function Export() {
  const study = useStudy().key;
  const summary = useLoad(
    () => ok(api.GET("/api/studies/{study}/export/summary", { params: { path: { study } } })),
    [study],
  );
  return (
    <div class="page narrow">
      <PageHeading title={t.title} about={t.about} />
      <Loading of={summary}>
        {(data) => (
          <>
            <Section title={t.holds} about={t.holdsAbout}>
              <Facts
                facts={[
                  [t.patients, formatNumber(data.patients)],
                  [t.photos, formatNumber(data.photos)],
                  [t.labels, formatNumber(data.labels)],
                ]}
              />
              {data.notes.map((note) => (
                <p key={note} class="notice">
                  {note}
                </p>
              ))}
              {data.photos > 0 ? <Download /> : <p class="notice warning">{t.nothing}</p>}
            </Section>
            <LeftOut patients={data.left_out} />
          </>
        )}
      </Loading>
    </div>
  );
}

function Download() {
  const study = useStudy();
  const [jpeg, setJpeg] = useState(false);
  const [identified, setIdentified] = useState(false);
  const [started, setStarted] = useState(false);
  const href = withQuery(`/api/studies/${study.key}/export`, {
    jpeg: String(jpeg),
    identified: String(identified),
  });
  return (
    <>
      <Check label={t.jpeg} hint={t.jpegHint} value={jpeg} onChange={setJpeg} />
      {study.holds("lead") && (
        <Check label={t.identified} hint={t.identifiedHint} value={identified} onChange={setIdentified} />
      )}
      <div class="row">
        <a class="button primary" href={href} download={`${study.key}.zip`} onClick={() => setStarted(true)}>
          {t.download}
        </a>
        <span class="muted" role="status">
          {started && t.started}
        </span>
      </div>
    </>
  );
}

function LeftOut({ patients }: { patients: Summary["left_out"] }) {
  const study = useStudy();
  if (patients.length === 0) return <Section title={t.leftOut} about={t.nobodyLeftOut} />;
  const list = (
    <a class="button" href={study.url("patients?lacks=share")}>
      {t.toPatients}
    </a>
  );
  return (
    <Section title={t.leftOut} about={t.leftOutAbout(patients.length)} actions={list}>
      <p class="row">
        {patients.slice(0, NAMES_SHOWN).map((patient) => (
          <span key={patient.id} class="badge">
            {nameOf(patient)}
          </span>
        ))}
        {patients.length > NAMES_SHOWN && t.andMore(patients.length - NAMES_SHOWN)}
      </p>
    </Section>
  );
}
