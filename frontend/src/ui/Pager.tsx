import { useLocation } from "preact-iso";

import { t } from "../i18n/controls";
import { useFilters, withQuery } from "./filters";

export const PAGE_SIZE = 50;

interface Props {
  count: number;
  /** False while `count` only reaches into the next page. */
  exact?: boolean;
  size?: number;
}

/** Which rows of `count` are shown, and the way to the others. The page is the one in the address. */
export function Pager({ count, exact = true, size = PAGE_SIZE }: Props) {
  const { path, query, route } = useLocation();
  const { page } = useFilters([]);
  const last = Math.max(1, Math.ceil(count / size));
  if (last === 1 && page === 1) return null;
  const step = (label: string, to: number, possible: boolean) => (
    <button
      type="button"
      class="button"
      aria-disabled={!possible}
      onClick={(event) => {
        if (!possible) return;
        route(withQuery(path, { ...query, page: to > 1 ? String(to) : "" }));
        event.currentTarget.closest("main")?.scrollTo(0, 0);
      }}
    >
      {label}
    </button>
  );
  return (
    <nav class="row spread" aria-label={t.pages}>
      <span class="muted" role="status">
        {exact && page <= last && t.rows((page - 1) * size + 1, Math.min(page * size, count), count)}
      </span>
      <span class="row">
        {step(t.previous, Math.min(page - 1, last), page > 1)}
        {step(t.next, page + 1, page < last)}
      </span>
    </nav>
  );
}
