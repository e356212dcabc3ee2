import type { Schemas } from "../../api";
import { formatDuration } from "../../i18n";

type Job = Schemas["Job"];

export function isActive({ state }: Job): boolean {
  return state === "queued" || state === "running";
}

export function isBrokenOff({ state }: Job): boolean {
  return state === "failed" || state === "canceled";
}

export function runningTime({ started_at, finished_at, state }: Job): string | undefined {
  if (!started_at || state === "queued") return undefined;
  const end = finished_at ? Date.parse(finished_at) : Date.now();
  // This device's clock may be behind the server's.
  return formatDuration(Math.max(0, end - Date.parse(started_at)) / 1000);
}
