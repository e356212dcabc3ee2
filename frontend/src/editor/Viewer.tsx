import { type Signal, useSignal } from "@preact/signals";
import { useId, useMemo, useState } from "preact/hooks";

import { t } from "../i18n/editor";
import type { Answer, Mask, Picture, Size } from "./answer";
import { pathOf } from "./mask/border";
import { apply, decode, disagreement, emptyRegion, type Region } from "./mask/region";
import { union } from "./mask/row";
import { rectangle } from "./mask/shapes";
import { Stage } from "./stage/Stage";
import { FIT, type View } from "./stage/view";

export interface Layer {
  label: string;
  answer: Answer;
  /** Which color and dash to draw it in. The default is the layer's place in the list. */
  style?: number;
}

interface Props {
  picture: Picture;
  layers: readonly Layer[];
  /** Hatch the region where the shown answers differ. */
  difference?: boolean;
  view?: Signal<View>;
}

/** No reds, which would vanish on a tongue, and a dash for each so that color is not the only signal. */
const STYLES = [
  { color: "#00e5ff", dash: [] },
  { color: "#ffe600", dash: [9, 5] },
  { color: "#ffffff", dash: [2, 4] },
  { color: "#5cff7a", dash: [12, 4, 2, 4] },
  { color: "#7d9bff", dash: [18, 6] },
  { color: "#ffa52e", dash: [5, 3, 5, 9] },
];

/** A zoom and position for several viewers to move together. */
export function useSharedView(): Signal<View> {
  return useSignal(FIT);
}

/** A photo under any number of masks and boxes, which cannot be edited. It fills its parent. */
export function Viewer({ picture, layers, difference, view }: Props) {
  const ownView = useSharedView();
  const hatch = useId();
  const [hidden, setHidden] = useState<readonly string[]>([]);

  const drawn = layers
    .map(({ label, answer, style }, index) => ({
      id: `${index} ${label}`,
      label,
      answer,
      style: style ?? index,
    }))
    .filter(({ answer }) => "mask" in answer || "boxes" in answer);
  const shown = drawn.filter(({ id }) => !hidden.includes(id));
  const answers = shown.map(({ answer }) => answer);
  const compared = difference === true && answers.length > 1;
  const hatched = compared && !hidden.includes(hatch);

  function toggle(id: string): void {
    setHidden(hidden.includes(id) ? hidden.filter((other) => other !== id) : [...hidden, id]);
  }

  return (
    <div class="viewer">
      <Stage picture={picture} view={view ?? ownView}>
        {({ camera: { scale, left, top } }) => (
          <svg class="stage-layer">
            <g transform={`translate(${left} ${top}) scale(${scale})`}>
              <Hatch id={hatch} scale={scale} />
              {hatched && <Difference answers={answers} photo={picture} fill={`url(#${hatch})`} />}
              {shown.map(({ id, answer, style }) => (
                <Line key={id} path={pathOfAnswer(answer)} style={style} scale={scale} />
              ))}
            </g>
          </svg>
        )}
      </Stage>
      {drawn.length > 0 && (
        <div class="viewer-legend" role="group" aria-label={t.layers}>
          {drawn.map(({ id, label, style }) => (
            <button key={id} type="button" aria-pressed={!hidden.includes(id)} onClick={() => toggle(id)}>
              <Swatch style={style} />
              <span>{label}</span>
            </button>
          ))}
          {compared && (
            <button type="button" aria-pressed={hatched} onClick={() => toggle(hatch)}>
              <svg class="swatch" aria-hidden="true">
                <Hatch id={`${hatch}-swatch`} scale={1} />
                <rect width="100%" height="100%" fill={`url(#${hatch}-swatch)`} />
              </svg>
              <span>{t.difference}</span>
            </button>
          )}
        </div>
      )}
    </div>
  );
}

/** A sample of a layer's line, to put beside its name. */
export function Swatch({ style }: { style: number }) {
  return (
    <svg class="swatch" aria-hidden="true">
      <Line path="M3 7H29" style={style} scale={1} />
    </svg>
  );
}

function Line({ path, style, scale }: { path: string; style: number; scale: number }) {
  const { color, dash = [] } = STYLES[style % STYLES.length] ?? {};
  const line = { d: path, fill: "none", "stroke-dasharray": dash.map((length) => length / scale).join(" ") };
  return (
    <g stroke-linejoin="round">
      <path {...line} stroke="#000" stroke-opacity={0.45} stroke-width={3.5 / scale} />
      <path {...line} stroke={color} stroke-width={2 / scale} />
    </g>
  );
}

function Hatch({ id, scale }: { id: string; scale: number }) {
  return (
    <pattern
      id={id}
      width={6}
      height={6}
      patternUnits="userSpaceOnUse"
      patternTransform={`scale(${1 / scale}) rotate(45)`}
    >
      <rect width={6} height={6} fill="#000" fill-opacity={0.3} />
      <rect width={2} height={6} fill="#fff" fill-opacity={0.8} />
    </pattern>
  );
}

function Difference({ answers, photo, fill }: { answers: Answer[]; photo: Size; fill: string }) {
  const path = useMemo(() => {
    const [first, ...others] = answers.map((answer) => covered(answer, photo));
    return first && pathOf(disagreement(first, ...others));
  }, [answers, photo]);
  return <path d={path} fill={fill} />;
}

function covered(answer: Answer, photo: Size): Region {
  if ("mask" in answer) return decode(answer.mask);
  const boxes = "boxes" in answer ? answer.boxes : [];
  return boxes.reduce((region, box) => apply(region, rectangle(box), union), emptyRegion(photo));
}

const traced = new WeakMap<Mask, string>();

/** A mask or boxes as SVG path data, in photo pixels. */
export function pathOfAnswer(answer: Answer): string {
  if ("boxes" in answer) {
    return answer.boxes.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}Z`).join("");
  }
  if (!("mask" in answer)) return "";
  const path = traced.get(answer.mask) ?? pathOf(decode(answer.mask));
  traced.set(answer.mask, path);
  return path;
}
