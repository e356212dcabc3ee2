import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { formatDay, formatList } from "../../i18n";
import { t as consent } from "../../i18n/consent";
import { t as patients } from "../../i18n/patients";
import { t } from "../../i18n/withdrawal";
import { useStudy } from "../../shell";
import { asForm } from "../../ui/asForm";
import { FileButton } from "../../ui/FilePicker";
import { useGrowing } from "../../ui/growing";
import { PageHeading, Section, Table } from "../../ui/Section";
import { Problem, Spinner } from "../../ui/Status";
import { TABLES } from "../upload/DropZone";
import "./withdrawal.css";

type Line = Schemas["ConsentLine"];

const LINES_SHOWN = 100;
const BADGES = { added: "badge good", skipped: "badge", refused: "badge danger" };

interface Sent {
  table: File;
  preview: boolean;
  entered: Schemas["Entered"];
}

export function ConsentImport() {
  const study = useStudy();
  const [sent, setSent] = useState<Sent>();
  const send = useAction(async (table: File, preview: boolean) => {
    if (preview) setSent(undefined);
    const params = { path: { study: study.key } };
    const entered = await ok(
      api.POST("/api/studies/{study}/imports/consent", { params, ...asForm({ table, preview }) }),
    );
    setSent({ table, preview, entered });
  });
  return (
    <div class="page">
      <PageHeading
        title={t.table}
        about={t.tableAbout}
        above={{ title: patients.title, href: study.url("patients") }}
      />
      <div class="row">
        <FileButton label={t.choose} accept={TABLES} onPick={([table]) => table && send.run(table, true)} />
        {send.busy && <Spinner />}
      </div>
      <Problem error={send.error} />
      {sent ? <Outcome sent={sent} onRecord={() => send.run(sent.table, false)} /> : <Columns />}
    </div>
  );
}

function Columns() {
  const header = `${Object.keys(t.meanings).join()}\r\n`;
  const blank = (
    <a class="button" download="consent.csv" href={`data:text/csv,${encodeURIComponent(header)}`}>
      {t.blank}
    </a>
  );
  return (
    <Section title={t.columns} about={t.columnsAbout} actions={blank}>
      <Table label={t.columns} headings={[t.column, t.holds]}>
        {Object.entries(t.meanings).map(([name, meaning]) => (
          <tr key={name}>
            <th scope="row">
              <code>{name}</code>
            </th>
            <td>{meaning}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}

function Outcome({ sent: { table, preview, entered }, onRecord }: { sent: Sent; onRecord: () => void }) {
  const { size, more } = useGrowing(LINES_SHOWN);
  const { added, skipped, refused, notes } = entered;
  // What needs attention comes first, so that it is never among the rows that are cut off.
  const lines = entered.lines.toSorted((one, other) => Number(!one.message) - Number(!other.message));
  const record = preview && added > 0 && (
    <button type="button" class="button primary" onClick={onRecord}>
      {t.record(added)}
    </button>
  );
  const headings = [t.row, patients.patient, t.result, consent.purpose, consent.date, consent.reference];
  return (
    <Section title={table.name} about={t.counts(added, skipped, refused)} actions={record}>
      <p class={preview ? "notice" : "notice good"} role="status">
        {preview ? t.previewed : t.recorded(added)}
      </p>
      {notes.map((note) => (
        <p key={note} class="notice warning">
          {note}
        </p>
      ))}
      <Table label={t.result} headings={headings}>
        {lines.slice(0, size).map((line) => (
          <Row key={line.row} line={line} />
        ))}
      </Table>
      {more(lines.length)}
    </Section>
  );
}

function Row({ line: { row, code, verdict, statement, message } }: { line: Line }) {
  return (
    <tr class="withdrawal-line">
      <td>{row}</td>
      <th scope="row">{code}</th>
      <td>
        <span class={BADGES[verdict]}>{t.verdicts[verdict]}</span>
      </td>
      {statement ? (
        <>
          <td>
            {formatList(statement.purposes.map((purpose) => consent.purposes[purpose]))}
            {message && <p class="hint">{message}</p>}
          </td>
          <td>
            {formatDay(statement.date)}
            {statement.expires && <p class="hint">{consent.until(formatDay(statement.expires))}</p>}
          </td>
          <td>
            {statement.reference}
            {statement.form_version && <p class="hint">{consent.version(statement.form_version)}</p>}
          </td>
        </>
      ) : (
        <td colSpan={3}>{message}</td>
      )}
    </tr>
  );
}
