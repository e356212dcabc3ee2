import { catalog, counted, formatNumber } from ".";

export const t = catalog({
  en: {
    title: "Pretraining",
    about:
      "Learns from this study's photos without labels. Each later training tries the result against the public weights on validation patients, and starts from the better.",
    available: (n: number) => `${counted(n, "photo")} with consent to train, outside the test patients.`,
    caution: "If one of these patients withdraws, every model built on the result must be trained again.",
    start: "Pretrain",
    again: "Pretrain again",
    budget: "Pretraining budget",
    budgets: {
      quick: "Quick: a few minutes",
      standard: "Standard: about ten minutes",
      full: "Full: needs a graphics card",
    },
    numbered: (n: number) => `Pretraining ${n}`,
    learnedFrom: "Learned from",
    loss: "Loss, first and last",
    models: "Models built on it",
    lapsed: "One of its patients no longer consents to training, so it is not used. Pretrain again.",
    finished: "Pretraining is done. The next training of each question will try it.",
    choice: "Choice of weights",
  },
  zh: {
    title: "预训练",
    about:
      "无需标注，直接从本研究的照片中学习。此后每次训练都会在验证集患者上将其与公开权重比较，并从较好的一方开始。",
    available: (n) => `已同意用于训练且不属于测试集患者的照片共 ${formatNumber(n)} 张。`,
    caution: "其中任何一位患者撤回同意后，以它为起点的模型都须重新训练。",
    start: "开始预训练",
    again: "重新预训练",
    budget: "预训练规模",
    budgets: { quick: "快速：几分钟", standard: "标准：约十分钟", full: "完整：需要显卡" },
    numbered: (n) => `预训练 ${n}`,
    learnedFrom: "学习数据",
    loss: "起止损失",
    models: "以它为起点的模型",
    lapsed: "其中有患者已不再同意用于训练，因此不再使用。请重新预训练。",
    finished: "预训练已完成。各问题下次训练时会试用它。",
    choice: "权重的选择",
  },
});
