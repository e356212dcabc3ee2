import "./editor.css";

export type { Answer, Picture } from "./answer";
export { clicksOnAssignment, clicksOnCase } from "./clicks/service";
export { Editor } from "./Editor";
export { download, retryDownloads } from "./stage/pictures";
export { type Layer, pathOfAnswer, Swatch, useSharedView, Viewer } from "./Viewer";
