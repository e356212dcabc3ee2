import type { ComponentType } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";

import { Waiting } from "../ui/Loading";
import { Broken } from "./DeadEnds";
import type { Match, Route } from "./route";
import { useDocumentTitle } from "./title";

const loaded = new Map<Route, ComponentType>();

/** A route's screen, fetched on first use. Give it the path as its key, so that it starts blank. */
export function Screen({ match: { route, params }, study }: { match: Match; study?: string }) {
  const [outcome, setOutcome] = useState<"arrived" | "failed">();
  const [crash] = useErrorBoundary((error) => reportError(error)) as [unknown, unknown];
  useDocumentTitle(route.title(), study);
  useEffect(() => {
    if (loaded.has(route)) return;
    route.load().then(
      (component) => {
        loaded.set(route, component);
        setOutcome("arrived");
      },
      () => setOutcome("failed"),
    );
  }, [route]);
  if (crash || outcome === "failed") return <Broken />;
  const Component = loaded.get(route);
  return Component ? <Component {...params} /> : <Waiting />;
}
