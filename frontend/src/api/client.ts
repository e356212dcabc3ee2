import { signal } from "@preact/signals";
import createClient, { createFinalURL, createQuerySerializer, defaultPathSerializer } from "openapi-fetch";

import { base } from "../i18n/base";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** A refused or failed request. The message is ready to show, in the user's language. */
export class ApiError extends Error {
  constructor(
    message: string,
    /** Zero when the server could not be reached. */
    readonly status: number,
    readonly code: string,
    readonly fields: Partial<Record<string, string[]>> = {},
  ) {
    super(message);
  }

  /** The error that a response stands for. A proxy's error page has no `detail`. */
  static of(status: number, body: unknown): ApiError {
    const { detail, code, fields } = (body ?? {}) as Partial<{
      detail: string;
      code: string;
      fields: ApiError["fields"];
    }>;
    return new ApiError(detail ?? base.serverFault(status), status, code ?? "server_fault", fields);
  }
}

/** Set by any 401 response. Signing in clears it. */
export const signedOut = signal(false);

/** The most rows that a list gives at once. */
export const LARGEST_PAGE = 500;

/** Every request carries it as `X-CSRFToken`. Signing in changes it. */
export function csrfToken(): string {
  return /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

type ParametersOf<Operation> = Operation extends { parameters: infer Named } ? Named : never;

/** The address of a route, for links and pictures. */
export function addressOf<Route extends keyof paths>(
  route: Route,
  params: ParametersOf<paths[Route]["get" | "post"]>,
): string {
  return createFinalURL(route, {
    baseUrl: "",
    params,
    pathSerializer: defaultPathSerializer,
    querySerializer: createQuerySerializer(),
  });
}

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    request.headers.set("X-CSRFToken", csrfToken());
  },
  onResponse({ response }) {
    if (response.status === 401) signedOut.value = true;
  },
});

/** The data of a request that succeeds. Any other outcome throws an ApiError. */
export async function ok<Data>(
  request: Promise<{ data?: Data; error?: unknown; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(base.offline, 0, "offline");
  });
  if (!response.ok) throw ApiError.of(response.status, error);
  return data as Data;
}
