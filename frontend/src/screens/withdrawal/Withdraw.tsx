import { useLocation } from "preact-iso";
import { useState } from "preact/hooks";

import { api, ok, type Schemas, useAction } from "../../api";
import { t } from "../../i18n/withdrawal";
import { useStudy } from "../../shell";
import { NotFound } from "../../shell/DeadEnds";
import { Check, Form, TextField } from "../../ui/Form";
import { Loading } from "../../ui/Loading";
import { PageHeading } from "../../ui/Section";
import { nameOf, usePatient } from "../patients/attributes";
import { type Recorded, RecordedNotice } from "../patients/ConsentButtons";
import { blankStatement, PURPOSES, recordStatement, StatementFields } from "../patients/statement";
import { Effects } from "./Effects";

type Patient = Schemas["Patient"];

export function Withdraw({ patient: id }: { patient: string }) {
  const study = useStudy();
  const loaded = usePatient(id);
  const [erase, setErase] = useState(false);
  const [recorded, setRecorded] = useState<Recorded>();
  if (loaded.error?.status === 404) return <NotFound home={study.url("patients")} />;
  const back = study.url(`patients/${id}`);
  return (
    <div class="page narrow">
      <PageHeading title={t.title} above={loaded.data && { title: nameOf(loaded.data), href: back }} />
      <Loading of={loaded}>
        {(patient) =>
          recorded ? (
            <div class="stack">
              <RecordedNotice recorded={recorded} />
              <p>
                <a class="button" href={back}>
                  {t.toPatient}
                </a>
              </p>
            </div>
          ) : (
            <div class="card stack">
              <fieldset class="form-group">
                <legend>{t.wish}</legend>
                <Check
                  group="wish"
                  label={t.withdraw}
                  hint={t.withdrawHint}
                  value={!erase}
                  onChange={() => setErase(false)}
                />
                <Check
                  group="wish"
                  label={t.erase}
                  hint={t.eraseHint}
                  value={erase}
                  onChange={() => setErase(true)}
                />
              </fieldset>
              {erase ? <Erasing patient={patient} /> : <Withdrawing patient={patient} onDone={setRecorded} />}
            </div>
          )
        }
      </Loading>
    </div>
  );
}

function Withdrawing({ patient, onDone }: { patient: Patient; onDone: (recorded: Recorded) => void }) {
  const study = useStudy().key;
  const [statement, setStatement] = useState(blankStatement(false));
  const withdraw = useAction(async () => {
    onDone({ given: false, count: await recordStatement(study, [patient.id], statement) });
  });
  return (
    <Form action={withdraw} submit={t.withdraw} danger>
      <StatementFields statement={statement} onChange={setStatement} />
      {statement.purposes.length > 0 && <Effects patients={[patient.id]} purposes={statement.purposes} />}
    </Form>
  );
}

function Erasing({ patient }: { patient: Patient }) {
  const study = useStudy();
  const { route } = useLocation();
  const [confirm, setConfirm] = useState("");
  const erase = useAction(async () => {
    const params = { path: { study: study.key, patient: patient.id } };
    await ok(api.POST("/api/studies/{study}/patients/{patient}/erase", { params, body: { confirm } }));
    route(study.url("erasures"), true);
  });
  return (
    <Form action={erase} submit={t.eraseNow} danger>
      <Effects patients={[patient.id]} purposes={[...PURPOSES]} erase />
      <TextField
        label={t.confirm(patient.code ?? `#${patient.id}`)}
        hint={t.forGood}
        required
        autocomplete="off"
        autocapitalize="off"
        value={confirm}
        onChange={setConfirm}
      />
    </Form>
  );
}
