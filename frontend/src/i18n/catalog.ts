import { language } from "./language";

type Entry = string | ((...values: never[]) => string) | Readonly<Record<string, string>>;

/**
 * The texts of one area, each read in the language of the moment.
 *
 * The Chinese must have the keys and parameters of the English, so a missing translation fails type checking.
 */
export function catalog<Texts extends Record<string, Entry>>(texts: {
  en: Texts;
  zh: NoInfer<Texts>;
}): Readonly<Texts> {
  return new Proxy(texts.en, { get: (_, key: string) => texts[language.value][key] });
}

/** A study's own wording, which its lead may have written in one language only. */
export function localized(wording: { en?: string; zh?: string; key?: string }): string {
  return [wording[language.value], wording.en, wording.zh, wording.key].find(Boolean) ?? "";
}

export function instructionsOf(question: { instructions_en?: string; instructions_zh?: string }): string {
  return localized({ en: question.instructions_en, zh: question.instructions_zh });
}

/** What the study calls the thing that has this key. */
export function nameAmong(things: readonly { key: string }[] | undefined, key: string): string {
  return localized(things?.find((thing) => thing.key === key) ?? { key });
}

/** A catalog's name for a key. A user's own recipe may bring keys that no catalog has. */
export function nameIn(names: Partial<Record<string, string>>, key: string): string {
  return names[key] ?? key;
}

/** "1 photo", "2 photos": for English entries, since Chinese has no plural. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
