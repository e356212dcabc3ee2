import { preference } from "../../ui/preference";
import type { MaskDrawing } from "./drawing";

export const MASK_TOOLS = {
  click: "W",
  outline: "O",
  polygon: "P",
  brush: "B",
  eraser: "E",
  pan: "M",
} as const;
export type MaskToolName = keyof typeof MASK_TOOLS;

/** Diameters in screen pixels. */
export const BRUSH_SIZES = { min: 2, max: 160 };

export const pickedTool = preference<MaskToolName | null>("mask.tool", null);
export const brushSize = preference("mask.brush", 32);
export const opacity = preference("mask.opacity", 0.2);

/** Until the person picks a tool: an outline is the quick way to begin a mask, and a brush to correct one. */
export function toolFor(drawing: MaskDrawing): MaskToolName {
  return pickedTool.value ?? (drawing.beganBlank.value ? "outline" : "brush");
}
