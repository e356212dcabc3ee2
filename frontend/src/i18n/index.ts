export { catalog, counted, instructionsOf, localized, nameAmong, nameIn } from "./catalog";
export {
  formatBytes,
  formatDay,
  formatDuration,
  formatList,
  formatNumber,
  formatPercent,
  formatTime,
} from "./format";
export { chooseLanguage, language, languageTag, restoreLanguage, serverLanguage } from "./language";
