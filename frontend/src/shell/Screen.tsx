import { type Signal, signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { useErrorBoundary, useMemo } from "preact/hooks";

import { Waiting } from "../ui/Loading";
import { Broken } from "./DeadEnds";
import type { Match, Route } from "./route";
import { useDocumentTitle } from "./title";

type Code = Signal<ComponentType | "loading" | "failed">;

const fetched = new Map<Route, Code>();

/** A route's screen. The first call starts the download, so it also serves to fetch ahead. */
export function fetchScreen(route: Route): Code {
  const known = fetched.get(route);
  if (known && known.peek() !== "failed") return known;
  const code: Code = signal("loading");
  route.load().then(
    (component) => (code.value = component),
    () => (code.value = "failed"),
  );
  fetched.set(route, code);
  return code;
}

/** Give it the path as its key, so that it starts blank. */
export function Screen({ match: { route, params }, study }: { match: Match; study?: string }) {
  const Component = useMemo(() => fetchScreen(route), [route]).value;
  const [crash] = useErrorBoundary((error) => reportError(error)) as [unknown, unknown];
  useDocumentTitle(route.title(), study);
  if (crash || Component === "failed") return <Broken />;
  return Component === "loading" ? <Waiting /> : <Component {...params} />;
}
