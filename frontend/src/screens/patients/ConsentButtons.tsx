import { useState } from "preact/hooks";

import { api, ApiError, ok, type Schemas } from "../../api";
import { t } from "../../i18n/consent";
import { t as shell } from "../../i18n/shell";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { nameOf } from "./attributes";
import { blankStatement, type Statement, StatementFields } from "./statement";

const PATIENTS_PER_REQUEST = 500;
const NAMES_SHOWN = 8;

/** For how many patients a statement was news. */
export interface Recorded {
  given: boolean;
  count: number;
}

interface Props {
  patients: Schemas["Patient"][];
  onRecorded: (recorded: Recorded) => void;
}

export function ConsentButtons({ patients, onRecorded }: Props) {
  const study = useStudy().key;
  const [statement, setStatement] = useState<Statement>();
  async function record({ expires, ...said }: Statement) {
    if (said.purposes.length === 0) throw new ApiError(t.noPurpose, 400, "invalid");
    let count = 0;
    for (let start = 0; start < patients.length; start += PATIENTS_PER_REQUEST) {
      const ids = patients.slice(start, start + PATIENTS_PER_REQUEST).map((patient) => patient.id);
      const body = { ...said, expires: expires || null, patients: ids };
      count += (await ok(api.POST("/api/studies/{study}/consent", { params: { path: { study } }, body })))
        .patients;
    }
    onRecorded({ given: said.given, count });
  }
  const names = [
    ...patients.slice(0, NAMES_SHOWN).map(nameOf),
    ...(patients.length > NAMES_SHOWN ? ["…"] : []),
  ];
  const words = statement?.given ? t.record : t.withdraw;
  return (
    <>
      <button type="button" class="button" onClick={() => setStatement(blankStatement(true))}>
        {t.record}
      </button>
      <button type="button" class="button danger" onClick={() => setStatement(blankStatement(false))}>
        {t.withdraw}
      </button>
      {statement && (
        <Confirm
          title={words}
          submit={words}
          danger={!statement.given}
          act={() => record(statement)}
          onClose={() => setStatement(undefined)}
        >
          <p class="notice">{t.whom(patients.length, names.join(shell.comma))}</p>
          <StatementFields statement={statement} onChange={setStatement} />
          {!statement.given && <p class="notice warning">{t.withdrawWhy}</p>}
        </Confirm>
      )}
    </>
  );
}

export function RecordedNotice({ recorded }: { recorded: Recorded | undefined }) {
  if (!recorded) return null;
  const { given, count } = recorded;
  return (
    <p class="notice good" role="status">
      {count === 0 ? t.nothingNew : given ? t.recorded(count) : t.tookBack(count)}
    </p>
  );
}
