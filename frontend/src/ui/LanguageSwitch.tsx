import { chooseLanguage, language } from "../i18n";
import { base } from "../i18n/base";
import { keepFocus } from "./keys";

export function LanguageSwitch() {
  const other = language.value === "en" ? "zh" : "en";
  return (
    <button
      type="button"
      class="button quiet"
      lang={other}
      onMouseDown={keepFocus}
      onClick={() => chooseLanguage(other)}
    >
      {base.otherLanguage}
    </button>
  );
}
