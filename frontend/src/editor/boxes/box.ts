import type { Box, Point, Size } from "../answer";
import { clamp } from "../geometry";

/** The sides that a drag moves: -1 is left or top, 1 is right or bottom. Neither means the whole box. */
export interface Grip {
  x: -1 | 0 | 1;
  y: -1 | 0 | 1;
}

/** The box between two opposite corners, in whole pixels and within the photo. */
export function between(a: Point, b: Point, photo: Size): Box {
  const extent = (from: number, to: number, length: number) => {
    const start = clamp(Math.round(Math.min(from, to)), 0, length);
    return [start, clamp(Math.round(Math.max(from, to)), 0, length) - start] as const;
  };
  const [x, width] = extent(a.x, b.x, photo.width);
  const [y, height] = extent(a.y, b.y, photo.height);
  return { x, y, width, height };
}

export function gripAt(box: Box, at: Point, reach: number): Grip | undefined {
  const side = (offset: number, length: number): Grip["x"] | undefined => {
    // The middle of a small box stays free for moving it.
    const inward = Math.min(reach, length / 4);
    if (offset < -reach || offset > length + reach) return undefined;
    return offset <= inward ? -1 : offset >= length - inward ? 1 : 0;
  };
  const [x, y] = [side(at.x - box.x, box.width), side(at.y - box.y, box.height)];
  return x === undefined || y === undefined ? undefined : { x, y };
}

export function isWhole(grip: Grip): boolean {
  return grip.x === 0 && grip.y === 0;
}

export function dragged(box: Box, grip: Grip, by: Point, photo: Size): Box {
  if (isWhole(grip)) {
    const [width, height] = [Math.max(Math.round(box.width), 1), Math.max(Math.round(box.height), 1)];
    const x = clamp(Math.round(box.x + by.x), 0, photo.width - width);
    const y = clamp(Math.round(box.y + by.y), 0, photo.height - height);
    return { x, y, width, height };
  }
  const corner = (side: -1 | 1) => ({
    x: box.x + (side > 0 ? box.width : 0) + (grip.x === side ? by.x : 0),
    y: box.y + (side > 0 ? box.height : 0) + (grip.y === side ? by.y : 0),
  });
  return between(corner(-1), corner(1), photo);
}
