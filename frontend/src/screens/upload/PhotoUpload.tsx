import { effect } from "@preact/signals";
import { useMemo } from "preact/hooks";

import { t as consent } from "../../i18n/consent";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { FilePicker } from "../../ui/FilePicker";
import { RadioCards, TextField } from "../../ui/Form";
import { preference } from "../../ui/preference";
import { Section } from "../../ui/Section";
import { blankStatement, type Statement, StatementFields } from "../patients/statement";
import { DropZone, TABLES } from "./DropZone";
import { exportMarks, isZip } from "./files";
import { BY_NAME, mappingFields, useTablePreview } from "./mapping";
import { type Origin, PhotoPreview, previewPhotos } from "./PhotoPreview";
import { alreadyStored } from "./resuming";
import { filesAndPaths, sender } from "./send";
import { TableMapping } from "./TableMapping";
import { UploadPage } from "./UploadPage";
import { useUpload } from "./useUpload";

const EXPORTED_PHOTO = /^(photos|images)\//;
const TABLES_SUGGESTED = 3;
const MATCHES = ["own", "table", "folder", "pattern"] as const;

interface Choices {
  match: (typeof MATCHES)[number];
  pattern: string;
  statement: Statement;
  site: string;
  device: string;
}

/** All that the device remembers of an upload that broke off. It names no file or patient. */
interface Unfinished {
  done: number;
  count: number;
  choices: Choices;
}

function blank() {
  const statement = { ...blankStatement(true), form_version: "" };
  const choices: Choices = { match: "own", pattern: "{patient}_*", statement, site: "", device: "" };
  return { ...choices, table: undefined as File | undefined, mapping: BY_NAME };
}

export function PhotoUpload() {
  const study = useStudy();
  const upload = useUpload("photos", blank);
  const name = `unfinished.${study.user.id}.${study.key}`;
  const unfinished = useMemo(() => preference<Unfinished | null>(name, null), [name]);
  const { files } = upload;
  const { table, mapping, ...choices } = upload.settings;
  const { pattern, statement, site, device } = choices;
  const marks = exportMarks(files);
  const hasTable = table !== undefined || marks.length > 0;
  const match = hasTable && choices.match === "own" ? "table" : choices.match;
  const tables = files.filter(({ path }) => /\.(csv|xlsx?)$/i.test(path)).slice(0, TABLES_SUGGESTED);
  const origin: Origin = {
    patients: table,
    ...mappingFields(mapping),
    by_folder: match === "folder",
    pattern: match === "pattern" ? pattern : "",
    external: site.trim(),
    device: device.trim(),
    consent: statement.purposes,
    consent_ref: statement.reference,
    consent_date: statement.date,
    consent_expiry: statement.expires,
    consent_version: statement.form_version,
  };
  const columns = useTablePreview(table, mapping);
  const setTable = (next: File | undefined) => upload.set({ table: next, mapping: BY_NAME });

  async function start() {
    if (match === "table" && !hasTable) return t.noTable;
    // Only all names together show which could be two people's. A zip's end may not suffice for that.
    const foreseen = await previewPhotos(study.key, files, origin).then(
      ({ results }) => results,
      (error: unknown) => {
        if (files.every(isZip)) return [];
        throw error;
      },
    );
    const photos = marks.length > 0 ? files.filter(({ path }) => EXPORTED_PHOTO.test(path)) : files;
    const send = sender(study.key, "photos", async (batch) => {
      const stored = marks.length > 0 ? {} : await alreadyStored(study.key, batch);
      const rest = batch.filter(({ path }) => !Object.hasOwn(stored, path));
      return { ...filesAndPaths([...rest, ...marks]), stored: JSON.stringify(stored), ...origin };
    });
    const transfer = upload.start(photos, send, foreseen);
    effect(() => {
      const { count, state, results } = transfer;
      const done = Math.min(results.value.length, count);
      unfinished.value = state.value === "done" ? null : { done, count, choices: { ...choices, match } };
    });
    return undefined;
  }

  const earlier = unfinished.value;
  return (
    <UploadPage
      upload={upload}
      submit={t.sendPhotos}
      onSubmit={start}
      onward={{ title: t.toPhotos, href: study.url("photos") }}
    >
      {earlier && (
        <div class="notice accent stack tight">
          <p>{t.unfinished(earlier.done, earlier.count)}</p>
          <div class="row">
            <button type="button" class="button" onClick={() => upload.set(earlier.choices)}>
              {t.useSettings}
            </button>
            <button type="button" class="button quiet" onClick={() => (unfinished.value = null)}>
              {t.forget}
            </button>
          </div>
        </div>
      )}
      <DropZone title={t.dropPhotos} hint={t.photoFormats} files={files} onPick={upload.choose} />
      <Section title={t.whose}>
        <RadioCards
          label={t.whose}
          keys={MATCHES}
          names={t.matches}
          hints={t.matchHints}
          value={match}
          onChange={(next) =>
            upload.set(next === "own" ? { match: next, table: undefined } : { match: next })
          }
        />
        {match === "pattern" && (
          <TextField
            label={t.pattern}
            hint={t.patternHint}
            required
            maxLength={200}
            autocomplete="off"
            autocapitalize="off"
            value={pattern}
            onChange={(next) => upload.set({ pattern: next })}
          />
        )}
        {(match === "folder" || match === "pattern") && <p class="hint">{t.tableToo}</p>}
        <div class="row">
          <FilePicker label={t.chooseTable} accept={TABLES} value={table} onChange={setTable} />
          {!hasTable &&
            tables.map(({ path, file }) => (
              <button key={path} type="button" class="button" onClick={() => setTable(file)}>
                {t.useTable(path)}
              </button>
            ))}
        </div>
        {!table && marks.length > 0 && <p class="notice accent">{t.ownTable}</p>}
      </Section>
      {table && (
        <TableMapping
          table={table}
          preview={columns}
          mapping={mapping}
          onChange={(next) => upload.set({ mapping: next })}
        />
      )}
      <Section title={consent.consent} about={t.consentAbout}>
        <StatementFields statement={statement} onChange={(next) => upload.set({ statement: next })} />
      </Section>
      <Section title={t.from} actions={<a href={study.url("devices")}>{t.calibrate}</a>}>
        <div class="form-columns">
          <TextField
            label={t.device}
            hint={t.deviceHint}
            maxLength={100}
            value={device}
            onChange={(next) => upload.set({ device: next })}
          />
          <TextField
            label={t.siteName}
            hint={t.siteAbout}
            maxLength={100}
            autocomplete="off"
            value={site}
            onChange={(next) => upload.set({ site: next })}
          />
        </div>
      </Section>
      {files.length > 0 && <PhotoPreview files={files} origin={origin} />}
    </UploadPage>
  );
}
