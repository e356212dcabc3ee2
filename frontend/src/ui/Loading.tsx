import type { ComponentChildren } from "preact";

import type { Loaded } from "../api";
import { Problem, Spinner } from "./Status";

export function Waiting() {
  return (
    <div class="empty">
      <Spinner />
    </div>
  );
}

/** What a request brought; until then a spinner, or its error with a way to try again. */
export function Loading<Data>({
  of,
  children,
}: {
  of: Loaded<Data>;
  children: (data: Data) => ComponentChildren;
}) {
  return (
    <>
      <Problem error={of.error} onRetry={of.reload} />
      {of.data === undefined ? !of.error && <Waiting /> : children(of.data)}
    </>
  );
}
