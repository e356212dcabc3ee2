import "./cases.css";

import { addressOf } from "../../api";
import type { Picture } from "../../editor";
import { useStudy } from "../../shell";

interface Size {
  width: number;
  height: number;
}

export function pictureUrl(study: string, photo: number, size: "thumbnail" | "screen" | "full"): string {
  return addressOf("/api/studies/{study}/photos/{photo}/picture", {
    path: { study, photo },
    query: { size },
  });
}

export function pictureOf(study: string, photo: number, { width, height }: Size): Picture {
  return {
    url: pictureUrl(study, photo, "screen"),
    fullUrl: pictureUrl(study, photo, "full"),
    width,
    height,
  };
}

/** Two SVG paths, in pixels of a photo of this size. */
export interface Outlines extends Size {
  solid: string;
  dashed?: string;
}

export function Thumbnail({ photo, over }: { photo: number; over?: Outlines }) {
  return <StillPicture url={pictureUrl(useStudy().key, photo, "thumbnail")} over={over} />;
}

/** Decoration: the caption beside it names the photo and its answers. */
export function StillPicture({ url, over }: { url: string; over?: Outlines }) {
  return (
    <div class="case-thumbnail">
      <img src={url} alt="" loading="lazy" />
      {over && (
        <svg viewBox={`0 0 ${over.width} ${over.height}`} aria-hidden="true">
          <path class="solid" d={over.solid} />
          <path class="dashed" d={over.dashed} />
        </svg>
      )}
    </div>
  );
}

/** Polygons as one SVG path. */
export function pathOf(sketch: readonly number[][][]): string {
  return sketch.map((polygon) => `M${polygon.flat().join(" ")}Z`).join("");
}
