import { catalog } from "./catalog";

export const t = catalog({
  en: {
    howTo: "Drag a box to start. Click beside the mask to add, or on it to take away.",
    preparing: "Preparing this photo. You can drag your box now, or use another tool.",
    unavailable: (why: string) => `${why} The other tools still work.`,
  },
  zh: {
    howTo: "拖出一个框即可生成掩膜。点掩膜外可添加，点掩膜内可去除。",
    preparing: "正在准备这张照片。可以先拖出框，或改用其他工具。",
    unavailable: (why) => `${why}其他工具仍可使用。`,
  },
});
