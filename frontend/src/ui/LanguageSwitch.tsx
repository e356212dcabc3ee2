import { chooseLanguage, language } from "../i18n";
import { base } from "../i18n/base";

export function LanguageSwitch() {
  const other = language.value === "en" ? "zh" : "en";
  return (
    <button type="button" class="button quiet" lang={other} onClick={() => chooseLanguage(other)}>
      {base.otherLanguage}
    </button>
  );
}
