import { addressOf, api, ApiError, csrfToken, ok, type Schemas } from "../../api";
import type { Answer, Picture } from "../../editor";
import { actsAs, refreshSession } from "../../shell/session";
import type { Paging } from "../../ui/longList";

export type Question = Schemas["Question"];
export type Workload = Schemas["Workload"];
export type Idle = NonNullable<Schemas["Queue"]["idle"]>;

// The schema can say only that each form of an answer is optional. These say that there is exactly one.
export interface Ask extends Omit<Schemas["Ask"], "answer" | "earlier" | "proposal"> {
  answer: Answer | null;
  earlier: Answer | null;
  proposal: { answer: Answer } | null;
}

export interface Assignment extends Omit<Schemas["Assignment"], "asks"> {
  asks: Ask[];
}

export interface Queue extends Omit<Schemas["Queue"], "assignments"> {
  assignments: Assignment[];
}

export interface Reply {
  question: string;
  answer: Answer;
  revision: number;
  seconds: number;
}

export type Act = { replies: Reply[] } | { skip: true } | { note: string };

/** The server counts no further than this. */
export const MOST_LEFT = 1000;

export type Server = ReturnType<typeof connect>;

/** The reading routes of one study, for one reader. */
export function connect(study: string, reader: number) {
  const inStudy = { path: { study } };
  const about = (assignment: string) => ({ path: { study, assignment } });

  /** Refuse to act once somebody else has signed in from another tab. */
  async function asReader(): Promise<void> {
    if (!actsAs(reader)) await refreshSession();
    if (!actsAs(reader)) throw new ApiError("", 401, "other_reader");
  }

  return {
    questions: () => ok(api.GET("/api/studies/{study}/questions", { params: inStudy })),
    workload: () => ok(api.GET("/api/studies/{study}/queue/workload", { params: inStudy })),
    unskip: () => ok(api.DELETE("/api/studies/{study}/queue/skips", { params: inStudy })),

    async history(query: Paging) {
      const params = { ...inStudy, query };
      const found = await ok(api.GET("/api/studies/{study}/assignments", { params }));
      return { ...found, results: found.results as Assignment[] };
    },

    async assignment(id: string) {
      await asReader();
      return (await ok(
        api.GET("/api/studies/{study}/assignments/{assignment}", { params: about(id) }),
      )) as Assignment;
    },

    async lease(count: number) {
      await asReader();
      return (await ok(
        api.POST("/api/studies/{study}/queue", { params: inStudy, body: { count } }),
      )) as Queue;
    },

    /** Answering and skipping also lease the next `count` photos. */
    async send(id: string, act: Act, count: number): Promise<Queue | undefined> {
      await asReader();
      const params = about(id);
      const route = "/api/studies/{study}/assignments/{assignment}";
      if ("note" in act) {
        await ok(api.POST(`${route}/notes`, { params, body: { text: act.note } }));
        return undefined;
      }
      const sent =
        "skip" in act
          ? api.POST(`${route}/skip`, { params, body: { count } })
          : api.POST(`${route}/readings`, { params, body: { replies: act.replies, count } });
      return (await ok(sent)) as Queue;
    },

    /** Let colleagues take the photos held. If this is lost, the leases lapse in a few minutes anyway. */
    leave(): void {
      if (!actsAs(reader)) return;
      const request = { method: "DELETE", headers: { "X-CSRFToken": csrfToken() }, keepalive: true };
      // Not through the client: after signing out, its 401 is no news.
      fetch(addressOf("/api/studies/{study}/queue", inStudy), request).catch(() => undefined);
    },
  };
}

export function pictureOf(study: string, { id, width, height }: Assignment): Picture & { thumbnail: string } {
  const url = (size?: "thumbnail" | "full") =>
    addressOf("/api/studies/{study}/assignments/{assignment}/picture", {
      path: { study, assignment: id },
      query: { size },
    });
  return { url: url(), fullUrl: url("full"), thumbnail: url("thumbnail"), width, height };
}
