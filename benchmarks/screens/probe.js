// Runs before the page's own scripts. Times are milliseconds since the navigation began.

const STILL_MS = 150;
const BLOCKED = "main > .empty > .spinner, .page > .empty > .spinner, .stage-surface[aria-busy=true]";
const BUSY = ".empty > .spinner, [aria-busy=true]";

let pending = 0;
const ownFetch = fetch;
window.fetch = (...request) => {
  pending += 1;
  return ownFetch(...request).finally(() => (pending -= 1));
};

/** `shown`: the screen's main part is there. `complete`: so is every other, and nothing is awaited. */
window.opened = new Promise((resolve) => {
  let shown, complete;
  function look() {
    const now = performance.now();
    const lacks = (selector) => document.querySelector("main h1") && !document.querySelector(selector);
    shown = lacks(BLOCKED) ? (shown ?? now) : undefined;
    complete = lacks(BUSY) && pending === 0 ? (complete ?? now) : undefined;
    if (now - (complete ?? now) > STILL_MS) resolve({ shown, complete, ...traffic() });
    else setTimeout(look, 4);
  }
  look();
});

function traffic() {
  const all = performance.getEntriesByType("resource");
  const requests = all.filter(({ name, initiatorType }) => initiatorType === "fetch" && !name.includes("/picture"));
  const [slowest] = requests.toSorted((one, other) => other.duration - one.duration);
  const code = all.filter(({ name }) => /\.(js|css)$/.test(name));
  return {
    requests: requests.length,
    slowest: new URL(slowest.name).pathname.replace(/^\/api\/(studies\/[^/]+\/)?/, ""),
    files: code.length,
    kilobytes: code.reduce((sum, { encodedBodySize }) => sum + encodedBodySize, 0) / 1000,
    fault: document.querySelector("main [role=alert]")?.textContent ?? "",
  };
}
