import { t } from "../i18n/shell";
import { READERS, STAFF } from "./roles";
import { type Match, match, type Route, route } from "./route";

const staff = () => import("../screens/staff");

/** The screens below /s/:study, in the order of the navigation. The first match wins. */
export const STUDY_ROUTES: readonly Route[] = [
  route({
    path: "read",
    roles: READERS,
    nav: true,
    title: () => t.screens.read,
    load: async () => (await import("../screens/reading/ReadingRoom")).ReadingRoom,
  }),
  route({
    path: "history",
    roles: READERS,
    nav: true,
    title: () => t.screens.history,
    load: async () => (await import("../screens/reading/ReadingHistory")).ReadingHistory,
  }),
  route({
    path: "",
    roles: STAFF,
    nav: true,
    title: () => t.screens.overview,
    load: async () => (await staff()).Overview,
  }),
  route({
    path: "photos",
    roles: STAFF,
    nav: true,
    title: () => t.screens.photos,
    load: async () => (await staff()).Photos,
  }),
  route({
    path: "photos/:photo",
    roles: STAFF,
    title: () => t.screens.photos,
    load: async () => (await staff()).Photo,
  }),
  route({
    path: "photos/:photo/sheet",
    roles: [...STAFF, "physician"],
    title: () => t.screens.sheet,
    load: async () => (await staff()).Sheet,
  }),
  route({
    path: "adjudication",
    roles: ["adjudicator"],
    nav: true,
    title: () => t.screens.disputes,
    load: async () => (await staff()).Disputes,
  }),
  route({
    path: "adjudication/:id",
    roles: ["adjudicator"],
    title: () => t.screens.disputes,
    load: async () => (await staff()).Dispute,
  }),
  route({
    path: "agreement",
    roles: ["lead", "adjudicator", "researcher"],
    nav: true,
    title: () => t.screens.agreement,
    load: async () => (await staff()).Agreement,
  }),
  route({
    path: "agreement/:question",
    roles: ["lead", "adjudicator", "researcher"],
    title: () => t.screens.agreement,
    load: async () => (await staff()).QuestionAgreement,
  }),
  route({
    path: "models",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.models,
    load: async () => (await staff()).Models,
  }),
  route({
    path: "models/of/:target",
    roles: ["lead", "researcher"],
    title: () => t.screens.models,
    load: async () => (await staff()).SubjectModels,
  }),
  route({
    path: "models/:model",
    roles: ["lead", "researcher"],
    title: () => t.screens.models,
    load: async () => (await staff()).Model,
  }),
  route({
    path: "protocols",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.protocols,
    load: async () => (await staff()).Protocols,
  }),
  route({
    path: "protocols/new/:protocol",
    roles: ["lead", "researcher"],
    title: () => t.screens.protocols,
    load: async () => (await staff()).NewRun,
  }),
  route({
    path: "protocols/compare",
    roles: ["lead", "researcher"],
    title: () => t.screens.protocols,
    load: async () => (await staff()).CompareRuns,
  }),
  route({
    path: "protocols/runs/:run",
    roles: ["lead", "researcher"],
    title: () => t.screens.protocols,
    load: async () => (await staff()).Run,
  }),
  route({
    path: "rereads",
    roles: ["lead", "adjudicator"],
    nav: ["adjudicator"],
    title: () => t.screens.rereads,
    load: async () => (await staff()).Rereads,
  }),
  route({
    path: "simulation",
    roles: ["lead", "researcher"],
    title: () => t.screens.simulation,
    load: async () => (await staff()).Simulation,
  }),
  route({
    path: "patients",
    roles: STAFF,
    nav: ["lead", "coordinator", "researcher"],
    title: () => t.screens.patients,
    load: async () => (await staff()).Patients,
  }),
  route({
    path: "patients/:patient",
    roles: STAFF,
    title: () => t.screens.patients,
    load: async () => (await staff()).Patient,
  }),
  route({
    path: "patients/:patient/withdraw",
    roles: ["lead", "coordinator"],
    title: () => t.screens.withdrawal,
    load: async () => (await staff()).Withdraw,
  }),
  route({
    path: "erasures",
    roles: ["lead", "coordinator"],
    title: () => t.screens.withdrawal,
    load: async () => (await staff()).Erasures,
  }),
  route({
    path: "upload",
    roles: ["lead", "coordinator"],
    nav: true,
    title: () => t.screens.upload,
    load: async () => (await staff()).PhotoUpload,
  }),
  route({
    path: "upload/patients",
    roles: ["lead", "coordinator"],
    title: () => t.screens.upload,
    load: async () => (await staff()).PatientImport,
  }),
  route({
    path: "upload/labels",
    roles: ["lead"],
    title: () => t.screens.upload,
    load: async () => (await staff()).LabelImport,
  }),
  route({
    path: "upload/consent",
    roles: ["lead", "coordinator"],
    title: () => t.screens.upload,
    load: async () => (await staff()).ConsentImport,
  }),
  route({
    path: "devices",
    roles: ["lead", "coordinator"],
    title: () => t.screens.devices,
    load: async () => (await staff()).Devices,
  }),
  route({
    path: "flags",
    roles: ["lead", "coordinator"],
    nav: ["coordinator"],
    title: () => t.screens.flags,
    load: async () => (await staff()).Flags,
  }),
  route({
    path: "export",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.export,
    load: async () => (await staff()).Export,
  }),
  route({
    path: "jobs",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.jobs,
    load: async () => (await staff()).Jobs,
  }),
  route({
    path: "jobs/:job",
    roles: ["lead", "researcher"],
    title: () => t.screens.jobs,
    load: async () => (await staff()).Job,
  }),
  route({
    path: "members",
    roles: ["lead"],
    nav: true,
    title: () => t.screens.members,
    load: async () => (await staff()).Members,
  }),
  route({
    path: "audit",
    roles: ["lead"],
    nav: true,
    title: () => t.screens.audit,
    load: async () => (await staff()).Audit,
  }),
  route({
    path: "settings",
    roles: ["lead"],
    nav: true,
    title: () => t.screens.settings,
    load: async () => (await staff()).Settings,
  }),
  route({
    path: "settings/eligibility",
    roles: ["lead", "coordinator", "researcher"],
    title: () => t.screens.settings,
    load: async () => (await staff()).Eligibility,
  }),
  route({
    path: "settings/new-question",
    roles: ["lead"],
    title: () => t.screens.settings,
    load: async () => (await staff()).NewQuestion,
  }),
  route({
    path: "settings/questions/:question",
    roles: ["lead"],
    title: () => t.screens.settings,
    load: async () => (await staff()).QuestionPage,
  }),
];

/** The screens outside any study. */
const ACCOUNT_ROUTES: readonly Route[] = [
  route({
    path: "studies",
    title: () => t.screens.studies,
    load: async () => (await import("../screens/studies/Studies")).Studies,
  }),
  route({
    path: "studies/new",
    title: () => t.screens.newStudy,
    load: async () => (await import("../screens/studies/NewStudy")).NewStudy,
  }),
  route({
    path: "account",
    title: () => t.screens.account,
    load: async () => (await import("../screens/account/Account")).Account,
  }),
  route({
    path: "operations",
    title: () => t.screens.operations,
    load: async () => (await import("../screens/operations/Operations")).Operations,
  }),
];

/** The screen that an address names, and the study's key as it is written there. */
export function screenAt(path: string): { key?: string; found: Match | undefined } {
  const [, area, key = "", ...rest] = path.split("/");
  return area === "s"
    ? { key, found: match(STUDY_ROUTES, rest.join("/")) }
    : { found: match(ACCOUNT_ROUTES, path) };
}
