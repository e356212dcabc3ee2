import { catalog } from "./catalog";

export const t = catalog({
  en: {
    take: "Take a photo",
    title: "New photo",
    shot: "The photo that was just taken",
    check: "The tongue or lips should be sharp, evenly lit and large in the frame.",
    again: "Take it again",
    add: "Add it to this patient",
    added: "The photo is added.",
    flagged: "The photo is added, with a flag. Take another while the patient is here.",
    there: "The patient has this photo already.",
    another: "Take another",
    done: "Done",
  },
  zh: {
    take: "拍照",
    title: "新照片",
    shot: "刚拍摄的照片",
    check: "舌体或口唇应清晰、光线均匀，并占据画面的较大部分。",
    again: "重拍",
    add: "添加到该患者",
    added: "照片已添加。",
    flagged: "照片已添加，但被标记。请趁患者在场再拍一张。",
    there: "该患者已有这张照片。",
    another: "再拍一张",
    done: "完成",
  },
});
