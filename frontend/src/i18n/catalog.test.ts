import { afterEach, expect, test } from "vitest";

import { catalog, localized } from "./catalog";
import { language, preferredLanguage } from "./language";

afterEach(() => {
  language.value = "en";
});

test("a catalog follows the language of the moment", () => {
  const t = catalog({ en: { left: (n: number) => `${n} left` }, zh: { left: (n) => `剩余 ${n}` } });
  expect(t.left(2)).toBe("2 left");
  language.value = "zh";
  expect(t.left(2)).toBe("剩余 2");
});

test("a missing translation is a type error", () => {
  // @ts-expect-error The type checker fails on this line if it ever accepts the catalog.
  const t = catalog({ en: { yes: "Yes", no: "No" }, zh: { yes: "是" } });
  expect(t.no).toBe("No");
});

test("a study's wording falls back to the other language, then to the key", () => {
  language.value = "zh";
  expect(localized({ key: "pale", en: "Pale", zh: "淡白" })).toBe("淡白");
  expect(localized({ key: "pale", en: "Pale", zh: "" })).toBe("Pale");
  expect(localized({ key: "pale" })).toBe("pale");
});

test("the browser's first language that Glossa speaks is chosen", () => {
  expect(preferredLanguage(["ja", "zh-TW", "en-US"])).toBe("zh");
  expect(preferredLanguage(["en-GB", "zh-CN"])).toBe("en");
  expect(preferredLanguage(["fr"])).toBe("en");
});
