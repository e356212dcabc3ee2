// Runs in the page before the app does.

const nextFrame = () => new Promise(requestAnimationFrame);

/** Move the pressed mouse around a circle, and give the time from each frame to the next. */
window.circle = async ([x, y, radius, frames]) => {
  const surface = document.querySelector("[role=application]");
  const times = [await nextFrame()];
  for (let frame = 1; frame <= frames; frame++) {
    const angle = (2 * Math.PI * frame) / frames;
    const place = { clientX: x + radius * Math.cos(angle), clientY: y + radius * Math.sin(angle) };
    surface.dispatchEvent(new PointerEvent("pointermove", { ...place, pointerId: 1, pointerType: "mouse" }));
    times.push(await nextFrame());
  }
  return times.slice(1).map((time, index) => time - times[index]);
};

const PATIENCE_MS = 60_000;
let onPainted;

/** `photoPainted` gives the milliseconds from `since` to the end of the first frame that holds another photo. */
function awaitPhoto(since) {
  window.photoPainted = new Promise((resolve) => {
    onPainted = () => resolve(performance.now() - since);
    setTimeout(resolve, PATIENCE_MS);
  });
}
awaitPhoto(0);
window.addEventListener("click", ({ timeStamp }) => awaitPhoto(timeStamp), true);

let inFrame = false;
const { requestAnimationFrame: request } = window;
window.requestAnimationFrame = (callback) =>
  request((time) => {
    inFrame = true;
    try {
      callback(time);
    } finally {
      inFrame = false;
    }
  });

async function noteFrameEnd() {
  // What is drawn in a frame's callback is part of that frame.
  if (!inFrame) await nextFrame();
  await scheduler.postTask(() => {}, { priority: "user-blocking" });
  onPainted();
}

// A photo may reach the page by way of canvases that are not in it. Masks are pictures too, but never fetched.
const photoOn = new WeakMap();
const photoOf = (source) => {
  if (source instanceof ImageBitmap) return source;
  if (source instanceof HTMLImageElement) return source.src.startsWith("data:") ? undefined : source.src;
  return photoOn.get(source);
};

let shown;
const { drawImage } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.drawImage = function (source, ...place) {
  drawImage.call(this, source, ...place);
  const photo = photoOf(source);
  if (!photo) return;
  photoOn.set(this.canvas, photo);
  if (this.canvas.isConnected && photo !== shown) {
    shown = photo;
    noteFrameEnd();
  }
};
