import { useState } from "preact/hooks";

import type { Schemas } from "../../api";
import { formatList } from "../../i18n";
import { t } from "../../i18n/consent";
import { t as withdrawal } from "../../i18n/withdrawal";
import { useStudy } from "../../shell";
import { Confirm } from "../../ui/Confirm";
import { FilePicker } from "../../ui/FilePicker";
import { Effects } from "../withdrawal/Effects";
import { nameOf } from "./attributes";
import { attachScan, SCANS } from "./ConsentForms";
import { blankStatement, inRequests, recordStatement, type Statement, StatementFields } from "./statement";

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

/** One patient can have a scan attached, and has a page for withdrawing, which also offers erasure. */
export function ConsentButtons({ patients, onRecorded }: Props) {
  const study = useStudy();
  const [statement, setStatement] = useState<Statement>();
  const [scan, setScan] = useState<File>();
  const ids = patients.map((patient) => patient.id);
  const only = ids.length === 1 ? ids[0] : undefined;
  async function record(said: Statement) {
    const count = await recordStatement(study.key, ids, said);
    if (only && scan) await attachScan(study.key, only, scan, said.reference);
    onRecorded({ given: said.given, count: scan ? 1 : count });
  }
  function close() {
    setStatement(undefined);
    setScan(undefined);
  }

  const words = statement?.given ? t.record : t.withdraw;
  return (
    <>
      <button
        type="button"
        class="button"
        onClick={() => setStatement({ ...blankStatement(true), form_version: "" })}
      >
        {t.record}
      </button>
      {only ? (
        <a class="button danger" href={study.url(`patients/${only}/withdraw`)}>
          {withdrawal.title}
        </a>
      ) : (
        <button type="button" class="button danger" onClick={() => setStatement(blankStatement(false))}>
          {t.withdraw}
        </button>
      )}
      {statement && (
        <Confirm
          title={words}
          submit={words}
          danger={!statement.given}
          act={() => record(statement)}
          onClose={close}
        >
          <p class="notice">{t.whom(patients.length, formatList(patients.map(nameOf), NAMES_SHOWN))}</p>
          <StatementFields statement={statement} onChange={setStatement} />
          {only && <FilePicker label={t.attach} accept={SCANS} value={scan} onChange={setScan} />}
          {!statement.given &&
            statement.purposes.length > 0 &&
            inRequests(ids).map((some) => (
              <Effects key={some[0]} patients={some} purposes={statement.purposes} />
            ))}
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
