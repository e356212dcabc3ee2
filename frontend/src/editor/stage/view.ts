import type { Box, Point, Size } from "../answer";
import { clamp } from "../geometry";

/** What is looked at, whatever the viewport's size: a zoom (1 fits the photo) and the center, in shares of the photo. */
export interface View extends Point {
  zoom: number;
}

/** Photo pixel (x, y) lies at (left + x * scale, top + y * scale) in the viewport. */
export interface Camera {
  scale: number;
  left: number;
  top: number;
}

export interface Scene {
  photo: Size;
  viewport: Size;
}

export const FIT: View = { zoom: 1, x: 0.5, y: 0.5 };

/** Gray all around the fitted photo, so that a stroke can start off its edge. */
const MARGIN = 8;
const LARGEST_SCALE = 32;

function fittingScale({ photo, viewport }: Scene): number {
  const room = (length: number) => Math.max(length - 2 * MARGIN, 1);
  return Math.min(room(viewport.width) / photo.width, room(viewport.height) / photo.height);
}

export function cameraOf(view: View, scene: Scene): Camera {
  const scale = fittingScale(scene) * view.zoom;
  return {
    scale,
    left: scene.viewport.width / 2 - view.x * scene.photo.width * scale,
    top: scene.viewport.height / 2 - view.y * scene.photo.height * scale,
  };
}

export function toPhoto({ scale, left, top }: Camera, { x, y }: Point): Point {
  return { x: (x - left) / scale, y: (y - top) / scale };
}

export function toViewport({ scale, left, top }: Camera, { x, y }: Point): Point {
  return { x: left + x * scale, y: top + y * scale };
}

export function boxInViewport(camera: Camera, box: Box): Box {
  return { ...toViewport(camera, box), width: box.width * camera.scale, height: box.height * camera.scale };
}

export function magnified({ scale, left, top }: Camera, ratio: number): Camera {
  return { scale: scale * ratio, left: left * ratio, top: top * ratio };
}

/** Zoom by `factor`, and bring what is at one viewport point to another: a pan, a turn of the wheel or a pinch. */
export function moved(view: View, scene: Scene, from: Point, to: Point, factor = 1): View {
  const { photo, viewport } = scene;
  const held = toPhoto(cameraOf(view, scene), from);
  const zoom = clamp(view.zoom * factor, 1, Math.max(LARGEST_SCALE / fittingScale(scene), 1));
  const scale = fittingScale(scene) * zoom;
  // The center may stray further as the zoom grows, up to the photo's edge, so the photo cannot be lost.
  const stray = Math.min(zoom - 1, 1) / 2;
  const share = (position: number, length: number) => clamp(position / length, 0.5 - stray, 0.5 + stray);
  return {
    zoom,
    x: share(held.x - (to.x - viewport.width / 2) / scale, photo.width),
    y: share(held.y - (to.y - viewport.height / 2) / scale, photo.height),
  };
}
