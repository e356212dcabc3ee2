import { preference } from "../../ui/preference";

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

export const toolName = preference<MaskToolName>("mask.tool", "brush");
export const brushSize = preference("mask.brush", 32);
export const opacity = preference("mask.opacity", 0.2);
