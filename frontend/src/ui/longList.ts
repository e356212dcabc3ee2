import { type Loaded, useLoad } from "../api";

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
): Loaded<Found> & { count: number | undefined } {
  const found = useLoad(() => load({ ...paging, counted: false }), [...inputs, paging.page]);
  const hasMore = Boolean(found.data?.next_page);
  const counted = useLoad(
    async () => (hasMore ? (await load({ page: 1, page_size: 1 })).count : undefined),
    [...inputs, hasMore],
  );
  const total = counted.loading ? undefined : counted.data;
  return {
    ...found,
    count: hasMore ? total : found.data?.count,
    error: found.error ?? counted.error,
    reload: () => {
      found.reload();
      counted.reload();
    },
  };
}
