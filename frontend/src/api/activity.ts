import { api } from "./client";

let lastReport = 0;
let pause = 60_000;

/** Tell the server that the person is there. No other request keeps a session alive. */
export function reportActivity(): void {
  if (Date.now() - lastReport < pause) return;
  lastReport = Date.now();
  api.POST("/api/session/activity").catch(() => (lastReport = 0));
}

/** Report key presses and touches, and call `onIdle` while there were none for the whole time-out. */
export function watchActivity(idleSeconds: number, onIdle: () => void, signal: AbortSignal): void {
  pause = Math.min(60_000, (idleSeconds * 1000) / 4);
  lastReport = 0;
  for (const type of ["pointerdown", "keydown", "wheel"])
    addEventListener(type, reportActivity, { capture: true, passive: true, signal });
  const since = Date.now();
  const timer = setInterval(() => {
    if (Date.now() - Math.max(since, lastReport) > idleSeconds * 1000) onIdle();
  }, pause / 4);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** Resolves at once, or else when the tab is next in sight. Nobody needs news for a hidden one. */
export function whenVisible(): Promise<void> {
  if (!document.hidden) return Promise.resolve();
  return new Promise((resolve) =>
    document.addEventListener("visibilitychange", () => resolve(), { once: true }),
  );
}
