// The API's JSON form of answers. Coordinates are pixels of the upright photo, from its top left corner.

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Point, Size {}

/** Run lengths, row by row. They alternate between outside and inside, and start outside. */
export interface Mask extends Size {
  runs: number[];
}

export type Answer = { choice: string } | { boxes: Box[] } | { mask: Mask } | { cannot_assess: string };

export type Kind = "choice" | "boxes" | "mask";

/** The size is the photo's own. What `url` serves may be smaller, and `fullUrl` then replaces it on zooming in. */
export interface Picture extends Size {
  url: string;
  fullUrl?: string | null;
}
