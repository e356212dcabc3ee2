import type { Schemas } from "../../api";
import { localized } from "../../i18n";
import { t as consent } from "../../i18n/consent";
import { t } from "../../i18n/patients";
import { t as photoWords } from "../../i18n/photos";
import { useStudy } from "../../shell";
import { Table } from "../../ui/Section";
import { type Attribute, nameOf, shown } from "./attributes";

type Patient = Schemas["Patient"];

export interface Selection {
  has: (patient: Patient) => boolean;
  set: (patients: Patient[], selected: boolean) => void;
}

interface Props {
  patients: Patient[];
  attributes: Attribute[];
  /** Absent for those who cannot record consent. */
  selection: Selection | undefined;
}

export function PatientTable({ patients, attributes, selection }: Props) {
  const study = useStudy();
  const hasSites = patients.some((patient) => patient.site);
  const details = [t.split, ...(hasSites ? [t.site] : []), ...attributes.map((one) => localized(one))];
  const ticks = selection
    ? [<Tick key="all" label={t.selectPage} patients={patients} selection={selection} />]
    : [];
  return (
    <Table label={t.title} headings={[...ticks, t.patient, consent.consent, ...details]}>
      {patients.map((patient) => (
        <tr key={patient.id} class="patient-row">
          {selection && (
            <td class="actions">
              <Tick label={t.select(nameOf(patient))} patients={[patient]} selection={selection} />
            </td>
          )}
          <th scope="row">
            <a href={study.url(`patients/${patient.id}`)}>{nameOf(patient)}</a>
          </th>
          <td class="patient-consent">
            {patient.purposes.map((purpose) => (
              <span key={purpose} class="badge good">
                {consent.purposes[purpose]}
              </span>
            ))}
            {patient.purposes.length === 0 && <span class="badge warning">{consent.none}</span>}
          </td>
          {patient.hidden ? (
            <td class="hint" colSpan={details.length}>
              {t.hidden}
            </td>
          ) : (
            <>
              <td>{patient.split && photoWords.splits[patient.split]}</td>
              {hasSites && (
                <td>
                  {patient.site} {patient.external && <span class="badge">{t.external}</span>}
                </td>
              )}
              {attributes.map((attribute) => (
                <td key={attribute.key}>{shown(attribute, patient)}</td>
              ))}
            </>
          )}
        </tr>
      ))}
    </Table>
  );
}

function Tick({ label, patients, selection }: { label: string; patients: Patient[]; selection: Selection }) {
  const count = patients.filter(selection.has).length;
  return (
    <label class="patient-tick">
      <span class="visually-hidden">{label}</span>
      <input
        type="checkbox"
        checked={count > 0 && count === patients.length}
        indeterminate={count > 0 && count < patients.length}
        onChange={(event) => selection.set(patients, event.currentTarget.checked)}
      />
    </label>
  );
}
