import { api, ok, useLoad } from "../../api";
import { useStudy } from "../../shell";
import { useFilters, withQuery } from "../../ui/filters";
import type { Paging } from "../../ui/longList";

export const WAITING = ["disputed", "in_review"] as const;

/** The cases that wait for an adjudicator, narrowed by the filters in the address. */
export function useQueue() {
  const study = useStudy();
  const filters = useFilters(["question", "status"]);
  const { question, status } = filters.values;
  const only = WAITING.find((one) => one === status);
  return {
    filters,
    inputs: [question, status],
    load: (part: Partial<Paging> & { after?: number; before?: number }) => {
      const query = { question: question || undefined, status: only ? [only] : [...WAITING], ...part };
      return ok(api.GET("/api/studies/{study}/cases", { params: { path: { study: study.key }, query } }));
    },
    /** The address of a case, or of the list, under the same filters. `ruled` is the case just settled. */
    url: (id: number | undefined, ruled?: number) =>
      withQuery(study.url(id ? `adjudication/${id}` : "adjudication"), {
        ...filters.values,
        ruled: ruled?.toString(),
      }),
  };
}

/** Where a case stands in the queue, whether it is in it or not. */
export function useNeighbors({ load, inputs }: ReturnType<typeof useQueue>, id: number | undefined) {
  const { data, reload } = useLoad(async () => {
    if (!id) return undefined;
    const [all, earlier, later] = await Promise.all([
      load({ page_size: 1 }),
      load({ page_size: 1, before: id }),
      load({ page_size: 2, after: id - 1 || undefined, counted: false }),
    ]);
    return {
      id,
      first: earlier.count > 0 ? all.results[0] : undefined,
      previous: earlier.results[0],
      next: later.results.find((other) => other.id > id),
      place: later.results[0]?.id === id ? earlier.count + 1 : undefined,
      count: all.count,
    };
  }, [...inputs, id]);
  return { around: data?.id === id ? data : undefined, reload };
}
