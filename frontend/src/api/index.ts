export { reportActivity, watchActivity, whenVisible } from "./activity";
export { addressOf, api, ApiError, csrfToken, LARGEST_PAGE, ok, type Schemas, signedOut } from "./client";
export { type Action, type Loaded, useAction, useLoad, usePolling } from "./hooks";
