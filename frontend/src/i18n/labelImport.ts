import { catalog } from "./catalog";

const TOOLS = {
  "label-studio": "Label Studio (JSON)",
  cvat: "CVAT (XML)",
  labelme: "labelme",
  coco: "COCO",
  yolo: "YOLO",
  voc: "Pascal VOC",
  "bbox-label-tool": "BBox-Label-Tool",
};

export const t = catalog({
  en: {
    drop: "Drop label files, a folder or a zip here",
    dropHint:
      "Masks, tables, Label Studio, CVAT, labelme, COCO, YOLO, VOC or BBox-Label-Tool. Their photos must be in the study already.",
    standing: "What the labels are",
    standings: { final: "Final labels", readings: "Readings", proposals: "Proposals" },
    standingHints: {
      final: "Already settled. Nobody is asked to read these again.",
      readings: "People's own answers. They vote by the question's rule.",
      proposals: "A model's guesses, for readers to correct.",
    },
    noStanding: "Say what the labels are.",
    reader: "Reader",
    readerHint: "Leave it empty if the files name their readers, as Label Studio's do.",
    question: "Question",
    questionHint: "Needed when no label, folder or column is named after the question.",
    byName: "As the files say",
    reading: "How to read the files",
    format: "Format",
    recognize: "Recognize it",
    formats: { ...TOOLS, masks: "Masks as pictures", table: "CSV or Excel", json: "Glossa JSON" },
    renames: "Other names",
    renamesHint:
      "One a line: the files' word, “=”, and the study's, such as crack=fissures or label-studio-2=Dr Li. With nothing after “=”, that label is left out.",
    unpackable: "A file could not be read. Choose the folder again.",
    shapes: "How to lay out your own",
    masksAre:
      "A picture NAME.png for each photo, of the photo's size, with the region in one color on black.",
    choicesAre:
      "A table with a “photo” column and a column for each question, holding an option's key or name.",
    boxesAre: "A table “photo, x, y, width, height”, in pixels from the top left, with a row for each box.",
    send: "Import the labels",
    toPhotos: "See the photos",
  },
  zh: {
    drop: "将标签文件、文件夹或 zip 压缩包拖到这里",
    dropHint:
      "支持掩膜、表格、Label Studio、CVAT、labelme、COCO、YOLO、VOC 和 BBox-Label-Tool。对应的照片须已在研究中。",
    standing: "标签的性质",
    standings: { final: "最终标签", readings: "判读", proposals: "模型建议" },
    standingHints: {
      final: "已经确定，不再请人判读。",
      readings: "判读者本人的答案，按问题的规则计票。",
      proposals: "模型的推测，供判读者修正。",
    },
    noStanding: "请选择标签的性质。",
    reader: "判读者",
    readerHint: "若文件中已注明判读者（如 Label Studio 的导出），请留空。",
    question: "问题",
    questionHint: "标签、文件夹和列都未以问题命名时需要选择。",
    byName: "以文件为准",
    reading: "文件的读取方式",
    format: "格式",
    recognize: "自动识别",
    formats: { ...TOOLS, masks: "掩膜图片", table: "CSV 或 Excel", json: "Glossa JSON" },
    renames: "名称对照",
    renamesHint:
      "每行一条：文件中的名称、“=”、本研究中的名称，例如 crack=fissures 或 label-studio-2=李医生。“=”后留空则忽略该标签。",
    unpackable: "有文件无法读取，请重新选择文件夹。",
    shapes: "自行整理时的格式",
    masksAre: "每张照片对应一张同样大小的图片“名称.png”，区域为黑底上的单一颜色。",
    choicesAre: "表格含“photo”列，每个问题各占一列，填写选项的键或名称。",
    boxesAre: "表格含“photo, x, y, width, height”各列，以像素计，从左上角算起，每个框一行。",
    send: "导入标签",
    toPhotos: "查看照片",
  },
});
