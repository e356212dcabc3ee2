import { t as consent } from "../../i18n/consent";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { FilePicker } from "../../ui/FilePicker";
import { TextField } from "../../ui/Form";
import { Section } from "../../ui/Section";
import { blankStatement, StatementFields } from "../patients/statement";
import { DropZone, TABLES } from "./DropZone";
import { exportMarks } from "./files";
import { filesAndPaths, sender } from "./send";
import { UploadPage } from "./UploadPage";
import { useUpload } from "./useUpload";

const TABLES_SUGGESTED = 3;

export function PhotoUpload() {
  const study = useStudy();
  const upload = useUpload("photos", () => ({
    table: undefined as File | undefined,
    statement: blankStatement(true),
    site: "",
  }));
  const {
    files,
    settings: { table, statement, site },
  } = upload;
  const marks = exportMarks(files);
  const hasTable = table !== undefined || marks.length > 0;
  const tables = files.filter(({ path }) => /\.(csv|xlsx?)$/i.test(path)).slice(0, TABLES_SUGGESTED);

  function start(): undefined {
    const photos = marks.length > 0 ? files.filter(({ path }) => path.startsWith("photos/")) : files;
    const { purposes, reference, date, expires } = statement;
    const fields = {
      patients: table,
      external: site.trim(),
      consent: purposes,
      consent_ref: reference,
      consent_date: date,
      consent_expiry: expires,
    };
    upload.start(
      photos,
      sender(study.key, "photos", (batch) => ({ ...filesAndPaths([...batch, ...marks]), ...fields })),
    );
  }

  return (
    <UploadPage
      upload={upload}
      submit={t.sendPhotos}
      onSubmit={start}
      onward={{ title: t.toPhotos, href: study.url("photos") }}
    >
      <DropZone title={t.dropPhotos} hint={t.photoFormats} files={files} onPick={upload.choose} />
      <Section title={t.whose} about={t.whoseAbout}>
        <div class="row">
          <FilePicker
            label={t.chooseTable}
            accept={TABLES}
            value={table}
            onChange={(next) => upload.set({ table: next })}
          />
          {!hasTable &&
            tables.map(({ path, file }) => (
              <button key={path} type="button" class="button" onClick={() => upload.set({ table: file })}>
                {t.useTable(path)}
              </button>
            ))}
        </div>
        {!table && marks.length > 0 && <p class="notice accent">{t.ownTable}</p>}
        {!hasTable && files.length > 0 && <p class="notice warning">{t.noTable}</p>}
      </Section>
      <Section title={consent.consent} about={t.consentAbout}>
        <StatementFields statement={statement} onChange={(next) => upload.set({ statement: next })} />
        {files.length > 0 && !table && !statement.purposes.includes("label") && (
          <p class="notice warning">{t.noConsent}</p>
        )}
      </Section>
      <Section title={t.site} about={t.siteAbout}>
        <TextField
          label={t.siteName}
          maxLength={100}
          autocomplete="off"
          value={site}
          onChange={(next) => upload.set({ site: next })}
        />
      </Section>
    </UploadPage>
  );
}
