import { t } from "../i18n/shell";
import { READERS, STAFF } from "./roles";
import { type Match, match, type Route, route } from "./route";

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
    load: async () => (await import("../screens/progress/Overview")).Overview,
  }),
  route({
    path: "photos",
    roles: STAFF,
    nav: true,
    title: () => t.screens.photos,
    load: async () => (await import("../screens/photos/Photos")).Photos,
  }),
  route({
    path: "photos/:photo",
    roles: STAFF,
    title: () => t.screens.photos,
    load: async () => (await import("../screens/photos/Photo")).Photo,
  }),
  route({
    path: "photos/:photo/sheet",
    roles: [...STAFF, "physician"],
    title: () => t.screens.sheet,
    load: async () => (await import("../screens/sheet/Sheet")).Sheet,
  }),
  route({
    path: "adjudication",
    roles: ["adjudicator"],
    nav: true,
    title: () => t.screens.disputes,
    load: async () => (await import("../screens/adjudication/Disputes")).Disputes,
  }),
  route({
    path: "adjudication/:id",
    roles: ["adjudicator"],
    title: () => t.screens.disputes,
    load: async () => (await import("../screens/adjudication/Dispute")).Dispute,
  }),
  route({
    path: "agreement",
    roles: ["lead", "adjudicator", "researcher"],
    nav: true,
    title: () => t.screens.agreement,
    load: async () => (await import("../screens/agreement/Agreement")).Agreement,
  }),
  route({
    path: "agreement/:question",
    roles: ["lead", "adjudicator", "researcher"],
    title: () => t.screens.agreement,
    load: async () => (await import("../screens/agreement/Agreement")).QuestionAgreement,
  }),
  route({
    path: "models",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.models,
    load: async () => (await import("../screens/models/Models")).Models,
  }),
  route({
    path: "models/of/:target",
    roles: ["lead", "researcher"],
    title: () => t.screens.models,
    load: async () => (await import("../screens/models/SubjectModels")).SubjectModels,
  }),
  route({
    path: "models/:model",
    roles: ["lead", "researcher"],
    title: () => t.screens.models,
    load: async () => (await import("../screens/models/Model")).Model,
  }),
  route({
    path: "protocols",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.protocols,
    load: async () => (await import("../screens/protocols/Protocols")).Protocols,
  }),
  route({
    path: "protocols/new/:protocol",
    roles: ["lead", "researcher"],
    title: () => t.screens.protocols,
    load: async () => (await import("../screens/protocols/NewRun")).NewRun,
  }),
  route({
    path: "protocols/compare",
    roles: ["lead", "researcher"],
    title: () => t.screens.protocols,
    load: async () => (await import("../screens/protocols/CompareRuns")).CompareRuns,
  }),
  route({
    path: "protocols/runs/:run",
    roles: ["lead", "researcher"],
    title: () => t.screens.protocols,
    load: async () => (await import("../screens/protocols/Run")).Run,
  }),
  route({
    path: "rereads",
    roles: ["lead", "adjudicator"],
    nav: ["adjudicator"],
    title: () => t.screens.rereads,
    load: async () => (await import("../screens/selection/Rereads")).Rereads,
  }),
  route({
    path: "simulation",
    roles: ["lead", "researcher"],
    title: () => t.screens.simulation,
    load: async () => (await import("../screens/selection/Simulation")).Simulation,
  }),
  route({
    path: "patients",
    roles: STAFF,
    nav: ["lead", "coordinator", "researcher"],
    title: () => t.screens.patients,
    load: async () => (await import("../screens/patients/Patients")).Patients,
  }),
  route({
    path: "patients/:patient",
    roles: STAFF,
    title: () => t.screens.patients,
    load: async () => (await import("../screens/patients/Patient")).Patient,
  }),
  route({
    path: "patients/:patient/withdraw",
    roles: ["lead", "coordinator"],
    title: () => t.screens.withdrawal,
    load: async () => (await import("../screens/withdrawal/Withdraw")).Withdraw,
  }),
  route({
    path: "erasures",
    roles: ["lead", "coordinator"],
    title: () => t.screens.withdrawal,
    load: async () => (await import("../screens/withdrawal/Erasures")).Erasures,
  }),
  route({
    path: "upload",
    roles: ["lead", "coordinator"],
    nav: true,
    title: () => t.screens.upload,
    load: async () => (await import("../screens/upload/PhotoUpload")).PhotoUpload,
  }),
  route({
    path: "upload/patients",
    roles: ["lead", "coordinator"],
    title: () => t.screens.upload,
    load: async () => (await import("../screens/upload/PatientImport")).PatientImport,
  }),
  route({
    path: "upload/labels",
    roles: ["lead"],
    title: () => t.screens.upload,
    load: async () => (await import("../screens/upload/LabelImport")).LabelImport,
  }),
  route({
    path: "upload/consent",
    roles: ["lead", "coordinator"],
    title: () => t.screens.upload,
    load: async () => (await import("../screens/withdrawal/ConsentImport")).ConsentImport,
  }),
  route({
    path: "devices",
    roles: ["lead", "coordinator"],
    title: () => t.screens.devices,
    load: async () => (await import("../screens/sheet/Devices")).Devices,
  }),
  route({
    path: "flags",
    roles: ["lead", "coordinator"],
    nav: ["coordinator"],
    title: () => t.screens.flags,
    load: async () => (await import("../screens/flags/Flags")).Flags,
  }),
  route({
    path: "export",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.export,
    load: async () => (await import("../screens/upload/Export")).Export,
  }),
  route({
    path: "jobs",
    roles: ["lead", "researcher"],
    nav: true,
    title: () => t.screens.jobs,
    load: async () => (await import("../screens/jobs/Jobs")).Jobs,
  }),
  route({
    path: "jobs/:job",
    roles: ["lead", "researcher"],
    title: () => t.screens.jobs,
    load: async () => (await import("../screens/jobs/Job")).Job,
  }),
  route({
    path: "members",
    roles: ["lead"],
    nav: true,
    title: () => t.screens.members,
    load: async () => (await import("../screens/members/Members")).Members,
  }),
  route({
    path: "audit",
    roles: ["lead"],
    nav: true,
    title: () => t.screens.audit,
    load: async () => (await import("../screens/audit/Audit")).Audit,
  }),
  route({
    path: "settings",
    roles: ["lead"],
    nav: true,
    title: () => t.screens.settings,
    load: async () => (await import("../screens/settings/Settings")).Settings,
  }),
  route({
    path: "settings/eligibility",
    roles: ["lead", "coordinator", "researcher"],
    title: () => t.screens.settings,
    load: async () => (await import("../screens/settings/Eligibility")).Eligibility,
  }),
  route({
    path: "settings/new-question",
    roles: ["lead"],
    title: () => t.screens.settings,
    load: async () => (await import("../screens/settings/QuestionPage")).NewQuestion,
  }),
  route({
    path: "settings/questions/:question",
    roles: ["lead"],
    title: () => t.screens.settings,
    load: async () => (await import("../screens/settings/QuestionPage")).QuestionPage,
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
