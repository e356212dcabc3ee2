import { signal } from "@preact/signals";

import type { Point } from "../answer";
import { clamp, distance } from "../geometry";
import type { Contact, Drag, Tool } from "./tool";
import { cameraOf, moved, type Scene, toPhoto, toViewport, type View } from "./view";

/** A pointer event, with its place in viewport pixels. */
export interface Pointer extends Point {
  id: number;
  type: string;
  button: number;
}

export interface Setting {
  scene: Scene;
  view: { value: View };
  tool: Tool | undefined;
}

const MAIN_BUTTON = 0;
const PEN_ERASER = 5;
const KEYBOARD = -1;
const REACH = { precise: 8, finger: 20 };
/** Two fingers never land at once. What the first has drawn within this distance is the start of a pinch. */
const PINCH_START = 24;

/** Turns pointers and keys into a tool's drags and changes of view. */
export class Input {
  /** Where a press would land. A finger has no such place. */
  readonly hover = signal<(Contact & { keyboard: boolean }) | undefined>(undefined);
  private drawing?: { drag: Drag; by: Pointer; start: Point; travel: number };
  private readonly panning = new Map<number, Point>();
  private penSeen = false;

  constructor(private readonly setting: () => Setting) {}

  down(pointer: Pointer): void {
    const finger = pointer.type === "touch";
    if (this.drawing?.by.id === KEYBOARD) this.finish();
    if (pointer.type === "pen") {
      // The hand that holds the pen may have landed first.
      this.penSeen = true;
      this.panning.clear();
      this.cancel();
    }
    if (this.drawing) {
      const { by, travel } = this.drawing;
      if (!finger || by.type !== "touch") return;
      if (travel < PINCH_START) this.cancel();
      else this.finish();
      this.panning.set(by.id, by);
    }
    const draws = finger ? !this.penSeen : [MAIN_BUTTON, PEN_ERASER].includes(pointer.button);
    if (draws && this.panning.size === 0 && this.setting().tool) this.press(pointer);
    else this.panning.set(pointer.id, pointer);
  }

  move(pointer: Pointer): void {
    if (this.panning.has(pointer.id)) this.pan(pointer);
    if (this.drawing && this.drawing.by.id !== pointer.id) return;
    const contact = this.contact(pointer);
    if (pointer.type !== "touch") this.hover.value = { ...contact, keyboard: pointer.id === KEYBOARD };
    if (!this.drawing) return;
    this.drawing.by = pointer;
    this.drawing.travel = Math.max(this.drawing.travel, distance(this.drawing.start, pointer));
    this.drawing.drag.move(contact);
  }

  up(id: number): void {
    this.panning.delete(id);
    if (this.drawing?.by.id === id) this.finish();
  }

  /** An arrow key: move the crosshair by viewport pixels, with the view following it. Without a tool, pan. */
  nudge(by: Point): void {
    const { scene, view, tool } = this.setting();
    const from = tool ? this.crosshair() : this.center();
    const wanted = { x: from.x + by.x, y: from.y + by.y };
    const inView = {
      x: clamp(wanted.x, 0, scene.viewport.width),
      y: clamp(wanted.y, 0, scene.viewport.height),
    };
    view.value = moved(view.value, scene, wanted, tool ? inView : from);
    if (tool) this.move({ ...inView, id: KEYBOARD, type: "keyboard", button: MAIN_BUTTON });
  }

  /** The space bar: press at the crosshair, or let go. */
  toggle(): void {
    if (this.drawing) {
      this.finish();
      return;
    }
    this.nudge({ x: 0, y: 0 });
    this.press({ ...this.crosshair(), id: KEYBOARD, type: "keyboard", button: MAIN_BUTTON });
    if (this.setting().tool?.taps) this.finish();
  }

  zoom(factor: number, around = this.crosshair()): void {
    const { scene, view } = this.setting();
    view.value = moved(view.value, scene, around, around, factor);
  }

  get busy(): boolean {
    return this.drawing !== undefined;
  }

  finish(): void {
    const drag = this.drawing?.drag;
    this.drawing = undefined;
    drag?.finish();
  }

  cancel(): void {
    this.drawing?.drag.cancel();
    this.drawing = undefined;
  }

  private press(pointer: Pointer): void {
    const drag = this.setting().tool?.press(this.contact(pointer));
    if (drag) this.drawing = { drag, by: pointer, start: pointer, travel: 0 };
  }

  private pan(pointer: Pointer): void {
    const { scene, view } = this.setting();
    const before = grip([...this.panning.values()]);
    const after = grip([...this.panning.set(pointer.id, pointer).values()]);
    view.value = moved(view.value, scene, before, after, after.spread / before.spread);
  }

  private contact(pointer: Pointer): Contact {
    const { scene, view } = this.setting();
    const camera = cameraOf(view.value, scene);
    return {
      ...toPhoto(camera, pointer),
      scale: camera.scale,
      reach: (pointer.type === "touch" ? REACH.finger : REACH.precise) / camera.scale,
      erasing: pointer.button === PEN_ERASER,
    };
  }

  private center(): Point {
    const { viewport } = this.setting().scene;
    return { x: viewport.width / 2, y: viewport.height / 2 };
  }

  private crosshair(): Point {
    const { scene, view } = this.setting();
    return this.hover.value ? toViewport(cameraOf(view.value, scene), this.hover.value) : this.center();
  }
}

/** The middle of one or two fingers, and how far apart they are. */
function grip([a = { x: 0, y: 0 }, b = a]: Point[]): Point & { spread: number } {
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.max(distance(a, b), 1) };
}
