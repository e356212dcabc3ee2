import { api, ApiError, ok, requestHeaders, type Schemas } from "../../api";
import type { Answer, Picture } from "../../editor";

export type Question = Schemas["Question"];
export type Example = Schemas["Example"];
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

export type Server = ReturnType<typeof connect>;

/** The reading routes of one study, for one reader. */
export function connect(study: string, reader: string) {
  const inStudy = { path: { study } };
  const about = (assignment: string) => ({ path: { study, assignment } });
  let trustedToken: string | undefined;

  /**
   * Refuse to act once somebody else has signed in from another tab.
   *
   * Signing in changes the CSRF token, so the server is asked only then.
   */
  async function asReader(): Promise<void> {
    const token = requestHeaders()["X-CSRFToken"];
    if (token === trustedToken) return;
    const { user } = await ok(api.GET("/api/session"));
    if (user && String(user.id) !== reader) {
      location.reload();
      throw new ApiError("", 401, "other_reader");
    }
    trustedToken = token;
  }

  return {
    questions: () => ok(api.GET("/api/studies/{study}/questions", { params: inStudy })),
    examples: () => ok(api.GET("/api/studies/{study}/examples", { params: inStudy })),
    workload: () => ok(api.GET("/api/studies/{study}/queue/workload", { params: inStudy })),
    unskip: () => ok(api.DELETE("/api/studies/{study}/queue/skips", { params: inStudy })),

    async history(page: number, size: number) {
      const params = { ...inStudy, query: { page, page_size: size } };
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
      const headers = requestHeaders();
      if (headers["X-CSRFToken"] !== trustedToken) return;
      // Not through the client: after signing out, its 401 is no news.
      fetch(`${studyUrl(study)}/queue`, { method: "DELETE", headers, keepalive: true }).catch(
        () => undefined,
      );
    },
  };
}

function studyUrl(study: string): string {
  return `/api/studies/${encodeURIComponent(study)}`;
}

export function pictureOf(study: string, { id, width, height }: Assignment): Picture & { thumbnail: string } {
  const url = `${studyUrl(study)}/assignments/${id}/picture`;
  return { url, fullUrl: `${url}?size=full`, thumbnail: `${url}?size=thumbnail`, width, height };
}

export function exampleUrl(study: string, { id }: Example): string {
  return `${studyUrl(study)}/examples/${id}/picture`;
}
