import { localized } from "../../i18n";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { Section, Table } from "../../ui/Section";
import { useAttributes } from "../patients/attributes";
import { optionList } from "../settings/Attributes";
import { DropZone } from "./DropZone";
import { sender } from "./send";
import { UploadPage } from "./UploadPage";
import { useUpload } from "./useUpload";

export function PatientImport() {
  const study = useStudy();
  const upload = useUpload("patients", () => ({}));
  const attributes = useAttributes().data ?? [];
  const columns: [names: string, holds: string][] = [
    ["patient", t.patientColumn],
    ["photo", t.photoColumn],
    ...attributes.map(({ key, options, ...names }): [string, string] => [
      key,
      [localized(names), optionList(options)].filter(Boolean).join(": "),
    ]),
    ["site", t.siteColumn],
    ["consent", t.consentColumn],
    ["consent_date, consent_expiry, consent_ref", t.consentDetails],
  ];
  // Excel takes a CSV file for UTF-8 only after a byte order mark.
  const header = `\ufeff${columns.map(([names]) => names.replaceAll(" ", "")).join()}\r\n`;
  const blank = (
    <a
      class="button"
      download="patients.csv"
      href={`data:text/csv;charset=utf-8,${encodeURIComponent(header)}`}
    >
      {t.blankTable}
    </a>
  );

  function start() {
    if (upload.files.length > 1) return t.oneTable;
    upload.start(
      upload.files,
      sender(study.key, "patients", (batch) => ({ table: batch.map(({ file }) => file) })),
    );
    return undefined;
  }

  return (
    <UploadPage
      upload={upload}
      submit={t.sendTable}
      onSubmit={start}
      onward={{ title: t.toPatients, href: study.url("patients") }}
    >
      <DropZone
        title={t.dropTable}
        hint={t.tableFormats}
        oneTable
        files={upload.files}
        onPick={upload.choose}
      />
      <Section title={t.columns} about={t.columnsAbout} actions={blank}>
        <Table label={t.columns} headings={[t.column, t.holds]}>
          {columns.map(([names, holds]) => (
            <tr key={names} class="upload-result">
              <th scope="row">
                <code>{names}</code>
              </th>
              <td>{holds}</td>
            </tr>
          ))}
        </Table>
      </Section>
    </UploadPage>
  );
}
