import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import { t } from "../i18n/editor";
import { keepFocus, useKeys } from "../ui/keys";
import type { Answer, Kind, Picture } from "./answer";
import { BoxControls } from "./boxes/BoxControls";
import { BoxOverlay } from "./boxes/BoxOverlay";
import { BoxDrawing } from "./boxes/drawing";
import { Clicker } from "./clicks/clicker";
import { ClickOverlay } from "./clicks/ClickOverlay";
import { ClickStatus } from "./clicks/ClickStatus";
import type { ClickService } from "./clicks/service";
import { MaskDrawing } from "./mask/drawing";
import { MaskControls } from "./mask/MaskControls";
import { MaskOverlay } from "./mask/MaskOverlay";
import { brushSize, type MaskToolName, toolFor } from "./mask/settings";
import { Stage } from "./stage/Stage";
import type { Tool } from "./stage/tool";
import { FIT } from "./stage/view";
import { ToolButton } from "./ToolButton";

interface Props {
  picture: Picture;
  /** A choice needs no tools, and shows the bare photo. */
  kind: Kind;
  /** Tells apart questions of one kind on one photo: each has its own undo history. */
  question?: string;
  /** Answers the click-to-mask tool on this photo. */
  clicks: ClickService;
  value: Answer | undefined;
  /** Called after each stroke. Undoing the first one gives no answer. */
  onChange: (answer: Answer | undefined) => void;
}

const DRAWINGS = { mask: MaskDrawing, boxes: BoxDrawing };

/** A photo, with the tools for drawing a mask or boxes on it. It fills its parent. */
export function Editor({ picture, kind, question = kind, clicks, value, onChange }: Props) {
  const announce = useRef(onChange);
  announce.current = onChange;
  const { view, bare, drawings } = useMemo(
    () => ({ view: signal(FIT), bare: signal(false), drawings: new Map<string, MaskDrawing | BoxDrawing>() }),
    // eslint-disable-next-line react-hooks/exhaustive-deps -- each photo starts afresh
    [picture.url],
  );
  if (kind !== "choice" && !drawings.has(question)) {
    const fresh = new DRAWINGS[kind](picture, (answer) => announce.current(answer));
    fresh.adopt(value);
    drawings.set(question, fresh);
  }
  const drawing = drawings.get(question);
  useLayoutEffect(() => drawing?.adopt(value), [drawing, value]);

  const name = drawing instanceof MaskDrawing ? toolFor(drawing) : undefined;
  const hidden = bare.value;
  const clicker = useMemo(
    () => (drawing instanceof MaskDrawing ? new Clicker(drawing, clicks) : undefined),
    // eslint-disable-next-line react-hooks/exhaustive-deps -- a drawing keeps its photo
    [drawing],
  );
  const clicking = name === "click" ? clicker : undefined;
  const tool = useMemo(
    () => clicking ?? (drawing instanceof MaskDrawing ? maskTool(drawing, name) : drawing),
    [clicking, drawing, name],
  );
  const hint = !value && (name === "outline" || name === "polygon") && t.toolHints[name];
  useKeys({ "Ctrl+Shift+z": () => drawing?.redo() });

  return (
    <div class="editor" role="presentation" onMouseDown={keepFocus}>
      {drawing && (
        <div class="editor-tools" role="group" aria-label={t.toolbar}>
          {drawing instanceof MaskDrawing ? (
            <MaskControls drawing={drawing} />
          ) : (
            <BoxControls drawing={drawing} />
          )}
          <div class="tool-group">
            <ToolButton
              icon="bare"
              label={t.bare}
              keys="H"
              pressed={hidden}
              onClick={() => (bare.value = !hidden)}
            />
            <UndoControls drawing={drawing} />
          </div>
        </div>
      )}
      {/* Nobody draws blind: on the bare photo, a drag pans. */}
      <Stage picture={picture} view={view} tool={hidden ? undefined : tool} pageKeys>
        {(frame) => {
          if (!drawing || hidden) return null;
          if (drawing instanceof BoxDrawing) return <BoxOverlay drawing={drawing} frame={frame} />;
          return (
            <>
              <MaskOverlay drawing={drawing} frame={frame} />
              {clicking && <ClickOverlay clicker={clicking} frame={frame} />}
            </>
          );
        }}
      </Stage>
      {clicking && <ClickStatus clicker={clicking} />}
      {hint && <p class="editor-status">{hint}</p>}
    </div>
  );
}

function UndoControls({ drawing }: { drawing: MaskDrawing | BoxDrawing }) {
  return (
    <>
      <ToolButton
        icon="undo"
        label={t.undo}
        keys="Ctrl+Z"
        disabled={!drawing.canUndo}
        onClick={() => drawing.undo()}
      />
      <ToolButton
        icon="redo"
        label={t.redo}
        keys="Ctrl+Y"
        disabled={!drawing.canRedo}
        onClick={() => drawing.redo()}
      />
    </>
  );
}

function maskTool(drawing: MaskDrawing, name: MaskToolName | undefined): Tool | undefined {
  switch (name) {
    case "brush":
    case "eraser":
      return drawing.brush(brushSize, name === "eraser");
    case "outline":
      return drawing.outline();
    case "polygon":
      return drawing.polygon();
    default:
      return undefined;
  }
}
