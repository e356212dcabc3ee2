import { signal } from "@preact/signals";

type Language = "en" | "zh";

const STORAGE_KEY = "glossa.language";
const TAGS = { en: "en", zh: "zh-Hans" } as const;

/** The first of the BCP 47 `tags` that Glossa speaks. */
export function preferredLanguage(tags: readonly string[]): Language {
  const spoken = tags.map((tag) => tag.toLowerCase().split("-")[0]);
  return spoken.find((code) => code === "en" || code === "zh") ?? "en";
}

/** A component that reads this, or any catalog, renders again when it changes. */
export const language = signal<Language>("en");

export function languageTag(): string {
  return TAGS[language.value];
}

/** The language as the server writes it. */
export function serverLanguage(): "en" | "zh-hans" {
  return language.value === "zh" ? "zh-hans" : "en";
}

function speak(chosen: Language): void {
  language.value = chosen;
  // Browsers choose between Chinese and Japanese glyphs by this attribute.
  document.documentElement.lang = languageTag();
  // The server goes by this cookie, which unlike a header also travels with a download.
  const secure = location.protocol === "https:" ? "; secure" : "";
  document.cookie = `django_language=${serverLanguage()}; path=/; samesite=lax${secure}`;
}

/** Speak the language last chosen on this device, in any tab, or else the browser's. */
export function restoreLanguage(): void {
  speak(preferredLanguage([localStorage.getItem(STORAGE_KEY) ?? "", ...navigator.languages]));
  addEventListener("storage", restoreLanguage);
}

export function chooseLanguage(chosen: Language): void {
  localStorage.setItem(STORAGE_KEY, chosen);
  speak(chosen);
}
