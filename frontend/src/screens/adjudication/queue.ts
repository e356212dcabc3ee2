import { api, type Loaded, ok, type Schemas, useLoad } from "../../api";
import { useStudy } from "../../shell";
import { type Filters, useFilters, withQuery } from "../../ui/filters";

export const WAITING = ["disputed", "in_review"] as const;

interface Queue {
  filters: Filters<"question" | "status">;
  cases: Loaded<Schemas["CasePage"]>;
  /** The address of a case, or of the list, under the same filters. `ruled` is the case just settled. */
  url: (id: number | undefined, ruled?: number) => string;
}

/** The cases that wait for an adjudicator, narrowed by the filters in the address. */
export function useQueue(size: number): Queue {
  const study = useStudy();
  const filters = useFilters(["question", "status"]);
  const { question, status } = filters.values;
  const cases = useLoad(() => {
    const only = WAITING.find((one) => one === status);
    const query = {
      question: question || undefined,
      status: only ? [only] : [...WAITING],
      page: filters.page,
      page_size: size,
    };
    return ok(api.GET("/api/studies/{study}/cases", { params: { path: { study: study.key }, query } }));
  }, [question, status, filters.page]);
  return {
    filters,
    cases,
    url: (id, ruled) =>
      withQuery(study.url(id ? `adjudication/${id}` : "adjudication"), {
        ...filters.values,
        ruled: ruled?.toString(),
      }),
  };
}
