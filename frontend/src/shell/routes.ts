import { t } from "../i18n/shell";
import { READERS } from "./roles";
import { type Route, route } from "./route";

/** The screens below /s/:study, in the order of the navigation. The first match wins. */
export const STUDY_ROUTES: readonly Route[] = [
  route({
    path: "read",
    roles: READERS,
    nav: true,
    title: () => t.screens.read,
    load: async () => (await import("./reading")).Read,
  }),
  route({
    path: "history",
    roles: READERS,
    nav: true,
    title: () => t.screens.history,
    load: async () => (await import("./reading")).History,
  }),
];

/** The screens outside any study. */
export const ACCOUNT_ROUTES: readonly Route[] = [];
