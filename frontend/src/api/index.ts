export { reportActivity, watchActivity } from "./activity";
export { api, ApiError, ok, requestHeaders, type Schemas, signedOut } from "./client";
export { type Action, type Loaded, useAction, useLoad } from "./hooks";
