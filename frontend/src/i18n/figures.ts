import { catalog } from "./catalog";

export const t = catalog({
  en: {
    interval: (low: string, high: string) => `${low} to ${high}`,
    intervalName: "95% interval",
    sample: (n: string) => `(n = ${n})`,
    none: "No value",
    legend: "Each figure comes with its 95% interval. n counts patients.",
    asTable: "Show as a table",
  },
  zh: {
    interval: (low, high) => `${low} 至 ${high}`,
    intervalName: "95% 置信区间",
    sample: (n) => `(n = ${n})`,
    none: "无数值",
    legend: "每个数值均附 95% 置信区间。n 为患者数。",
    asTable: "以表格显示",
  },
});
