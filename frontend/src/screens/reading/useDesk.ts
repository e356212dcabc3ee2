import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "preact-iso";

import { retryDownloads } from "../../editor";
import { useStudy } from "../../shell";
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
export function useDesk(tab: Tab): Desk {
  const { key, user, questions } = useStudy();
  const [server] = useState(() => connect(key, user.id));
  const [desk] = useState(() => new Desk(server, new Shelf(tab.name, localStorage), questions));

  // Before the first lease, so that no other photo shows in between.
  const { query, path, route } = useLocation();
  const wanted = query.assignment;
  useLayoutEffect(() => {
    if (wanted !== undefined) desk.recall(wanted);
  }, [desk, wanted]);

  // The address names a correction until the reader moves on, since another tab can end this sitting first.
  const correcting = wanted !== undefined && desk.sheet.value?.assignment.id === wanted;
  const wasCorrecting = useRef(false);
  useLayoutEffect(() => {
    if (wasCorrecting.current && !correcting) route(path, true);
    wasCorrecting.current = correcting;
  }, [correcting, path, route]);

  useLayoutEffect(() => {
    let lastInput = Date.now();

    function refresh(): void {
      void desk.refresh();
      retryDownloads();
    }

    function tick(): void {
      const here = !document.hidden && Date.now() - lastInput < AWAY_MS;
      const due = Date.now() - desk.leasedAt > (desk.sheet.value ? RENEW_MS : LOOK_FOR_WORK_MS);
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
