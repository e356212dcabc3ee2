import { useEffect } from "preact/hooks";

import type { Loaded, Schemas } from "../../api";

const PAUSE_MS = 1000;
const PAUSE_AFTER_ERROR_MS = 5000;

export function isActive(job: Schemas["Job"]): boolean {
  return job.state === "queued" || job.state === "running";
}

/** Load again a moment after each answer, so that requests never pile up on a slow server. */
export function usePolling(
  { data, error, loading, reload }: Loaded<unknown>,
  wanted: boolean,
  pause = PAUSE_MS,
): void {
  useEffect(() => {
    if (!wanted || loading) return undefined;
    const timer = setTimeout(reload, error ? PAUSE_AFTER_ERROR_MS : pause);
    return () => clearTimeout(timer);
  }, [wanted, pause, data, error, loading, reload]);
}
