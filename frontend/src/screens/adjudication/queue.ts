import { api, ok } from "../../api";
import { useStudy } from "../../shell";
import { useFilters, withQuery } from "../../ui/filters";
import type { Paging } from "../../ui/longList";

const WAITING = ["disputed", "in_review"] as const;

/** The cases that wait for an adjudicator, narrowed by the filters in the address. */
export function useQueue() {
  const study = useStudy();
  const filters = useFilters(["question", "status"]);
  const { question, status } = filters.values;
  const only = WAITING.find((one) => one === status);
  const which = status === "stuck" ? { stuck: true } : { status: only ? [only] : [...WAITING] };
  return {
    filters,
    inputs: [question, status],
    load: (part: Partial<Paging> & { after?: number; before?: number }) => {
      const query = { question: question || undefined, ...which, ...part };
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
export async function neighborsOf({ load }: ReturnType<typeof useQueue>, id: number) {
  const [all, earlier, later] = await Promise.all([
    load({ page_size: 1 }),
    load({ page_size: 1, before: id }),
    load({ page_size: 2, after: id - 1 || undefined, counted: false }),
  ]);
  const next = later.results.find((other) => other.id > id);
  return {
    previous: earlier.results[0],
    next,
    /** Where to go once this one is settled. */
    onward: next ?? (earlier.count > 0 ? all.results[0] : undefined),
    place: later.results[0]?.id === id ? earlier.count + 1 : undefined,
    count: all.count,
  };
}
