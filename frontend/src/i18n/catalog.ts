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

/** "1 photo", "2 photos": for English entries, since Chinese has no plural. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
