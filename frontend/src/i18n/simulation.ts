import { catalog, counted } from "./catalog";

/** Simulations of the reading order. */
export const t = catalog({
  en: {
    question: "Question",
    link: "Simulate the reading order",
    about:
      "Glossa puts the photos that teach a model most at the front of the queue. Replay your own labels to see what that is worth against random order.",
    run: "Simulate",
    result: "Result",
    download: "Download the report",
    plot: "Scores on held-out patients against the number of labels. The table below sums it up.",
    order: "Order",
    strategies: {
      random: "Random order",
      diversity: "Diversity alone",
      uncertainty: "Uncertainty alone",
      glossa: "Glossa’s order",
    },
    scoreAt: (n: number) => `Score at ${counted(n, "label")}`,
    gain: "Average lead over random order",
    match: (n: number) => `Labels to reach random order at ${n}`,
    notReached: "Not reached",
    none: "No simulation yet",
    noneWhy: "It needs final labels on 25 patients or more, and takes a few minutes. It changes nothing.",
    noQuestions: "The study has no questions yet.",
  },
  zh: {
    question: "问题",
    link: "模拟判读顺序",
    about: "Glossa 把对模型最有用的照片排在队列前面。用您自己的标签重演一遍，看看这比随机顺序好多少。",
    run: "开始模拟",
    result: "结果",
    download: "下载报告",
    plot: "留出患者上的得分随标签数的变化。下表为其摘要。",
    order: "顺序",
    strategies: {
      random: "随机顺序",
      diversity: "仅按多样性",
      uncertainty: "仅按不确定性",
      glossa: "Glossa 的顺序",
    },
    scoreAt: (n) => `${n} 个标签时的得分`,
    gain: "平均领先随机顺序",
    match: (n) => `达到随机顺序 ${n} 个标签的水平所需标签数`,
    notReached: "未达到",
    none: "尚无模拟结果",
    noneWhy: "至少需要 25 位患者的最终标签，用时几分钟，不会改动任何内容。",
    noQuestions: "本研究还没有问题。",
  },
});
