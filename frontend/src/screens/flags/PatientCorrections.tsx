import { useState } from "preact/hooks";
import { useLocation } from "preact-iso";

import { api, ok, type Schemas } from "../../api";
import { base } from "../../i18n/base";
import { t } from "../../i18n/flags";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { Dialog } from "../../ui/Dialog";
import { TextField } from "../../ui/Form";
import { Regroup } from "./Regroup";

type Patient = Pick<Schemas["Patient"], "id" | "code" | "site">;

/** Buttons to correct a patient's code and site, and to merge them into another. */
export function PatientCorrections({ patient, onChanged }: { patient: Patient; onChanged: () => void }) {
  const study = useStudy();
  const { route } = useLocation();
  const [draft, setDraft] = useState<Patient>();
  const [warning, setWarning] = useState<string>();
  if (!study.holds("lead", "coordinator")) return null;

  async function save({ id, code, site }: Patient) {
    const { effects } = await ok(
      api.POST("/api/studies/{study}/patients/{patient}/correction", {
        params: { path: { study: study.key, patient: id } },
        body: { code: code ?? undefined, site: site ?? undefined },
      }),
    );
    setWarning(effects.join(" "));
    onChanged();
  }

  // What is null is hidden from this user, and stays as it is.
  return (
    <>
      {patient.code !== null && (
        <button type="button" class="button" onClick={() => setDraft(patient)}>
          {t.correct}
        </button>
      )}
      <Regroup
        subject={{ patient: patient.id }}
        onDone={(kept) => route(study.url(`patients/${kept}`), true)}
      />
      {draft && (
        <Confirm
          title={t.correct}
          submit={base.save}
          act={() => save(draft)}
          onClose={() => setDraft(undefined)}
        >
          <TextField
            label={t.code}
            required
            maxLength={255}
            autocomplete="off"
            value={draft.code ?? ""}
            onChange={(code) => setDraft({ ...draft, code })}
          />
          {draft.site !== null && (
            <TextField
              label={t.site}
              hint={t.siteHint}
              maxLength={100}
              value={draft.site}
              onChange={(site) => setDraft({ ...draft, site })}
            />
          )}
        </Confirm>
      )}
      {warning && (
        <Dialog title={t.correct} onClose={() => setWarning(undefined)}>
          <p class="notice warning">{warning}</p>
        </Dialog>
      )}
    </>
  );
}
