import type { Schemas } from "../../api";
import { localized } from "../../i18n";
import { t as settings } from "../../i18n/settings";
import { t } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { Check, SelectField, TextField } from "../../ui/Form";
import { Facts, Section } from "../../ui/Section";
import { DropZone } from "./DropZone";
import { exportMarks, withoutPhotos } from "./files";
import { filesAndPaths, sender } from "./send";
import { UploadPage } from "./UploadPage";
import { useUpload } from "./useUpload";

type Standing = Schemas["LabelUploadRequest"]["standing"];

const STANDINGS = ["final", "readings", "proposals"] as const;

export function LabelImport() {
  const study = useStudy();
  const upload = useUpload("labels", () => ({ standing: undefined as Standing, reader: "", question: "" }));
  const { standing, reader, question } = upload.settings;
  const asked = study.questions.filter((one) => !one.retired);

  function start() {
    if (!standing) return t.noStanding;
    const marks = exportMarks(upload.files);
    const labels = withoutPhotos(upload.files).filter((file) => !marks.includes(file));
    const fields = { standing, question, reader: standing === "readings" ? reader.trim() : "" };
    upload.start(
      labels,
      sender(study.key, "labels", (batch) => ({ ...filesAndPaths([...batch, ...marks]), ...fields })),
    );
    return undefined;
  }

  return (
    <UploadPage
      upload={upload}
      submit={t.sendLabels}
      onSubmit={start}
      onward={{ title: t.toPhotos, href: study.url("photos") }}
    >
      <DropZone title={t.dropLabels} hint={t.labelFormats} files={upload.files} onPick={upload.choose} />
      <Section title={t.standing}>
        <div class="form-cards" role="radiogroup" aria-label={t.standing}>
          {STANDINGS.map((one) => (
            <Check
              key={one}
              group="standing"
              label={t.standings[one]}
              hint={t.standingHints[one]}
              value={standing === one}
              onChange={() => upload.set({ standing: one })}
            />
          ))}
        </div>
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
    </UploadPage>
  );
}
