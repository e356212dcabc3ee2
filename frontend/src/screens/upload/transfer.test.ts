import { expect, test, vi } from "vitest";

import { ApiError } from "../../api";
import { fromInput, inBatches, type Picked } from "./files";
import { type Send, Transfer } from "./transfer";

function picked(path: string, size = 1): Picked {
  return { path, file: new File([new Uint8Array(size)], path) };
}

function photos(count: number): Picked[] {
  return Array.from({ length: count }, (_, number) => picked(`${number}.jpg`));
}

const paths = (files: Picked[]) => files.map(({ path }) => path);

const server: Send = (batch) =>
  Promise.resolve({
    ...{ added: 0, updated: 0, skipped: 0, refused: 0 },
    notes: ["The same note every time."],
    results: batch.map(({ path }) => ({
      file: path.endsWith(".zip") ? "member.jpg" : path,
      row: null,
      verdict: path.startsWith("bad") ? "refused" : "added",
      message: null,
      flags: [],
    })),
  });

test("paths start below a lone folder, and keep the names of several", () => {
  const chosen = (...names: string[]) =>
    paths(fromInput(names.map((name) => Object.assign(new File([], "x"), { webkitRelativePath: name }))));
  expect(chosen("day/P1/a.jpg", "day/b.jpg", "day/.DS_Store")).toEqual(["P1/a.jpg", "b.jpg"]);
  expect(chosen("P1/a.jpg", "P2/a.jpg")).toEqual(["P1/a.jpg", "P2/a.jpg"]);
});

test("batches hold every file once, out of order, and a zip alone", () => {
  const files = [...photos(100), picked("more.ZIP")];
  const batches = inBatches(files);
  expect(paths(batches.flat()).sort()).toEqual(paths(files).sort());
  expect(paths(batches.flat()).slice(0, 20)).not.toEqual(paths(files).slice(0, 20));
  expect(batches.map((batch) => batch.length).sort()).toEqual([1, 20, 20, 20, 20, 20]);
});

test("after a lost connection it goes on, and every file has one result", async () => {
  const send = vi
    .fn(server)
    .mockImplementationOnce(server)
    .mockRejectedValueOnce(new ApiError("Offline.", 0, "offline"));
  const transfer = new Transfer(photos(60), send);
  await transfer.run();
  expect([transfer.state.value, transfer.error.value?.code, transfer.unsent.length]).toEqual([
    "stopped",
    "offline",
    40,
  ]);
  await transfer.run();
  expect([transfer.state.value, transfer.error.value, transfer.progress.value]).toEqual([
    "done",
    undefined,
    1,
  ]);
  expect(transfer.results.value.map(({ file }) => file).sort()).toEqual(paths(photos(60)).sort());
  expect(transfer.notes.value).toEqual(["The same note every time."]);
});

test("stopping is no error, and loses no file", async () => {
  const transfer: Transfer = new Transfer(photos(30), () => {
    transfer.stop();
    return Promise.reject(new ApiError("Cut off.", 0, "offline"));
  });
  await transfer.run();
  expect([transfer.state.value, transfer.error.value, transfer.unsent.length]).toEqual([
    "stopped",
    undefined,
    30,
  ]);
});

test("refused files, a zip with a refused member and a vanished file can be tried again", async () => {
  const gone = picked("gone.jpg");
  gone.file.slice = () =>
    Object.assign(new Blob(), { arrayBuffer: () => Promise.reject(new Error("moved")) });
  const transfer = new Transfer([...photos(3), picked("bad.jpg"), picked("bad.zip"), gone], server);
  await transfer.run();
  expect(paths(transfer.refused).sort()).toEqual(["bad.jpg", "bad.zip", "gone.jpg"]);
  expect(transfer.results.value.filter(({ verdict }) => verdict === "added")).toHaveLength(3);
});

test("a file that the preview refused keeps that result, and is not sent", async () => {
  const send = vi.fn(server);
  const refusal = { file: "0.jpg", row: null, verdict: "refused" as const, message: "No row.", flags: [] };
  const transfer = new Transfer(photos(2), send, [refusal]);
  await transfer.run();
  expect(send.mock.calls.map(([batch]) => paths(batch))).toEqual([["1.jpg"]]);
  expect(transfer.results.value).toContain(refusal);
});
