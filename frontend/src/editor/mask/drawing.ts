import { signal } from "@preact/signals";

import type { Answer, Point } from "../answer";
import { Drawing } from "../drawing";
import { distance } from "../geometry";
import type { Contact, Drag, Tool } from "../stage/tool";
import { fillHoles, keepLargestPiece } from "./pieces";
import { apply, decode, emptyRegion, encode, type Region } from "./region";
import { subtraction, union } from "./row";
import { polygon, stroke } from "./shapes";

/** No place is further than this from a pixel's center, so the finest brush still leaves a mark. */
const FINEST_RADIUS = Math.SQRT1_2 + 0.01;

export class MaskDrawing extends Drawing<Region> {
  /** The corners of the outline or polygon that is not closed yet. */
  readonly corners = signal<readonly Point[]>([]);
  /** Whether outlines and polygons take away from the mask. */
  readonly cutting = signal(false);
  private readonly empty = emptyRegion(this.photo);

  get region(): Region {
    return this.state ?? this.empty;
  }

  protected read(answer: Answer): Region | undefined {
    return "mask" in answer ? decode(answer.mask) : undefined;
  }

  protected write(region: Region): Answer {
    return { mask: encode(region) };
  }

  /** The diameter is in screen pixels, so zooming in gives a finer brush. */
  brush(diameter: { readonly value: number }, erases: boolean): Tool {
    const press = (start: Contact): Drag => {
      const radius = Math.max(diameter.value / 2 / start.scale, FINEST_RADIUS);
      const operation = erases || start.erasing ? subtraction : union;
      let last: Point = start;
      const move = (to: Point) => {
        this.preview.value = apply(this.region, stroke(last, to, radius), operation);
        last = to;
      };
      move(start);
      return { move, finish: () => this.commit(this.region), cancel: () => (this.preview.value = undefined) };
    };
    return { press, cursorAt: () => "crosshair" };
  }

  /** Drawn freehand, and filled on letting go. */
  outline(): Tool {
    const press = (start: Contact): Drag => {
      this.corners.value = [start];
      return {
        move: (to) => (this.corners.value = [...this.corners.value, to]),
        finish: () => this.close(),
        cancel: () => (this.corners.value = []),
      };
    };
    return { press, cursorAt: () => "crosshair" };
  }

  /** A corner per press. A press on the first corner closes it, and so does a second one on the last. */
  polygon(): Tool {
    const closes = (at: Contact) => {
      const corners = this.corners.value;
      const near = (corner: Point | undefined, reach: number) => corner && distance(corner, at) <= reach;
      return (
        corners.length >= 3 && (near(corners[0], at.reach) === true || near(corners.at(-1), at.reach / 4))
      );
    };
    const press = (start: Contact): Drag => {
      const before = this.corners.value;
      const cancel = () => (this.corners.value = before);
      if (closes(start)) return { move: () => undefined, finish: () => this.close(), cancel };
      const move = (to: Point) => (this.corners.value = [...before, to]);
      move(start);
      return { move, finish: () => undefined, cancel };
    };
    return { press, cursorAt: (at) => (closes(at) ? "pointer" : "crosshair"), taps: true };
  }

  close(): void {
    const corners = this.corners.value;
    if (corners.length === 0) return;
    this.corners.value = [];
    if (corners.length < 3) return;
    this.commit(apply(this.region, polygon(corners), this.cutting.value ? subtraction : union));
  }

  override get canUndo(): boolean {
    return this.corners.value.length > 0 || super.canUndo;
  }

  override undo(): void {
    if (this.corners.value.length > 0) this.corners.value = this.corners.value.slice(0, -1);
    else super.undo();
  }

  replace(region: Region): void {
    this.commit(region);
  }

  fillHoles(): void {
    if (this.state) this.commit(fillHoles(this.state));
  }

  keepLargestPiece(): void {
    if (this.state) this.commit(keepLargestPiece(this.state));
  }

  clear(): void {
    this.corners.value = [];
    this.commit(this.empty);
  }
}
