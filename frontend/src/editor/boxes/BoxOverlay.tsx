import type { Frame } from "../stage/Stage";
import { boxInViewport } from "../stage/view";
import type { BoxDrawing } from "./drawing";

const HANDLES = [0, 0.5, 1]
  .flatMap((x) => [0, 0.5, 1].map((y) => ({ x, y })))
  .filter(({ x, y }) => x * y !== 0.25);

export function BoxOverlay({ drawing, frame: { camera } }: { drawing: BoxDrawing; frame: Frame }) {
  return (
    <svg class="stage-layer">
      {drawing.boxes.map((box, index) => {
        const rect = boxInViewport(camera, box);
        return (
          <g key={index}>
            <rect class="mark-halo" {...rect} />
            <rect class="mark-line" {...rect} />
            {index === drawing.selected &&
              HANDLES.map(({ x, y }, handle) => (
                <circle
                  key={handle}
                  class="mark-handle"
                  cx={rect.x + x * rect.width}
                  cy={rect.y + y * rect.height}
                  r={4.5}
                />
              ))}
          </g>
        );
      })}
    </svg>
  );
}
