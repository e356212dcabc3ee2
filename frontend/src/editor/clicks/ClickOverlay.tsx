import type { Box, Point } from "../answer";
import type { Frame } from "../stage/Stage";
import { boxInViewport, type Camera, toViewport } from "../stage/view";
import type { Clicker } from "./clicker";

interface Props {
  clicker: Clicker;
  frame: Frame;
}

/** The clicks behind the mask, and what still waits for its answer. */
export function ClickOverlay({ clicker, frame }: Props) {
  const dragged = clicker.dragged.value;
  const steps = [...clicker.prompt.clicks, ...clicker.waiting.value, ...(dragged ? [dragged] : [])];
  return (
    <svg class="stage-layer">
      {steps.map((step, index) =>
        "inside" in step ? (
          <Sign key={index} at={toViewport(frame.camera, step)} plus={step.inside} />
        ) : (
          <DashedBox key={index} box={step} camera={frame.camera} />
        ),
      )}
      {!dragged && <NextSign clicker={clicker} frame={frame} />}
    </svg>
  );
}

/** Beside the pointer: whether a click there would add or take away. */
function NextSign({ clicker, frame }: Props) {
  const at = frame.hover.value;
  if (!at || typeof clicker.status.value === "object") return null;
  const { x, y } = toViewport(frame.camera, at);
  return <Sign at={{ x: x + 16, y: y - 16 }} plus={clicker.adds(at)} />;
}

function Sign({ at, plus }: { at: Point; plus: boolean }) {
  return (
    <g transform={`translate(${at.x} ${at.y})`}>
      <circle class="mark-handle" r={6.5} />
      <path class="mark-handle" stroke-width={1.5} d={plus ? "M-3.5 0h7M0-3.5v7" : "M-3.5 0h7"} />
    </g>
  );
}

function DashedBox({ box, camera }: { box: Box; camera: Camera }) {
  const rect = boxInViewport(camera, box);
  return (
    <>
      <rect class="mark-halo" {...rect} />
      <rect class="mark-line cutting" {...rect} />
    </>
  );
}
