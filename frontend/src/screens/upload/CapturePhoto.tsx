import { useState } from "preact/hooks";

import { type Schemas, useAction } from "../../api";
import { t } from "../../i18n/capture";
import { t as upload } from "../../i18n/upload";
import { useStudy } from "../../shell";
import { Dialog } from "../../ui/Dialog";
import { FileButton } from "../../ui/FilePicker";
import { Form, TextField } from "../../ui/Form";
import { useObjectUrl } from "../../ui/objectUrl";
import { preference } from "../../ui/preference";
import { FlagBadges } from "../flags/FlagBadges";
import { postForm } from "./send";
import "./upload.css";

const device = preference("device", "");

/** Tablets call every photo "image.jpg". */
function named(file: File): File {
  const suffix = /\.\w+$/.exec(file.name)?.[0] ?? ".jpg";
  const time = new Date().toISOString().slice(0, 19).replaceAll(/\D/g, "");
  return new File([file], `camera-${time}${suffix}`, { type: file.type });
}

/** Opens the device's own camera, which unlike a video stream gives the full photo with its color profile. */
export function CapturePhoto({ patient, onAdded }: { patient: number; onAdded: () => void }) {
  const study = useStudy();
  const [shot, setShot] = useState<File>();
  const [result, setResult] = useState<Schemas["ImportResult"]>();

  const add = useAction(async () => {
    const fields = { photo: shot, device: device.value.trim() };
    setResult(await postForm({ study: study.key, patient }, "patients/{patient}/photos", fields));
    onAdded();
  });
  const show = (file?: File) => {
    setShot(file && named(file));
    setResult(undefined);
  };
  const camera = (label: string) => (
    <FileButton label={label} accept="image/*" take="camera" onPick={([file]) => show(file)} />
  );
  if (!study.holds("lead", "coordinator")) return null;
  return (
    <>
      {camera(t.take)}
      {shot && (
        <Dialog title={t.title} wide onClose={() => show()}>
          <div class="stack">
            <Shot file={shot} />
            {result ? (
              <>
                <Outcome result={result} />
                <div class="row end">
                  {camera(t.another)}
                  <button type="button" class="button primary" onClick={() => show()}>
                    {t.done}
                  </button>
                </div>
              </>
            ) : (
              <Form action={add} submit={t.add} onCancel={() => show()}>
                <div class="row spread">
                  <p class="hint">{t.check}</p>
                  {camera(t.again)}
                </div>
                <TextField
                  label={upload.device}
                  hint={upload.deviceHint}
                  maxLength={100}
                  value={device.value}
                  onChange={(next) => (device.value = next)}
                />
              </Form>
            )}
          </div>
        </Dialog>
      )}
    </>
  );
}

function Shot({ file }: { file: File }) {
  return <img class="upload-shot" src={useObjectUrl(file)} alt={t.shot} />;
}

function Outcome({ result: { verdict, flags, message } }: { result: Schemas["ImportResult"] }) {
  const tone = verdict === "refused" ? "danger" : flags.length > 0 ? "warning" : "good";
  const said = verdict !== "added" ? t.there : flags.length > 0 ? t.flagged : t.added;
  return (
    <div class={`notice ${tone} row`} role="status">
      {verdict !== "refused" && <span>{said}</span>}
      <FlagBadges flags={flags} />
      {message}
    </div>
  );
}
