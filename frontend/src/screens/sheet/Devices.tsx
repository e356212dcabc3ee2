import "./sheet.css";

import { useState } from "preact/hooks";

import { api, ApiError, ok, type Schemas, useLoad } from "../../api";
import { formatDay, formatNumber } from "../../i18n";
import { t } from "../../i18n/sheet";
import { useStudy } from "../../shell";
import { asForm } from "../../ui/asForm";
import { Confirm, ConfirmButton } from "../../ui/Confirm";
import { FilePicker } from "../../ui/FilePicker";
import { TextField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Facts, PageHeading, Section } from "../../ui/Section";

const CALIBRATION = "/api/studies/{study}/devices/calibration";

export function Devices() {
  const study = useStudy().key;
  const [adding, setAdding] = useState(false);
  const devices = useLoad(
    () => ok(api.GET("/api/studies/{study}/devices", { params: { path: { study } } })),
    [study],
  );
  const add = (
    <button type="button" class="button" onClick={() => setAdding(true)}>
      {t.another}
    </button>
  );
  return (
    <div class="page narrow">
      <PageHeading title={t.devices} about={t.devicesAbout} actions={add} />
      <Loading of={devices}>
        {(all) => (
          <>
            {all.length === 0 && (
              <div class="empty">
                <h2>{t.noDevices}</h2>
                <p>{t.noDevicesWhy}</p>
              </div>
            )}
            {all.map((device) => (
              <Device key={device.name} device={device} onChange={devices.reload} />
            ))}
          </>
        )}
      </Loading>
      {adding && <Calibrating onDone={devices.reload} onClose={() => setAdding(false)} />}
    </div>
  );
}

function Device({ device, onChange }: { device: Schemas["Device"]; onChange: () => void }) {
  const study = useStudy().key;
  const [calibrating, setCalibrating] = useState(false);
  const { name, photos, calibration } = device;

  const forget = () =>
    ok(api.DELETE(CALIBRATION, { params: { path: { study }, query: { device: name } } })).then(onChange);
  const actions = (
    <>
      {calibration && (
        <ConfirmButton label={t.forget} look="quiet" title={t.forget} danger act={forget}>
          <p>{t.forgetWhy}</p>
        </ConfirmButton>
      )}
      <button type="button" class="button" onClick={() => setCalibrating(true)}>
        {calibration ? t.calibrateAgain : t.calibrate}
      </button>
    </>
  );
  return (
    <Section title={name || t.unnamed} about={calibration ? undefined : t.uncalibrated} actions={actions}>
      <Facts
        facts={[
          [t.photos, formatNumber(photos)],
          [t.before, calibration && formatNumber(calibration.error_before, 1)],
          [t.after, calibration && formatNumber(calibration.error_after, 1)],
          [t.calibrated, calibration && formatDay(calibration.created_at)],
        ]}
      />
      {calibration && <Patches patches={calibration.patches} />}
      {calibrating && <Calibrating device={name} onDone={onChange} onClose={() => setCalibrating(false)} />}
    </Section>
  );
}

function Patches({ patches }: { patches: Schemas["ChartPatch"][] }) {
  return (
    <figure class="analysis-chart">
      <svg viewBox={`0 0 ${patches.length} 3`} shape-rendering="crispEdges" aria-hidden="true">
        {patches.flatMap(({ shown, corrected, reference }, x) =>
          [shown, corrected, reference].map((color, y) => (
            <rect key={`${x} ${y}`} x={x} y={y} width={1} height={1} fill={`rgb(${color.join(" ")})`} />
          )),
        )}
      </svg>
      <figcaption class="hint">{t.patches}</figcaption>
    </figure>
  );
}

interface CalibratingProps {
  /** Without one, the person names it, or else the file does. */
  device?: string;
  onDone: () => void;
  onClose: () => void;
}

function Calibrating({ device, onDone, onClose }: CalibratingProps) {
  const study = useStudy().key;
  const [typed, setTyped] = useState("");
  const [photo, setPhoto] = useState<File>();
  async function calibrate() {
    if (!photo) throw new ApiError(t.noChartPhoto, 400, "invalid");
    const name = device ?? (typed.trim() || undefined);
    const form = name === undefined ? asForm({ photo }) : asForm({ photo, device: name });
    await ok(api.POST(CALIBRATION, { params: { path: { study } }, ...form }));
    onDone();
  }
  const title = device === undefined ? t.another : device || t.unnamed;
  return (
    <Confirm title={title} submit={t.calibrate} act={calibrate} onClose={onClose}>
      {device === undefined && (
        <TextField label={t.name} hint={t.nameHint} maxLength={100} value={typed} onChange={setTyped} />
      )}
      <FilePicker label={t.chartPhoto} accept="image/*,.heic,.dcm" value={photo} onChange={setPhoto} />
      <p class="hint">{t.chartHint}</p>
    </Confirm>
  );
}
