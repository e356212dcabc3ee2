import type { Schemas } from "../../api";
import { localized } from "../../i18n";
import { t as labels } from "../../i18n/labelImport";
import { t as mapped } from "../../i18n/mapping";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { RadioCards, TextField } from "../../ui/Form";
import { Section, Table } from "../../ui/Section";
import { useAttributes } from "../patients/attributes";
import { optionList } from "../settings/wording";
import { DropZone } from "./DropZone";
import type { Picked } from "./files";
import { BY_NAME, mappingFields, useTablePreview } from "./mapping";
import { Remarks } from "./Remarks";
import { sender } from "./send";
import { TableMapping } from "./TableMapping";
import { UploadPage } from "./UploadPage";
import { useUpload } from "./useUpload";

const STANDINGS = ["final", "readings", "none"] as const;

export function PatientImport() {
  const study = useStudy();
  const upload = useUpload("patients", () => ({
    mapping: BY_NAME,
    standing: undefined as (typeof STANDINGS)[number] | undefined,
    reader: "",
  }));
  const { mapping, standing, reader } = upload.settings;
  const table = upload.files[0]?.file;
  const preview = useTablePreview(upload.transfer ? undefined : table, mapping);
  const found = preview.error || !table ? undefined : preview.data;
  const targets = found?.columns.map(({ target }) => target) ?? [];
  const hasLabels = study.questions.some(({ key }) => targets.includes(key));
  const asksStanding = hasLabels && study.holds("lead");

  function choose(files: Picked[]) {
    upload.choose(files);
    upload.set({ mapping: BY_NAME });
  }

  function start() {
    if (upload.files.length > 1) return t.oneTable;
    if (preview.loading) return t.previewFirst;
    const obstacle = preview.error?.message ?? found?.obstacles[0];
    if (obstacle) return obstacle;
    if (asksStanding && !standing) return labels.noStanding;
    const taken = asksStanding && standing !== "none" ? standing : undefined;
    const named = taken === "readings" && !targets.includes("reader");
    const fields = { table, ...mappingFields(mapping), standing: taken, reader: named ? reader.trim() : "" };
    upload.start(
      upload.files,
      sender(study.key, "patients", () => fields),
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
      <DropZone title={t.dropTable} hint={t.tableFormats} oneTable files={upload.files} onPick={choose} />
      {table ? (
        <TableMapping
          table={table}
          preview={preview}
          mapping={mapping}
          onChange={(next) => upload.set({ mapping: next })}
        />
      ) : (
        <Columns />
      )}
      {hasLabels && !asksStanding && <p class="notice warning">{mapped.labelsNeedLead}</p>}
      {asksStanding && (
        <Section title={mapped.labels}>
          <RadioCards
            label={mapped.labels}
            keys={STANDINGS}
            names={{ ...labels.standings, none: mapped.withoutLabels }}
            hints={{ ...labels.standingHints, none: mapped.withoutLabelsHint }}
            value={standing}
            onChange={(next) => upload.set({ standing: next })}
          />
          {standing === "readings" && !targets.includes("reader") && (
            <TextField
              label={labels.reader}
              required
              maxLength={150}
              autocomplete="off"
              value={reader}
              onChange={(next) => upload.set({ reader: next })}
            />
          )}
        </Section>
      )}
      {found && <Outcome preview={found} />}
    </UploadPage>
  );
}

function Outcome({ preview }: { preview: Schemas["TablePreview"] }) {
  const { obstacles, problems, changes, notes } = preview;
  return (
    <Section title={mapped.outcome}>
      {obstacles.length === 0 && (
        <strong role="status">
          {mapped.summary(preview.new_patients, preview.known_patients, preview.labels)}
        </strong>
      )}
      <Remarks title={mapped.obstacles} tone="danger" lines={obstacles} />
      <Remarks title={mapped.problems(problems.length)} tone="danger" lines={problems} />
      <Remarks title={mapped.changes(changes.length)} tone="warning" lines={changes} />
      <Remarks title={t.notes} tone="" lines={notes} />
    </Section>
  );
}

/** What a table may hold, for someone who has none yet. */
function Columns() {
  const attributes = useAttributes().data ?? [];
  const questions = useStudy().questions.filter(({ kind, retired }) => kind === "choice" && !retired);
  const columns: [names: string, holds: string][] = [
    ["patient", t.patientColumn],
    ["photo", t.photoColumn],
    ...[...attributes, ...questions].map(({ key, options, ...names }): [string, string] => [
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
  return (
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
  );
}
