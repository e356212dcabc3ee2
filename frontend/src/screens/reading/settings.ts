import { preference } from "../../ui/preference";

export const submitOnLastChoice = preference("reading.submit-on-last-choice", true);
export const colorReminded = preference("reading.color-reminded", false);
