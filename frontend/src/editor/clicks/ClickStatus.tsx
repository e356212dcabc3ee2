import { useEffect } from "preact/hooks";

import { base } from "../../i18n/base";
import { t } from "../../i18n/clicks";
import { useKeys } from "../../ui/keys";
import type { Clicker } from "./clicker";

/** One line on what the tool does, or why it cannot yet. The tool is at work for as long as this is shown. */
export function ClickStatus({ clicker }: { clicker: Clicker }) {
  useEffect(() => {
    clicker.start();
    return () => clicker.stop();
  }, [clicker]);

  const waits = () => clicker.waiting.value.length > 0;
  const giveUp = () => waits() && clicker.giveUp();
  // Enter waits too: it would submit the mask as it was before the last click.
  useKeys({ Enter: waits, Escape: giveUp, "Ctrl+z": giveUp }, { first: true });

  const status = clicker.status.value;
  const trouble = typeof status === "object" ? t.unavailable(status.obstacle) : clicker.fault.value;
  const preparing = status === "preparing";
  return (
    <div class={trouble ? "editor-status troubled" : "editor-status"} role="status">
      {preparing && <span class="spinner" />}
      <span>{preparing ? t.preparing : (trouble ?? t.howTo)}</span>
      {preparing && waits() && (
        <button type="button" class="button small" onClick={giveUp}>
          {base.cancel}
        </button>
      )}
    </div>
  );
}
