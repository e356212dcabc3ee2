import { languageTag } from "./language";

export function formatNumber(value: number, digits = 0): string {
  return value.toLocaleString(languageTag(), {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
}

export function formatPercent(share: number, digits = 0): string {
  return `${formatNumber(share * 100, digits)}%`;
}

/** An ISO moment, in the device's time zone. */
export function formatTime(moment: string): string {
  return new Date(moment).toLocaleString(languageTag(), { dateStyle: "medium", timeStyle: "short" });
}

/** An ISO day, such as 2026-04-03, which is the same day in every time zone. */
export function formatDay(day: string): string {
  return new Date(day).toLocaleDateString(languageTag(), { dateStyle: "medium", timeZone: "UTC" });
}

export function formatDuration(seconds: number): string {
  const [unit, size] = seconds < 120 ? ["second", 1] : seconds < 7200 ? ["minute", 60] : ["hour", 3600];
  const amount = seconds / size;
  return amount.toLocaleString(languageTag(), {
    style: "unit",
    unit,
    maximumFractionDigits: amount < 10 ? 1 : 0,
  });
}

/** "a, b, c". Whatever is past the first `most` becomes an ellipsis. */
export function formatList(items: readonly string[], most = Infinity): string {
  const shown = items.length > most ? [...items.slice(0, most), "…"] : items;
  return new Intl.ListFormat(languageTag(), { style: "narrow" }).format(shown);
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes < 1e6 ? ["kilobyte", 1e3] : bytes < 1e9 ? ["megabyte", 1e6] : ["gigabyte", 1e9];
  return (bytes / size).toLocaleString(languageTag(), { style: "unit", unit, maximumFractionDigits: 1 });
}
