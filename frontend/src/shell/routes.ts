import { t } from "../i18n/shell";
import { READERS, STAFF } from "./roles";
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
    path: "settings",
    roles: ["lead"],
    nav: true,
    title: () => t.screens.settings,
    load: async () => (await import("../screens/settings/Settings")).Settings,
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
export const ACCOUNT_ROUTES: readonly Route[] = [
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
];
