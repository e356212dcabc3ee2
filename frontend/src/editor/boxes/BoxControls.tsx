import { t } from "../../i18n/editor";
import { useKeys } from "../../ui/keys";
import { ToolButton } from "../ToolButton";
import type { BoxDrawing } from "./drawing";

export function BoxControls({ drawing }: { drawing: BoxDrawing }) {
  // The key marked "delete" on a Mac.
  useKeys({ Backspace: () => drawing.deleteSelected() });
  return (
    <div class="tool-group">
      <ToolButton
        icon="none"
        label={t.noneHere}
        keys="X"
        pressed={drawing.state?.length === 0}
        onClick={() => drawing.noneHere()}
      />
      <ToolButton
        icon="nextBox"
        label={t.nextBox}
        keys="A"
        disabled={drawing.boxes.length === 0}
        onClick={() => drawing.selectNext()}
      />
      <ToolButton
        icon="clear"
        label={t.deleteBox}
        keys="Delete"
        disabled={drawing.selected === undefined}
        onClick={() => drawing.deleteSelected()}
      />
    </div>
  );
}
