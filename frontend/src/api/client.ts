import { signal } from "@preact/signals";
import createClient from "openapi-fetch";

import { languageTag } from "../i18n";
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

/** The headers of every request, also for uploads that need XMLHttpRequest's progress events. */
export function requestHeaders(): Record<string, string> {
  return {
    "Accept-Language": languageTag(),
    "X-CSRFToken": /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "",
  };
}

export const api = createClient<paths>();

api.use({
  onRequest({ request }) {
    for (const [name, value] of Object.entries(requestHeaders())) request.headers.set(name, value);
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
