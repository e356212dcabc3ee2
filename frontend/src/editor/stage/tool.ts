import type { Point } from "../answer";

/** Where a mouse, pen, finger or the keyboard's crosshair is, in photo pixels. */
export interface Contact extends Point {
  /** Screen pixels per photo pixel. */
  scale: number;
  /** How far off a target it may land and still mean it, in photo pixels. */
  reach: number;
  /** The eraser end of a pen. */
  erasing: boolean;
}

export interface Drag {
  move(to: Point): void;
  finish(): void;
  /** Leave no trace. */
  cancel(): void;
}

/** What a press on the photo does. Without a tool, it pans. */
export interface Tool {
  press(at: Contact): Drag;
  /** The CSS cursor. */
  cursorAt(at: Contact): string;
  /** It works by taps, so the space bar presses and lets go at once. */
  taps?: boolean;
}
