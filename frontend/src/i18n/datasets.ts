import { catalog, counted } from "./catalog";

export const t = catalog({
  en: {
    leftOut: (reason: string, patients: number) => `${patients} · ${reason}`,
    withdrawn: (photos: number) => `${counted(photos, "photo")} withdrawn`,
  },
  zh: {
    leftOut: (reason, patients) => `${patients} 位 · ${reason}`,
    withdrawn: (photos) => `${photos} 张照片已撤回`,
  },
});
