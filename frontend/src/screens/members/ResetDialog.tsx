import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { t } from "../../i18n/members";
import { useStudy } from "../../shell";
import { CopyField } from "../../ui/CopyField";
import { Dialog } from "../../ui/Dialog";
import { Check, Form } from "../../ui/Form";
import { PasswordField } from "../account/CredentialsForm";

export function ResetDialog({ member, onClose }: { member: Schemas["Member"]; onClose: () => void }) {
  const study = useStudy().key;
  const [lostApp, setLostApp] = useState(false);
  const [password, setPassword] = useState("");
  const [link, setLink] = useState("");
  const make = useAction(async () => {
    const { path } = await ok(
      api.POST("/api/studies/{study}/members/{user}/reset", {
        params: { path: { study, user: member.id } },
        body: { drop_second_factor: lostApp, password },
      }),
    );
    setLink(location.origin + path);
  });
  return (
    <Dialog title={t.resetOf(member.username)} onClose={onClose}>
      {link ? (
        <div class="stack">
          <p>{t.resetShownOnce}</p>
          <CopyField label={t.resetLink} value={link} />
        </div>
      ) : (
        <Form action={make} submit={t.makeLink} onCancel={onClose}>
          <p>{t.resetWhy}</p>
          <Check label={t.lostApp} hint={t.lostAppHint} value={lostApp} onChange={setLostApp} />
          <PasswordField label={t.ownPassword} value={password} onChange={setPassword} />
        </Form>
      )}
    </Dialog>
  );
}
