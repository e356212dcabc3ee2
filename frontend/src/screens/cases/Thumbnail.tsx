import "./cases.css";

import type { Picture } from "../../editor";
import { useStudy } from "../../shell";

type Sketch = number[][][];

export function pictureUrl(study: string, photo: number, size: "thumbnail" | "screen" | "full"): string {
  return `/api/studies/${encodeURIComponent(study)}/photos/${photo}/picture?size=${size}`;
}

export function pictureOf(study: string, photo: number, size: { width: number; height: number }): Picture {
  return {
    url: pictureUrl(study, photo, "screen"),
    fullUrl: pictureUrl(study, photo, "full"),
    width: size.width,
    height: size.height,
  };
}

interface Props {
  photo: number;
  /** Outlines in pixels of a photo of this size. */
  over?: { width: number; height: number; solid: Sketch; dashed: Sketch };
}

/** Decoration: the link around it names the photo. */
export function Thumbnail({ photo, over }: Props) {
  const study = useStudy().key;
  return (
    <div class="case-thumbnail">
      <img src={pictureUrl(study, photo, "thumbnail")} alt="" loading="lazy" />
      {over && (
        <svg viewBox={`0 0 ${over.width} ${over.height}`} aria-hidden="true">
          <path class="solid" d={pathOf(over.solid)} />
          <path class="dashed" d={pathOf(over.dashed)} />
        </svg>
      )}
    </div>
  );
}

function pathOf(sketch: Sketch): string {
  return sketch.map((polygon) => `M${polygon.flat().join(" ")}Z`).join("");
}
