import { LARGEST_PAGE, useLoad } from "../api";

interface Page {
  count: number;
  next_page: number | null;
}

export interface Paging {
  page: number;
  page_size: number;
  counted?: boolean;
}

/** A page of a list that is slow to count. The count comes apart, once for all pages of the same `inputs`. */
export function useLongList<Found extends Page>(
  load: (paging: Paging) => Promise<Found>,
  paging: Paging,
  inputs: readonly unknown[],
) {
  const found = useLoad(() => load({ ...paging, counted: false }), [...inputs, paging.page]);
  const atLeast = found.data?.count ?? 0;
  const isLong = atLeast > paging.page_size;
  const counted = useLoad(
    async () => (isLong ? (await load({ page: 1, page_size: 1 })).count : undefined),
    [...inputs, isLong],
  );
  const total = counted.loading || counted.error ? undefined : counted.data;
  const count = found.data?.next_page ? total : found.data?.count;
  return {
    ...found,
    count,
    /** For the `Pager`. */
    pages: { count: count ?? atLeast, exact: count !== undefined, size: paging.page_size },
    error: found.error ?? counted.error,
    reload: () => {
      found.reload();
      counted.reload();
    },
  };
}

/** The first `most` rows of a list, however many pages they take. */
export async function firstRows<Row>(
  load: (paging: Paging) => Promise<Page & { results: Row[] }>,
  most = Infinity,
): Promise<{ count: number; results: Row[] }> {
  const page_size = Math.min(most, LARGEST_PAGE);
  let found = await load({ page: 1, page_size });
  const { count, results } = found;
  while (found.next_page && results.length < most) {
    found = await load({ page: found.next_page, page_size, counted: false });
    results.push(...found.results);
  }
  return { count, results: results.slice(0, most) };
}
