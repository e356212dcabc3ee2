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

let shown;
let onNewPhoto = () => {};
const { drawImage } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.drawImage = function (source, ...place) {
  drawImage.call(this, source, ...place);
  if (source !== shown) onNewPhoto();
  shown = source;
};

// From the click's own time stamp to the end of the first frame that holds another photo.
window.addEventListener(
  "click",
  ({ timeStamp }) => {
    window.nextPhotoPainted = new Promise((resolve) => (onNewPhoto = resolve))
      .then(nextFrame)
      .then(() => new Promise((resolve) => setTimeout(resolve)))
      .then(() => performance.now() - timeStamp);
  },
  true,
);
