import { catalog, counted } from "./catalog";

/** Cases, their answers and their record, wherever staff see them. */
export const t = catalog({
  en: {
    statuses: {
      pending: "Pending",
      disputed: "Disputed",
      in_review: "In review",
      final: "Final",
      not_assessable: "Not assessable",
      excluded: "Excluded",
      hidden: "Hidden",
    },
    question: "Question",
    everyQuestion: "All questions",
    photo: (id: number) => `Photo ${id}`,
    rule: (needed: number, seats: number) =>
      seats === 1 ? "Rule: one reading is enough" : `Rule: ${needed} of ${seats}`,
    mask: "Mask",
    emptyMask: "Nothing marked",
    boxes: (n: number) => (n === 0 ? "No box" : counted(n, "box", "boxes")),
    cannotAssess: (reason: string) => (reason ? `Cannot assess: ${reason}` : "Cannot assess"),

    record: "Record",
    emptyRecord: "Nobody has read this yet.",
    round: (n: number) => `Round ${n}`,
    seatKinds: { repeat: "Hidden repeat", reference: "Hidden reference" },
    corrected: "Corrected later",
    noVote: "No vote",
    imported: "Imported",
    sawProposal: "Saw a proposal",
    acceptedProposal: "Accepted the proposal",
    importedFinal: "Imported as final",
    rulings: {
      pick: "Picked a reading",
      edit: "Gave their own answer",
      approve: "Approved",
      send_back: "Sent back",
      exclude: "Excluded",
    },
    picked: (reader: string) => `Picked the reading by ${reader}`,

    whyHidden:
      "You are a reader of this question, so others’ readings and the final label stay hidden until you reveal them.",
    hiddenPhotos: (question: string, n: number) =>
      `${question}: ${counted(n, "photo")} hidden, because you are one of its readers.`,
    reveal: { case: "Reveal…", disputed: "Reveal disputes…", decided: "Reveal decided cases…" },
    revealTitle: (question: string) => `Reveal “${question}”?`,
    revealGain: {
      case: "You will see the readings and the final label of this question on this photo.",
      disputed:
        "You will see the cases that are now disputed, in review or left with no reader. Photos that still wait for your reading stay hidden, as do later disputes.",
      decided:
        "You will see every case that is no longer pending. Photos that still wait for your reading stay hidden.",
    },
    revealCost:
      "You stop being a reader of what you reveal: you are not asked about it again, and cannot correct your answer. This cannot be undone, and goes on record.",
    revealConfirm: "Reveal",
    revealed: (n: number) =>
      n === 0 ? "There is nothing to reveal at present." : `Revealed ${counted(n, "case")}.`,
  },
  zh: {
    statuses: {
      pending: "待判读",
      disputed: "有分歧",
      in_review: "待审核",
      final: "已确定",
      not_assessable: "无法判断",
      excluded: "已排除",
      hidden: "已隐藏",
    },
    question: "问题",
    everyQuestion: "全部问题",
    photo: (id) => `照片 ${id}`,
    rule: (needed, seats) => (seats === 1 ? "规则：一人判读即可" : `规则：${seats} 人中 ${needed} 人一致`),
    mask: "掩膜",
    emptyMask: "未标记任何区域",
    boxes: (n) => (n === 0 ? "没有框" : `${n} 个框`),
    cannotAssess: (reason) => (reason ? `无法判断：${reason}` : "无法判断"),

    record: "记录",
    emptyRecord: "尚无人判读。",
    round: (n) => `第 ${n} 轮`,
    seatKinds: { repeat: "隐蔽复测", reference: "隐蔽参照" },
    corrected: "后已更正",
    noVote: "不计票",
    imported: "导入",
    sawProposal: "看过模型建议",
    acceptedProposal: "采纳了模型建议",
    importedFinal: "作为最终标签导入",
    rulings: {
      pick: "选定了一份判读",
      edit: "给出了自己的答案",
      approve: "审核通过",
      send_back: "退回重读",
      exclude: "排除",
    },
    picked: (reader) => `选定了 ${reader} 的判读`,

    whyHidden: "您是这个问题的判读者，因此在您揭盲之前，他人的判读和最终标签均不显示。",
    hiddenPhotos: (question, n) => `${question}：您是它的判读者，因此有 ${n} 张照片未显示。`,
    reveal: { case: "揭盲…", disputed: "对分歧揭盲…", decided: "对已有结论者揭盲…" },
    revealTitle: (question) => `对“${question}”揭盲？`,
    revealGain: {
      case: "您将看到这张照片上该问题的各份判读和最终标签。",
      disputed:
        "您将看到目前有分歧、待审核或已无人可判读的条目。仍在等您判读的照片，以及此后产生的分歧，继续隐藏。",
      decided: "您将看到所有已不再待判读的条目。仍在等您判读的照片继续隐藏。",
    },
    revealCost: "揭盲之后，您不能再判读这些内容，也不能更正自己的判读。此操作无法撤销，并会记录在案。",
    revealConfirm: "揭盲",
    revealed: (n) => (n === 0 ? "目前没有可揭盲的条目。" : `已揭盲 ${n} 个条目。`),
  },
});
