import { useEffect, useState } from "preact/hooks";

import type { Action } from "../../api";
import { t } from "../../i18n/adjudication";
import { Dialog } from "../../ui/Dialog";
import { Form, TextField } from "../../ui/Form";
import { useKeys } from "../../ui/keys";
import { Shortcut } from "../../ui/Shortcut";
import type { Ruling } from "./candidates";

type Act = keyof typeof t.acts;

const ACTS: readonly { act: Act; key: string; longest: number }[] = [
  { act: "send_back", key: "S", longest: 2000 },
  { act: "exclude", key: "X", longest: 2000 },
  { act: "cannot_assess", key: "C", longest: 500 },
];

/** The rulings that give no label. Each asks why. */
export function OtherRulings({ rule }: { rule: Action<[Ruling]> }) {
  const [asking, setAsking] = useState<(typeof ACTS)[number]>();
  const [comment, setComment] = useState("");
  const close = () => setAsking(undefined);
  useKeys(Object.fromEntries(ACTS.map((one) => [one.key.toLowerCase(), () => setAsking(one)])));
  // The case has changed behind the dialog. The comment is kept for another try.
  useEffect(() => {
    if (rule.error?.status === 409) setAsking(undefined);
  }, [rule.error]);

  function run(act: Act): void {
    rule.run(
      act === "cannot_assess"
        ? { action: "edit", answer: { cannot_assess: comment } }
        : { action: act, comment },
    );
  }
  return (
    <div class="ruling-others" role="group" aria-label={t.otherWays}>
      {ACTS.map((one) => (
        <button key={one.act} type="button" class="button small" onClick={() => setAsking(one)}>
          {t.acts[one.act]} <Shortcut name={one.key} />
        </button>
      ))}
      {asking && (
        <Dialog title={t.actTitles[asking.act]} onClose={close}>
          <Form action={{ ...rule, run: () => run(asking.act) }} submit={t.acts[asking.act]} onCancel={close}>
            <TextField
              label={t.actFields[asking.act]}
              hint={t.actHints[asking.act]}
              value={comment}
              onChange={setComment}
              maxLength={asking.longest}
              required
            />
          </Form>
        </Dialog>
      )}
    </div>
  );
}
