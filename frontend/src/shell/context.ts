import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { Schemas } from "../api";
import type { Role } from "./roles";

/** The study on screen, and the user's place in it. */
export type CurrentStudy = Schemas["Membership"] & {
  user: Schemas["Account"];
  /** Retired ones too. */
  questions: Question[];
  reloadQuestions: () => void;
  /** Whether the user has any of these roles. */
  holds: (...roles: Role[]) => boolean;
  /** The address of one of the study's screens: `url("photos/7")`. */
  url: (path?: string) => string;
};

/** The server fills in every setting that a request may leave out. */
export type Question = Required<Schemas["Question"]>;

export const StudyContext = createContext<CurrentStudy | undefined>(undefined);

export function useStudy(): CurrentStudy {
  const study = useContext(StudyContext);
  if (!study) throw new Error("This screen belongs below /s/:study.");
  return study;
}
