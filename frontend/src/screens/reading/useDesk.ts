import { useEffect, useMemo } from "preact/hooks";

import { retryDownloads } from "../../editor";
import { Desk } from "./desk";
import { connect } from "./server";
import { Shelf } from "./shelf";
import type { Tab } from "./tab";

const TICK_MS = 3000;
/** Leases last five minutes. */
const RENEW_MS = 60_000;
const LOOK_FOR_WORK_MS = 15_000;
/** A reader who has walked away stops holding photos. */
const AWAY_MS = 10 * 60_000;

/** A desk that keeps its leases while the reader is there, and tries again while the server is not. */
export function useDesk(study: string, user: string, tab: Tab): Desk {
  const server = useMemo(() => connect(study, user), [study, user]);
  const desk = useMemo(() => new Desk(server, new Shelf(tab.name, localStorage)), [server, tab]);

  useEffect(() => {
    let [lastRefresh, lastInput] = [Date.now(), Date.now()];

    function refresh(): void {
      lastRefresh = Date.now();
      void desk.refresh();
      retryDownloads();
    }

    function tick(): void {
      const here = !document.hidden && Date.now() - lastInput < AWAY_MS;
      const due = Date.now() - lastRefresh > (desk.sheet.value ? RENEW_MS : LOOK_FOR_WORK_MS);
      if (desk.outbox.waiting.length > 0 ? desk.trouble.value : here && (due || desk.trouble.value))
        refresh();
    }

    function leave(): void {
      if (!tab.elsewhere.value) server.leave();
    }

    const listeners = new AbortController();
    const { signal } = listeners;
    const noteInput = () => (lastInput = Date.now());
    window.addEventListener("pointerdown", noteInput, { signal });
    window.addEventListener("keydown", noteInput, { signal });
    window.addEventListener("online", refresh, { signal });
    window.addEventListener("focus", refresh, { signal });
    window.addEventListener("pagehide", leave, { signal });
    document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal });
    const timer = setInterval(tick, TICK_MS);
    refresh();

    return () => {
      clearInterval(timer);
      listeners.abort();
      desk.close();
      leave();
    };
  }, [desk, server, tab]);

  return desk;
}
