import { useLayoutEffect, useMemo, useRef } from "preact/hooks";

import type { Picture } from "../answer";
import { download } from "./pictures";
import type { Frame } from "./Stage";
import { magnified } from "./view";

interface Props {
  picture: Picture;
  bitmap: ImageBitmap;
  frame: Frame;
  zoomed: boolean;
}

export function PhotoCanvas({ picture, bitmap, frame, zoomed }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { scale, left, top } = magnified(frame.camera, frame.ratio);
  const [width, height] = [picture.width * scale, picture.height * scale];

  const blurry = zoomed && bitmap.width < Math.min(picture.width, width);
  const fullUrl = blurry ? picture.fullUrl : undefined;
  const full = useMemo(() => (fullUrl ? download(fullUrl) : undefined), [fullUrl])?.value;
  const source = typeof full === "object" ? full : bitmap;

  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context) return;
    context.clearRect(0, 0, frame.pixels.width, frame.pixels.height);
    // The faster filter skips pixels when it shrinks by more than half, which gives papillae a false pattern.
    context.imageSmoothingQuality = source.width > 2 * width ? "medium" : "low";
    context.drawImage(source, left, top, width, height);
  }, [source, left, top, width, height, frame.pixels.width, frame.pixels.height]);

  return <canvas ref={canvas} class="stage-layer" {...frame.pixels} />;
}
