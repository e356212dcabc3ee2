import { useLocation } from "preact-iso";

export interface Filters<Name extends string> {
  /** "" where a filter is not set. */
  values: Record<Name, string>;
  /** Change some filters, and go back to the first page. */
  set: (changes: Partial<Record<Name, string>>) => void;
  /** Whether any filter is set, so that an empty list can say why. */
  active: boolean;
  clear: () => void;
  page: number;
}

/** A list's filters and page, kept in the address: they survive a reload, Back, and being sent to a colleague. */
export function useFilters<const Name extends string>(names: readonly Name[]): Filters<Name> {
  const { path, query, route } = useLocation();
  const values = Object.fromEntries(names.map((name) => [name, query[name] ?? ""])) as Record<Name, string>;
  function set(changes: Partial<Record<string, string>>): void {
    route(
      withQuery(path, { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes, page: "" }),
      true,
    );
  }
  return {
    values,
    set,
    active: names.some((name) => values[name]),
    clear: () => set(Object.fromEntries(names.map((name) => [name, ""]))),
    page: Math.max(1, Math.trunc(Number(query.page)) || 1),
  };
}

/** An address with those values that are not empty as its query. */
export function withQuery(path: string, values: Partial<Record<string, string>>): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(values)) if (value) search.set(name, value);
  return search.size > 0 ? `${path}?${search.toString()}` : path;
}
