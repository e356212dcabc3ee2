import type { Point, Size } from "../../editor/answer";
import { clamp, distance } from "../../editor/geometry";

export const MOST_PICKS = 12;
const MOST_CORNERS = 24;

/** One point, or the corners of a region, in whole pixels of the photo. */
export type Pick = readonly Point[];

/** A stroke that stays within `reach` of its start is a point. One that starts and stays off the photo is nothing. */
export function pickOf(stroke: readonly Point[], reach: number, photo: Size): Pick | undefined {
  const placed = stroke.map(({ x, y }) => ({
    x: clamp(Math.floor(x), 0, photo.width - 1),
    y: clamp(Math.floor(y), 0, photo.height - 1),
  }));
  const [start] = placed;
  const onPhoto = ({ x, y }: Point) => x >= 0 && y >= 0 && x < photo.width && y < photo.height;
  if (!start || !stroke.some(onPhoto)) return undefined;
  if (placed.every((point) => distance(point, start) <= reach)) return [start];
  const corners = [...placed];
  while (corners.length > MOST_CORNERS) {
    const areas = corners.map((_, index) => cornerArea(corners, index));
    corners.splice(areas.indexOf(Math.min(...areas)), 1);
  }
  return corners;
}

/** Twice the area that an outline gains or loses without this corner. */
function cornerArea(corners: readonly Point[], index: number): number {
  const [a, b, c] = [corners.at(index - 1), corners[index], corners[(index + 1) % corners.length]];
  return a && b && c ? Math.abs((b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y)) : 0;
}

/** As the API takes it. */
export function pickText(pick: Pick): string {
  return pick.flatMap(({ x, y }) => [x, y]).join(",");
}
