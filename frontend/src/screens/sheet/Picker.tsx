import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";

import { type Picture, useSharedView } from "../../editor";
import type { Point } from "../../editor/answer";
import { Stage } from "../../editor/stage/Stage";
import type { Tool } from "../../editor/stage/tool";
import { MOST_PICKS, type Pick, pickOf } from "./picks";

interface Props {
  picture: Picture;
  picks: readonly Pick[];
  onChange: (picks: readonly Pick[]) => void;
}

/** The photo, on which a click picks a point and a stroke picks what it goes around. */
export function Picker({ picture, picks, onChange }: Props) {
  const view = useSharedView();
  const stroke = useSignal<readonly Point[]>([]);
  const { width, height } = picture;
  const tool = useMemo<Tool>(
    () => ({
      cursorAt: () => "crosshair",
      press(at) {
        stroke.value = [at];
        const cancel = () => void (stroke.value = []);
        return {
          move: (to) => void (stroke.value = [...stroke.value, to]),
          finish() {
            const pick = pickOf(stroke.value, at.reach, { width, height });
            cancel();
            if (pick) onChange([...picks, pick]);
          },
          cancel,
        };
      },
    }),
    [stroke, picks, onChange, width, height],
  );
  const drawn = [...picks, stroke.value];
  return (
    <Stage picture={picture} view={view} tool={picks.length < MOST_PICKS ? tool : undefined}>
      {({ camera: { scale, left, top } }) => (
        <svg class="stage-layer analysis-picks" aria-hidden="true">
          {drawn.map((pick, index) => (
            <Mark
              key={index}
              number={index + 1}
              corners={pick.map(({ x, y }) => ({ x: left + x * scale, y: top + y * scale }))}
            />
          ))}
        </svg>
      )}
    </Stage>
  );
}

/** `corners` are on the screen. */
function Mark({ number, corners }: { number: number; corners: Pick }) {
  const [rightmost] = [...corners].sort((a, b) => b.x - a.x);
  if (!rightmost) return null;
  const [first = rightmost, second] = corners;
  const outline =
    second && corners.length === 2
      ? [first, { x: second.x, y: first.y }, second, { x: first.x, y: second.y }]
      : corners;
  return (
    <g>
      {second ? (
        <polygon points={outline.map(({ x, y }) => `${x},${y}`).join(" ")} />
      ) : (
        <circle cx={first.x} cy={first.y} r={5} />
      )}
      <text x={rightmost.x + 9} y={rightmost.y + 5}>
        {number}
      </text>
    </g>
  );
}
