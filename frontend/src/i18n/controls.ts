import { catalog } from "./catalog";
import { formatNumber } from "./format";

export const t = catalog({
  en: {
    table: (name: string) => `Table: ${name}`,
    pages: "Pages",
    previous: "Previous",
    next: "Next",
    rows: (first: number, last: number, count: number) =>
      `${formatNumber(first)}–${formatNumber(last)} of ${formatNumber(count)}`,
    showMore: (count: number) => `Show more (${formatNumber(count)} left)`,
    remove: "Remove",
    leave: "Leave this page, and lose the changes that you have not saved?",
    copy: "Copy",
    copied: "Copied",
    copyByHand: "It is selected. Copy it with Ctrl+C.",
  },
  zh: {
    table: (name) => `表格：${name}`,
    pages: "分页",
    previous: "上一页",
    next: "下一页",
    rows: (first, last, count) =>
      `第 ${formatNumber(first)}–${formatNumber(last)} 条，共 ${formatNumber(count)} 条`,
    showMore: (count) => `显示更多（还有 ${formatNumber(count)} 条）`,
    remove: "移除",
    leave: "要离开此页面并放弃未保存的更改吗？",
    copy: "复制",
    copied: "已复制",
    copyByHand: "已选中，请按 Ctrl+C 复制。",
  },
});
