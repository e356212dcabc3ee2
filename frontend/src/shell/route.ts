import type { ComponentChildren } from "preact";
import { exec } from "preact-iso/router";

import type { Role } from "./roles";

/** The named parts of a path: "photos/:photo" gives `{photo: string}`. */
type Params<Path extends string> = Path extends `${infer Head}/${infer Tail}`
  ? Params<Head> & Params<Tail>
  : Path extends `:${infer Name}`
    ? Record<Name, string>
    : object;

export interface Route<Path extends string = string> {
  path: Path;
  title: () => string;
  load: () => Promise<(props: Params<Path>) => ComponentChildren>;
  /** Who may open it. Without this, everyone. */
  roles?: readonly Role[];
  /** Listed in the header, for these roles or for all who may open it. */
  nav?: true | readonly Role[];
}

/** Checks that the screen takes the parts of its path as props. */
export function route<Path extends string>(entry: Route<Path>): Route {
  return entry;
}

export interface Match {
  route: Route;
  params: Record<string, string>;
}

function isDecodable(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}

export function match(routes: readonly Route[], path: string): Match | undefined {
  // `exec` throws on a percent sign that encodes nothing.
  if (!isDecodable(path)) return undefined;
  for (const route of routes) {
    const found = exec(path, route.path) as { params: Match["params"] } | undefined;
    if (found) return { route, params: found.params };
  }
  return undefined;
}
