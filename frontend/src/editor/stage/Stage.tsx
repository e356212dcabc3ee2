import type { Signal } from "@preact/signals";
import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { formatNumber } from "../../i18n";
import { t } from "../../i18n/editor";
import { Icon } from "../../ui/Icon";
import { isControl, type Keys, runKey, useKeys } from "../../ui/keys";
import { Problem, Spinner } from "../../ui/Status";
import type { Picture, Point, Size } from "../answer";
import { ICONS } from "../icons";
import { Input, type Pointer, type Setting } from "./input";
import { PhotoCanvas } from "./PhotoCanvas";
import { download, retryDownloads } from "./pictures";
import type { Tool } from "./tool";
import { type Camera, cameraOf, FIT, toViewport, type View } from "./view";

/** What an overlay needs in order to line up with the photo. */
export interface Frame {
  camera: Camera;
  /** The viewport in device pixels, which is the size of every canvas. */
  pixels: Size;
  ratio: number;
  hover: Input["hover"];
}

interface Props {
  picture: Picture;
  view: Signal<View>;
  tool?: Tool;
  /** Take keys from the whole page, and not only while focused. */
  pageKeys?: boolean;
  children: (frame: Frame) => ComponentChildren;
}

const ZOOM_STEP = Math.SQRT2;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] } as const;

/** A photo on neutral gray that zooms and pans, under any overlays. */
export function Stage({ picture, view, tool, pageKeys, children }: Props) {
  const surface = useRef<HTMLDivElement>(null);
  const viewport = useSize(surface);
  const bitmap = useMemo(() => download(picture.url), [picture.url]).value;
  const ready = typeof bitmap === "object" && viewport.width > 0;

  const scene = { photo: picture, viewport };
  const setting = useRef<Setting>({ scene, view, tool });
  setting.current = { scene, view, tool: ready ? tool : undefined };
  const input = useMemo(() => new Input(() => setting.current), []);
  useLayoutEffect(() => () => input.cancel(), [input, tool]);
  useEffect(() => {
    retryDownloads();
    window.addEventListener("online", retryDownloads);
    return () => window.removeEventListener("online", retryDownloads);
  }, []);

  useEffect(() => {
    // Otherwise Chromium takes a quick stroke for a fling, and swallows the next tap as the one that stops it.
    surface.current?.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  }, []);

  const keys: Keys = {
    "+": () => input.zoom(ZOOM_STEP),
    "=": () => input.zoom(ZOOM_STEP),
    "-": () => input.zoom(1 / ZOOM_STEP),
    "0": () => void (view.value = FIT),
    Escape: () => input.busy && input.cancel(),
    Enter: () => input.busy && input.finish(),
    " ": () => tool !== undefined && input.toggle(),
  };
  for (const [key, [x, y]] of Object.entries(ARROWS)) {
    keys[key] = (event) => {
      if (event.target instanceof HTMLInputElement) return false;
      if (isControl(event.target)) surface.current?.focus();
      const step = event.shiftKey ? 1 : tool ? 10 : 60;
      input.nudge({ x: x * step, y: y * step });
      return true;
    };
  }
  useKeys(pageKeys ? keys : {}, { first: true, repeat: true });

  function place(event: MouseEvent): Point {
    const bounds = surface.current?.getBoundingClientRect();
    return { x: event.clientX - (bounds?.left ?? 0), y: event.clientY - (bounds?.top ?? 0) };
  }

  function pointer(event: PointerEvent): Pointer {
    return { ...place(event), id: event.pointerId, type: event.pointerType, button: event.button };
  }

  const ratio = window.devicePixelRatio;
  const pixels = { width: Math.round(viewport.width * ratio), height: Math.round(viewport.height * ratio) };
  const frame = { camera: cameraOf(view.value, scene), pixels, ratio, hover: input.hover };
  const zoomed = view.value.zoom > 1;

  return (
    <div class="stage">
      {/* eslint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- ARIA has no role for a drawing surface but this */}
      <div
        ref={surface}
        class="stage-surface"
        role="application"
        aria-label={tool ? t.drawingSurface : t.photoSurface}
        aria-busy={!ready}
        tabindex={0}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          input.down(pointer(event));
        }}
        onPointerMove={(event) => {
          // Pens report more often than the screen refreshes. Pages served over plain HTTP get only the last report.
          const reports = (event as Partial<PointerEvent>).getCoalescedEvents?.() ?? [];
          for (const report of input.busy && reports.length > 0 ? reports : [event]) {
            input.move({ ...pointer(event), ...place(report) });
          }
        }}
        onPointerUp={(event) => input.up(event.pointerId)}
        onPointerCancel={(event) => input.up(event.pointerId)}
        onPointerLeave={() => (input.hover.value = undefined)}
        onContextMenu={(event) => event.preventDefault()}
        onKeyDown={(event) => runKey(keys, event, true)}
        onWheel={(event) => {
          event.preventDefault();
          // A pinch on a trackpad arrives as small turns of the wheel with Ctrl held.
          const turn = event.deltaY * (event.ctrlKey && Math.abs(event.deltaY) < 50 ? 6 : 1);
          input.zoom(2 ** (-turn / 400), place(event));
        }}
      >
        {ready && <PhotoCanvas picture={picture} bitmap={bitmap} frame={frame} zoomed={zoomed} />}
        {ready && children(frame)}
        <Cursor frame={frame} tool={tool} zoomed={zoomed} />
      </div>
      {typeof bitmap === "string" && (
        <div class="stage-status">
          {bitmap === "loading" ? (
            <Spinner />
          ) : (
            <Problem error={new Error(t.photoFailed)} onRetry={retryDownloads} />
          )}
        </div>
      )}
      <div class="stage-zoom">
        <button
          type="button"
          class="button quiet"
          title={t.zoomOut}
          onClick={() => input.zoom(1 / ZOOM_STEP)}
        >
          <Icon path={ICONS.zoomOut} />
        </button>
        <button type="button" class="button quiet" title={t.fit} onClick={() => (view.value = FIT)}>
          <span class="visually-hidden">{t.fit}</span>
          {formatNumber(view.value.zoom, 1)}×
        </button>
        <button type="button" class="button quiet" title={t.zoomIn} onClick={() => input.zoom(ZOOM_STEP)}>
          <Icon path={ICONS.zoomIn} />
        </button>
      </div>
    </div>
  );
}

/** Apart from the stage, so that a moving pointer renders nothing else. */
function Cursor({ frame, tool, zoomed }: { frame: Frame; tool: Tool | undefined; zoomed: boolean }) {
  const at = frame.hover.value;
  const cursor = tool ? (at ? tool.cursorAt(at) : "crosshair") : zoomed ? "grab" : "default";
  const crosshair = tool && at?.keyboard && toViewport(frame.camera, at);
  return (
    <div class="stage-cursor" style={{ cursor }}>
      {crosshair && (
        <div class="stage-crosshair" style={{ translate: `${crosshair.x}px ${crosshair.y}px` }} />
      )}
    </div>
  );
}

function useSize(element: RefObject<HTMLElement>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry) setSize({ width: entry.contentRect.width, height: entry.contentRect.height });
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return size;
}
