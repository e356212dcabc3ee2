import { useState } from "preact/hooks";

import { api, ok, type Schemas, useLoad } from "../../api";
import { formatDay, formatTime } from "../../i18n";
import { t } from "../../i18n/consent";
import { useStudy } from "../../shell";
import { Loading } from "../../ui/Loading";
import { Section, Table } from "../../ui/Section";
import { ConsentButtons, type Recorded, RecordedNotice } from "./ConsentButtons";
import { PURPOSES } from "./statement";

type Patient = Schemas["Patient"];

export function PatientConsent({ patient, onChanged }: { patient: Patient; onChanged: () => void }) {
  const keeps = useStudy().holds("lead", "coordinator");
  const [recorded, setRecorded] = useState<Recorded>();
  function onRecorded(outcome: Recorded) {
    setRecorded(outcome);
    onChanged();
  }
  return (
    <Section
      title={t.consent}
      actions={keeps && <ConsentButtons patients={[patient]} onRecorded={onRecorded} />}
    >
      <RecordedNotice recorded={recorded} />
      <div class="form-columns">
        {PURPOSES.map((purpose) => {
          const given = patient.purposes.includes(purpose);
          return (
            <div key={purpose}>
              <p class="row">
                <strong>{t.purposes[purpose]}</strong>
                <span class={given ? "badge good" : "badge"}>{given ? t.given : t.notGiven}</span>
              </p>
              <p class="hint">{t.meanings[purpose]}</p>
            </div>
          );
        })}
      </div>
      {keeps && <History patient={patient} />}
    </Section>
  );
}

function History({ patient }: { patient: Patient }) {
  const study = useStudy().key;
  const params = { path: { study, patient: patient.id } };
  const history = useLoad(
    () => ok(api.GET("/api/studies/{study}/patients/{patient}/consent", { params })),
    [study, patient],
  );
  return (
    <Loading of={history}>
      {(events) =>
        events.length === 0 ? (
          <p class="muted">{t.noHistory}</p>
        ) : (
          <Table label={t.history} headings={[t.date, t.purpose, t.entry, t.reference, t.recordedBy]}>
            {events.map((event, index) => (
              <tr key={index}>
                <td>{formatDay(event.date)}</td>
                <td>{t.purposes[event.purpose]}</td>
                <td>
                  {event.given ? t.given : <strong>{t.withdrawn}</strong>}
                  {event.expires && <div class="hint">{t.until(formatDay(event.expires))}</div>}
                </td>
                <td>
                  {event.reference}
                  {event.form_version && <div class="hint">{t.version(event.form_version)}</div>}
                </td>
                <td>
                  {event.recorded_by}
                  <div class="hint">{formatTime(event.created_at)}</div>
                </td>
              </tr>
            ))}
          </Table>
        )
      }
    </Loading>
  );
}
