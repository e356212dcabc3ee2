import { useLayoutEffect, useRef } from "preact/hooks";

import type { Frame } from "../stage/Stage";
import { magnified, toViewport } from "../stage/view";
import type { MaskDrawing } from "./drawing";
import { paint } from "./paint";
import type { Region } from "./region";
import { brushSize, opacity, toolFor } from "./settings";

interface Props {
  drawing: MaskDrawing;
  frame: Frame;
}

export function MaskOverlay(props: Props) {
  return (
    <>
      <MaskCanvas {...props} />
      <OpenOutline {...props} />
      <BrushRing {...props} />
    </>
  );
}

function MaskCanvas({ drawing, frame }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const shown = useRef<{ region: Region; look: string }>();
  const { region } = drawing;
  const look = {
    camera: magnified(frame.camera, frame.ratio),
    opacity: opacity.value,
    borderWidth: Math.max(Math.round(1.5 * frame.ratio), 1),
  };
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    const next = { region, look: JSON.stringify([look, frame.pixels, region.rows.length]) };
    if (context)
      paint(context, region, look, shown.current?.look === next.look ? shown.current.region : undefined);
    shown.current = next;
  });
  return <canvas ref={canvas} class="stage-layer" {...frame.pixels} />;
}

function OpenOutline({ drawing, frame }: Props) {
  const corners = drawing.corners.value.map((corner) => toViewport(frame.camera, corner));
  if (corners.length === 0) return null;
  const polygon = toolFor(drawing) === "polygon";
  const hover = polygon ? frame.hover.value : undefined;
  const points = [...corners, ...(hover ? [toViewport(frame.camera, hover)] : [])]
    .map(({ x, y }) => `${x},${y}`)
    .join(" ");
  return (
    <svg class="stage-layer">
      <polyline class="mark-halo" points={points} />
      <polyline class={drawing.cutting.value ? "mark-line cutting" : "mark-line"} points={points} />
      {corners.slice(0, polygon ? undefined : 1).map(({ x, y }, index) => (
        <circle key={index} class="mark-handle" cx={x} cy={y} r={index === 0 ? 6 : 3} />
      ))}
    </svg>
  );
}

function BrushRing({ drawing, frame }: Props) {
  const [at, tool] = [frame.hover.value, toolFor(drawing)];
  if (!at || (tool !== "brush" && tool !== "eraser")) return null;
  const { x, y } = toViewport(frame.camera, at);
  const size = brushSize.value;
  return (
    <div
      class={`brush-ring ${tool}`}
      style={{ width: size, height: size, translate: `${x - size / 2}px ${y - size / 2}px` }}
    />
  );
}
