import { catalog } from "./catalog";

/** Words that every area uses. */
export const base = catalog({
  en: {
    cancel: "Cancel",
    close: "Close",
    save: "Save",
    retry: "Try again",
    loading: "Loading…",
    cannotAssess: "Cannot assess",
    otherLanguage: "中文",
    offline: "The server cannot be reached. Check the connection and try again.",
    serverFault: (status: number) => `The server could not answer (error ${status}). Try again in a moment.`,
  },
  zh: {
    cancel: "取消",
    close: "关闭",
    save: "保存",
    retry: "重试",
    loading: "加载中…",
    cannotAssess: "无法判断",
    otherLanguage: "English",
    offline: "无法连接服务器。请检查网络后重试。",
    serverFault: (status) => `服务器未能响应（错误 ${status}）。请稍后重试。`,
  },
});
