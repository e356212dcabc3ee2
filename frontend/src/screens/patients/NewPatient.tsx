import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, ok } from "../../api";
import { t } from "../../i18n/patients";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { Check, TextField } from "../../ui/Form";
import { type Attribute, AttributeFields, type Typed, valuesOf } from "./attributes";

export function NewPatient({ attributes, onClose }: { attributes: Attribute[]; onClose: () => void }) {
  const study = useStudy();
  const { route } = useLocation();
  const [code, setCode] = useState("");
  const [site, setSite] = useState("");
  const [external, setExternal] = useState(false);
  const [typed, setTyped] = useState<Typed>({});
  async function add() {
    const body = { code, site, external, attributes: valuesOf(attributes, typed) };
    const patient = await ok(
      api.POST("/api/studies/{study}/patients", { params: { path: { study: study.key } }, body }),
    );
    route(study.url(`patients/${patient.id}`));
  }
  return (
    <Confirm title={t.add} submit={t.addIt} act={add} onClose={onClose}>
      <TextField
        label={t.code}
        hint={t.codeHint}
        required
        maxLength={255}
        autocomplete="off"
        value={code}
        onChange={setCode}
      />
      <AttributeFields attributes={attributes} typed={typed} onChange={setTyped} />
      <TextField label={t.site} required={external} maxLength={100} value={site} onChange={setSite} />
      <Check label={t.isExternal} hint={t.isExternalHint} value={external} onChange={setExternal} />
    </Confirm>
  );
}
