import { useEffect } from "preact/hooks";

import { t } from "../i18n/controls";

/** Have the browser ask before the tab closes or reloads, until `until` aborts. */
export function warnOnClosing(until: AbortSignal): void {
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal: until });
}

/** While there are unsaved changes, ask before the tab closes or a link is followed. */
export function useWarningOnLeaving(unsaved: boolean): void {
  useEffect(() => {
    if (!unsaved) return undefined;
    const done = new AbortController();
    const ask = (event: MouseEvent) => {
      const follows =
        event.target instanceof Element &&
        event.target.closest("a[href]") &&
        !event.ctrlKey &&
        !event.metaKey;
      if (!follows || confirm(t.leave)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    warnOnClosing(done.signal);
    addEventListener("click", ask, { capture: true, signal: done.signal });
    return () => done.abort();
  }, [unsaved]);
}
