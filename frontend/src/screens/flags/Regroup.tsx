import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { t } from "../../i18n/flags";
import { useStudy } from "../../shell";
import { Dialog } from "../../ui/Dialog";
import { Form, TextField } from "../../ui/Form";
import { Effects } from "./Effects";
import "./flags.css";

interface Props {
  /** A photo to give away, or a patient to merge. */
  subject: { photo: number } | { patient: number };
  /** The words on the button that opens it, and the code that it starts with. */
  label?: string;
  to?: string;
  /** The code of the patient to merge, where the page shows several. */
  from?: string;
  /** Gets the id of the patient who now has the photos. */
  onDone: (patient: number) => void;
}

/** Gives a photo, or all that is a patient's, to another patient. It shows the effects first. */
export function Regroup({ subject, label, to = "", from, onDone }: Props) {
  const study = useStudy().key;
  const [code, setCode] = useState<string>();
  const [effects, setEffects] = useState<string[]>();
  const words =
    "photo" in subject
      ? { title: t.give, about: t.giveAbout, to: t.giveTo, submit: t.giveSubmit }
      : {
          title: from ? t.mergeFrom(from) : t.merge,
          about: t.mergeAbout,
          to: t.mergeInto,
          submit: t.mergeSubmit,
        };
  const enter = (next?: string) => {
    setCode(next);
    setEffects(undefined);
  };
  const send = (body: Schemas["RecipientRequest"]) =>
    "photo" in subject
      ? api.POST("/api/studies/{study}/photos/{photo}/patient", {
          params: { path: { study, ...subject } },
          body,
        })
      : api.POST("/api/studies/{study}/patients/{patient}/merge", {
          params: { path: { study, ...subject } },
          body,
        });
  const action = useAction(async () => {
    const answer = await ok(send({ patient: code ?? "", preview: !effects }));
    if (effects) {
      enter();
      onDone(answer.patient);
    } else {
      setEffects(answer.effects);
    }
  });
  return (
    <>
      <button type="button" class="button" onClick={() => enter(to)}>
        {label ?? words.title}
      </button>
      {code !== undefined && (
        <Dialog title={words.title} onClose={() => enter()}>
          <Form
            action={action}
            submit={effects ? words.submit : t.check}
            danger={!!effects}
            onCancel={() => enter()}
          >
            <p>{words.about}</p>
            <TextField
              label={words.to}
              required
              disabled={action.busy}
              maxLength={255}
              autocomplete="off"
              autocapitalize="off"
              value={code}
              onChange={enter}
            />
            {effects && <Effects lines={effects} />}
          </Form>
        </Dialog>
      )}
    </>
  );
}
