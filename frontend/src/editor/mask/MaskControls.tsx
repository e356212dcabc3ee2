import type { Signal } from "@preact/signals";
import { useEffect } from "preact/hooks";

import { t } from "../../i18n/editor";
import { Icon } from "../../ui/Icon";
import { useKeys } from "../../ui/keys";
import { clamp } from "../geometry";
import { type IconName, ICONS } from "../icons";
import { ToolButton } from "../ToolButton";
import type { MaskDrawing } from "./drawing";
import {
  BRUSH_SIZES,
  brushSize,
  MASK_TOOLS,
  type MaskToolName,
  opacity,
  pickedTool,
  toolFor,
} from "./settings";

export function MaskControls({ drawing }: { drawing: MaskDrawing }) {
  const tools = Object.entries(MASK_TOOLS) as [MaskToolName, string][];
  const inHand = toolFor(drawing);
  const outlines = inHand === "outline" || inHand === "polygon";

  function pick(name: MaskToolName): void {
    drawing.close();
    pickedTool.value = name;
  }

  function resize(factor: number): void {
    brushSize.value = clamp(Math.round(brushSize.value * factor), BRUSH_SIZES.min, BRUSH_SIZES.max);
  }

  const open = () => drawing.corners.value.length > 0;
  useKeys(
    {
      "[": () => resize(1 / 1.3),
      "]": () => resize(1.3),
      Enter: () => open() && drawing.close(),
      Escape: () => open() && (drawing.corners.value = []),
      Backspace: () => open() && drawing.undo(),
    },
    { first: true, repeat: true },
  );

  // Reaching for Submit must not lose an open polygon.
  useEffect(() => {
    const closeOnLeaving = ({ target }: PointerEvent) => {
      if (target instanceof Element && !target.closest(".editor")) drawing.close();
    };
    window.addEventListener("pointerdown", closeOnLeaving);
    return () => window.removeEventListener("pointerdown", closeOnLeaving);
  }, [drawing]);

  return (
    <>
      <div class="tool-group">
        {tools.map(([name, key]) => (
          <ToolButton
            key={name}
            icon={name}
            label={t.tools[name]}
            keys={key}
            pressed={inHand === name}
            onClick={() => pick(name)}
          />
        ))}
      </div>
      <div class="tool-group tool-setting">
        {outlines ? (
          <ToolButton
            icon="cut"
            label={t.cut}
            keys="X"
            pressed={drawing.cutting.value}
            onClick={() => (drawing.cutting.value = !drawing.cutting.value)}
          />
        ) : (
          <Slider icon="size" label={t.brushSize} setting={brushSize} {...BRUSH_SIZES} step={1} />
        )}
      </div>
      <div class="tool-group">
        <ToolButton icon="fill" label={t.fillHoles} keys="F" onClick={() => drawing.fillHoles()} />
        <ToolButton
          icon="largest"
          label={t.keepLargest}
          keys="L"
          onClick={() => drawing.keepLargestPiece()}
        />
        <ToolButton icon="clear" label={t.clear} keys="Delete" onClick={() => drawing.clear()} />
      </div>
      <div class="tool-group tool-setting">
        <Slider icon="opacity" label={t.opacity} setting={opacity} min={0} max={0.8} step={0.05} />
      </div>
    </>
  );
}

interface SliderProps {
  icon: IconName;
  label: string;
  setting: Signal<number>;
  min: number;
  max: number;
  step: number;
}

function Slider({ icon, label, setting, ...range }: SliderProps) {
  return (
    <label class="tool-slider" title={label}>
      <Icon path={ICONS[icon]} />
      <input
        type="range"
        aria-label={label}
        {...range}
        value={setting.value}
        onInput={(event) => (setting.value = event.currentTarget.valueAsNumber)}
      />
      <span class="tool-caption">{label}</span>
    </label>
  );
}
