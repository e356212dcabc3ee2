import { catalog, counted } from "./catalog";

/** The re-read list. */
export const t = catalog({
  en: {
    about:
      "Final labels that a model strongly doubts. It learned from the other patients and never saw these, and it can be wrong. Test patients are never listed.",
    link: (n: number) => `${counted(n, "label")} to check`,
    final: (option: string) => `Final label: ${option}`,
    model: (option: string) => `The model says: ${option}`,
    drawing: "The model would draw something quite different.",
    open: "Open",
    keep: "Keep",
    sendBack: "Send back",
    on: (act: string, photo: string) => `${act}: ${photo}`,
    sendBackTitle: "Send back to the readers",
    comment: "Comment for the readers",
    commentHint: "A new round starts. Readers see your comment, so do not give the model’s answer away.",
    defaultComment: "Please look at this photo again.",
    none: "No label is in doubt",
    noneWhy:
      "Glossa checks a question by itself once 30 train and validation patients have a final label, and again as labels come in.",
  },
  zh: {
    about:
      "模型强烈质疑的最终标签。模型只学习过其他患者，从未见过这些照片，它也可能出错。测试集患者不会列入。",
    link: (n) => `${n} 个存疑标签`,
    final: (option) => `最终标签：${option}`,
    model: (option) => `模型认为：${option}`,
    drawing: "模型会画出很不一样的结果。",
    open: "打开",
    keep: "保留",
    sendBack: "退回",
    on: (act, photo) => `${act}：${photo}`,
    sendBackTitle: "退回给判读者",
    comment: "给判读者的意见",
    commentHint: "将开始新一轮判读。判读者会看到您的意见，请勿透露模型的答案。",
    defaultComment: "请再看一次这张照片。",
    none: "没有存疑的标签",
    noneWhy: "训练集和验证集中有 30 位患者得到最终标签后，Glossa 会自动检查该问题，并随标签增加再次检查。",
  },
});
