import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction, useLoad } from "../../api";
import { t } from "../../i18n/account";
import { base } from "../../i18n/base";
import { Dialog } from "../../ui/Dialog";
import { Form, TextField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { Section } from "../../ui/Section";
import "./account.css";

type Step =
  { at: "on" | "off" | "renew" } | { at: "scan"; app: Schemas["AppKey"] } | { at: "keep"; codes: string[] };

export function SecondFactor() {
  const state = useLoad(() => ok(api.GET("/api/second-factor")), []);
  const [step, setStep] = useState<Step>();
  const opener = (at: "on" | "off" | "renew") => (
    <button type="button" class="button" onClick={() => setStep({ at })}>
      {t.steps[at]}
    </button>
  );
  function close() {
    setStep(undefined);
    state.reload();
  }
  return (
    <Section title={t.secondFactor} about={t.secondFactorAbout}>
      <Loading of={state}>
        {({ enabled, recovery_codes_left }) => (
          <div class="row spread">
            <p>{enabled ? t.isOn(recovery_codes_left) : t.isOff}</p>
            <div class="row">
              {enabled && opener("renew")}
              {opener(enabled ? "off" : "on")}
            </div>
          </div>
        )}
      </Loading>
      {step && (
        <Dialog key={step.at} title={t.steps[step.at]} onClose={close}>
          <StepView step={step} onNext={setStep} onClose={close} />
        </Dialog>
      )}
    </Section>
  );
}

function StepView({
  step,
  onNext,
  onClose,
}: {
  step: Step;
  onNext: (step: Step) => void;
  onClose: () => void;
}) {
  const keep = ({ codes }: Schemas["RecoveryCodes"]) => onNext({ at: "keep", codes });
  const withPassword = (send: (body: Schemas["OwnPasswordRequest"]) => Promise<void>) => (
    <Ask secret="password" send={(password) => send({ password })} onClose={onClose} />
  );
  switch (step.at) {
    case "on":
      return withPassword(async (body) =>
        onNext({ at: "scan", app: await ok(api.POST("/api/second-factor", { body })) }),
      );
    case "off":
      return withPassword((body) => ok(api.POST("/api/second-factor/off", { body })).then(onClose));
    case "renew":
      return withPassword((body) => ok(api.POST("/api/second-factor/recovery-codes", { body })).then(keep));
    case "scan":
      return (
        <Ask
          secret="code"
          send={(code) => ok(api.POST("/api/second-factor/on", { body: { code } })).then(keep)}
          onClose={onClose}
        >
          <p>{t.scan}</p>
          <img class="account-qr" src={step.app.qr_code} alt={t.qrCode} />
          <p class="hint">
            {t.orType} <code class="account-key">{step.app.key.replace(/.{4}(?!$)/g, "$& ")}</code>
          </p>
        </Ask>
      );
    case "keep":
      return <RecoveryCodes codes={step.codes} onClose={onClose} />;
  }
}

interface AskProps {
  secret: "password" | "code";
  send: (value: string) => Promise<void>;
  onClose: () => void;
  children?: ComponentChildren;
}

function Ask({ secret, send, onClose, children }: AskProps) {
  const [value, setValue] = useState("");
  const action = useAction(() => send(value));
  const field =
    secret === "code"
      ? ({ label: t.code, autocomplete: "one-time-code" } as const)
      : ({ label: t.current, autocomplete: "current-password", type: "password" } as const);
  return (
    <Form action={action} submit={t.goOn} onCancel={onClose}>
      {children}
      <TextField {...field} required value={value} onChange={setValue} />
    </Form>
  );
}

function RecoveryCodes({ codes, onClose }: { codes: string[]; onClose: () => void }) {
  return (
    <div class="stack">
      <p>{t.keepCodes}</p>
      <ul class="account-codes">
        {codes.map((code) => (
          <li key={code}>
            <code>{code}</code>
          </li>
        ))}
      </ul>
      <div class="row end">
        <a
          class="button"
          href={`data:text/plain,${encodeURIComponent(codes.join("\n"))}`}
          download="glossa-recovery-codes.txt"
        >
          {t.saveCodes}
        </a>
        <button type="button" class="button primary" onClick={onClose}>
          {base.close}
        </button>
      </div>
    </div>
  );
}
