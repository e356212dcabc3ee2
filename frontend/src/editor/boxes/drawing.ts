import { signal } from "@preact/signals";

import type { Answer, Box, Point } from "../answer";
import { Drawing } from "../drawing";
import { distance } from "../geometry";
import type { Contact, Drag, Tool } from "../stage/tool";
import { between, dragged, type Grip, gripAt, isWhole } from "./box";

export class BoxDrawing extends Drawing<Box[]> implements Tool {
  private readonly chosen = signal<number | undefined>(0);

  get boxes(): Box[] {
    return this.state ?? [];
  }

  get selected(): number | undefined {
    const index = this.chosen.value;
    return index !== undefined && index < this.boxes.length ? index : undefined;
  }

  protected read(answer: Answer): Box[] | undefined {
    return "boxes" in answer ? answer.boxes : undefined;
  }

  protected write(boxes: Box[]): Answer {
    return { boxes };
  }

  /** A drag resizes any box by its border, moves the selected box by its inside, and otherwise draws. A tap selects. */
  press(start: Contact): Drag {
    const before = this.boxes;
    const held = this.heldAt(start);
    const move = (to: Point) => {
      if (!this.preview.value && distance(start, to) < start.reach / 2) return;
      const by = { x: to.x - start.x, y: to.y - start.y };
      const box = held ? dragged(held.box, held.grip, by, this.photo) : between(start, to, this.photo);
      const index = held?.index ?? before.length;
      this.preview.value = [...before.slice(0, index), box, ...before.slice(index + 1)];
      this.chosen.value = index;
    };
    const cancel = () => (this.preview.value = undefined);
    const finish = () => {
      const after = this.preview.value;
      if (!after) this.chosen.value = this.under(start)[0]?.index;
      else if (after.every((box) => box.width > 0 && box.height > 0)) this.commit(after);
      else cancel();
    };
    return { move, finish, cancel };
  }

  cursorAt(at: Contact): string {
    const grip = this.heldAt(at)?.grip;
    if (!grip) return "crosshair";
    if (isWhole(grip)) return "move";
    return `${["n", "", "s"][grip.y + 1] ?? ""}${["w", "", "e"][grip.x + 1] ?? ""}-resize`;
  }

  selectNext(): void {
    if (this.boxes.length > 0) this.chosen.value = ((this.selected ?? -1) + 1) % this.boxes.length;
  }

  deleteSelected(): void {
    const index = this.selected;
    if (index === undefined) return;
    this.commit(this.boxes.filter((_, other) => other !== index));
    this.chosen.value = this.boxes.length > 0 ? Math.max(index - 1, 0) : undefined;
  }

  noneHere(): void {
    this.commit([]);
  }

  /** Smallest first, so that a box inside another can be reached. */
  private under(at: Contact): { box: Box; index: number; grip: Grip }[] {
    return this.boxes
      .flatMap((box, index) => {
        const grip = gripAt(box, at, at.reach);
        return grip ? [{ box, index, grip }] : [];
      })
      .sort((a, b) => a.box.width * a.box.height - b.box.width * b.box.height);
  }

  private heldAt(at: Contact) {
    const under = this.under(at);
    const selected = under.find(({ index }) => index === this.selected);
    if (selected && !isWhole(selected.grip)) return selected;
    return under.find(({ grip }) => !isWhole(grip)) ?? selected;
  }
}
