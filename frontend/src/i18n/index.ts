export { catalog, counted, localized } from "./catalog";
export { formatBytes, formatDay, formatDuration, formatNumber, formatPercent, formatTime } from "./format";
export { chooseLanguage, type Language, language, languageTag, restoreLanguage } from "./language";
