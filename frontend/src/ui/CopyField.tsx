import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { t } from "../i18n/controls";
import "./form.css";

/** A secret that is shown once, ready to copy. */
export function CopyField({ label, value }: { label: string; value: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState<"copied" | "copyByHand">();
  useLayoutEffect(() => input.current?.focus(), []);
  async function copy() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(value);
      setOutcome("copied");
    } catch {
      // Browsers give no clipboard to a page that is served over plain HTTP.
      setOutcome("copyByHand");
    }
  }
  return (
    <div class="form-copy">
      <input
        ref={input}
        aria-label={label}
        readOnly
        value={value}
        onFocus={(event) => event.currentTarget.select()}
      />
      <button type="button" class="button primary" onClick={() => void copy()}>
        {t.copy}
      </button>
      <span class="hint" role="status">
        {outcome && t[outcome]}
      </span>
    </div>
  );
}
