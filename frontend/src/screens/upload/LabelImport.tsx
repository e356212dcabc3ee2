import { ApiError, type Schemas, useAction } from "../../api";
import { localized } from "../../i18n";
import { t } from "../../i18n/labelImport";
import { t as settings } from "../../i18n/settings";
import { useStudy } from "../../shell";
import { RadioCards, SelectField, TextArea, TextField } from "../../ui/Form";
import { Facts, Section } from "../../ui/Section";
import { optionsIn } from "../../ui/Select";
import { Problem } from "../../ui/Status";
import { DropZone } from "./DropZone";
import { type Encoding, EncodingField } from "./EncodingField";
import { exportMarks, withoutPhotos } from "./files";
import { bundled, toolFiles } from "./labelFiles";
import { filesAndPaths, sender } from "./send";
import { UploadPage } from "./UploadPage";
import { useUpload } from "./useUpload";

type Format = keyof typeof t.formats | "";

interface Settings {
  standing: Schemas["LabelUploadRequest"]["standing"];
  reader: string;
  question: string;
  format: Format;
  renames: string;
  encoding: Encoding;
}

const STANDINGS = ["final", "readings", "proposals"] as const;

export function LabelImport() {
  const study = useStudy();
  const upload = useUpload<Settings>("labels", () => ({
    standing: undefined,
    reader: "",
    question: "",
    format: "",
    renames: "",
    encoding: "",
  }));
  const { standing, reader, question, format, renames, encoding } = upload.settings;
  const asked = study.questions.filter((one) => !one.retired);

  const sending = useAction(async () => {
    const ofTool = toolFiles(upload.files);
    const marks = ofTool ? [] : exportMarks(upload.files);
    const labels = ofTool
      ? await bundled(ofTool).catch(() => Promise.reject(new ApiError(t.unpackable, 400, "unreadable")))
      : withoutPhotos(upload.files).filter((file) => !marks.includes(file));
    const fields = {
      standing,
      question,
      reader: standing === "readings" ? reader.trim() : "",
      format: format || undefined,
      encoding: encoding || undefined,
      map: renames.split("\n").filter((line) => line.trim()),
    };
    upload.start(
      labels,
      sender(study.key, "labels", (batch) => ({ ...filesAndPaths([...batch, ...marks]), ...fields })),
    );
  });

  function start() {
    if (!standing) return t.noStanding;
    sending.run();
    return undefined;
  }

  return (
    <UploadPage
      upload={upload}
      submit={t.send}
      onSubmit={start}
      onward={{ title: t.toPhotos, href: study.url("photos") }}
    >
      <DropZone title={t.drop} hint={t.dropHint} files={upload.files} onPick={upload.choose} />
      <Section title={t.standing}>
        <RadioCards
          label={t.standing}
          keys={STANDINGS}
          names={t.standings}
          hints={t.standingHints}
          value={standing}
          onChange={(next) => upload.set({ standing: next })}
        />
        <div class="form-columns">
          <SelectField
            label={t.question}
            hint={t.questionHint}
            options={[["", t.byName], ...asked.map((one) => [one.key, localized(one)] as const)]}
            value={question}
            onChange={(next) => upload.set({ question: next })}
          />
          {standing === "readings" && (
            <TextField
              label={t.reader}
              hint={t.readerHint}
              maxLength={150}
              autocomplete="off"
              value={reader}
              onChange={(next) => upload.set({ reader: next })}
            />
          )}
        </div>
      </Section>
      <Section title={t.reading}>
        <div class="form-columns">
          <SelectField
            label={t.format}
            options={[["", t.recognize], ...optionsIn(t.formats)]}
            value={format}
            onChange={(next) => upload.set({ format: next })}
          />
          <EncodingField value={encoding} onChange={(next) => upload.set({ encoding: next })} />
        </div>
        <TextArea
          label={t.renames}
          hint={t.renamesHint}
          lang=""
          maxLength={10_000}
          value={renames}
          onChange={(next) => upload.set({ renames: next })}
        />
      </Section>
      <Section title={t.shapes}>
        <div class="upload-shapes">
          <Facts
            facts={[
              [settings.kinds.mask, t.masksAre],
              [settings.kinds.choice, t.choicesAre],
              [settings.kinds.boxes, t.boxesAre],
            ]}
          />
        </div>
      </Section>
      <Problem error={sending.error} />
    </UploadPage>
  );
}
