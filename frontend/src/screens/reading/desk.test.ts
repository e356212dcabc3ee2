import fc from "fast-check";
import { expect, test, vi } from "vitest";

import { ApiError } from "../../api";
import { Desk } from "./desk";
import type { Act, Assignment, Server } from "./server";
import { Shelf } from "./shelf";

const COLOR = { key: "color", kind: "choice" } as const;

/** A server with one choice per photo, which stores revisions as the real one does. */
class Clinic {
  readonly stored = new Map<string, string[]>();
  line: "up" | "down" | "loses replies" = "up";
  /** Photos that went to other readers. A late answer to them is still kept. */
  readonly taken = new Set<string>();
  readonly requests: string[] = [];

  constructor(readonly photos: string[]) {}

  readonly server: Server = {
    questions: () => this.reply("questions", () => [COLOR]),
    workload: () => this.reply("workload", () => this.workload()),
    history: () => this.reply("history", () => ({ count: 0, next_page: null, results: [] })),
    unskip: () => this.reply("unskip", () => undefined),
    assignment: (id) => this.reply("assignment", () => this.assignment(id)),
    lease: (count) => this.reply("lease", () => this.queue(count)),
    send: (id, act, count) => this.reply("send", () => this.store(id, act, count)),
    leave: () => undefined,
  };

  private async reply<T>(request: string, work: () => T): Promise<T> {
    this.requests.push(request);
    await Promise.resolve();
    const result = this.line === "down" ? undefined : work();
    if (this.line !== "up") throw new ApiError("", 0, "offline");
    return result as T;
  }

  private workload() {
    const done = this.stored.size;
    return { today: done, total: done, left: this.photos.length - done, skipped: 0 };
  }

  private assignment(id: string): Assignment {
    const choices = this.stored.get(id) ?? [];
    const choice = choices.at(-1);
    const own = { revision: choices.length, answer: choice ? { choice } : null };
    const asks = [{ question: "color", ...own, proposal: null, comment: "", earlier: null, closed: false }];
    return { id, width: 4, height: 3, submitted_at: null, asks };
  }

  private queue(count: number) {
    const open = this.photos.filter((id) => !this.stored.has(id) && !this.taken.has(id));
    const assignments = open.slice(0, count).map((id) => this.assignment(id));
    return { reader: 1, assignments, idle: open.length > 0 ? null : ("done" as const), lease_seconds: 300 };
  }

  private store(id: string, act: Act, count: number) {
    for (const { answer, revision } of "replies" in act ? act.replies : []) {
      const [choices, choice] = [this.stored.get(id) ?? [], "choice" in answer ? answer.choice : ""];
      if (choices[revision] === choice) continue;
      if (revision !== choices.length) throw new ApiError("Answered elsewhere", 409, "conflict");
      this.stored.set(id, [...choices, choice]);
    }
    return this.queue(count);
  }
}

function device(room = Infinity) {
  const items = new Map<string, string>();
  return {
    items,
    getItem: (key: string) => items.get(key) ?? null,
    removeItem: (key: string) => items.delete(key),
    setItem(key: string, value: string) {
      if (value.length > room) throw new DOMException("Full", "QuotaExceededError");
      items.set(key, value);
    },
  };
}

async function sitDown(clinic: Clinic, storage = device(), reader = "ann"): Promise<Desk> {
  const desk = new Desk(clinic.server, new Shelf(reader, storage), [COLOR]);
  await desk.refresh();
  return desk;
}

function pick(desk: Desk, choice: string): void {
  desk.sheet.value?.set(desk.sheet.value.active, { choice });
}

function answer(desk: Desk, choice: string): void {
  pick(desk, choice);
  desk.submit();
}

const shown = (desk: Desk) => desk.sheet.value?.assignment.id;

test("the next photo is at hand before the server has answered", async () => {
  const clinic = new Clinic(["a", "b"]);
  const desk = await sitDown(clinic);
  answer(desk, "red");
  expect([shown(desk), clinic.stored.size]).toEqual(["b", 0]);
});

test("the first photo waits for one request, and each answer costs one more", async () => {
  const clinic = new Clinic(["a", "b", "c", "d", "e", "f"]);
  const desk = await sitDown(clinic);
  expect(clinic.requests.splice(0)).toEqual(["lease", "questions", "history", "workload"]);
  // The second answer leaves the reader with no photo until the server has replied.
  answer(desk, "red");
  answer(desk, "red");
  await vi.waitUntil(() => shown(desk));
  expect(clinic.requests).toEqual(["send", "send"]);
  expect(desk.workload.value).toMatchObject({ today: 2, left: 4 });
});

test("a question that changed since the page loaded is brought up to date behind the first photo", async () => {
  const old = { ...COLOR, instructions_en: "Judge the tip." };
  const desk = new Desk(new Clinic(["a"]).server, new Shelf("ann", device()), [old]);
  await desk.refresh();
  expect(desk.questions.value.get("color")).toEqual(COLOR);
});

test("an answer given while the server counts is counted once, and a correction not at all", async () => {
  const clinic = new Clinic(["a", "b", "c"]);
  const count = clinic.server.workload;
  clinic.server.workload = () => {
    answer(desk, "red");
    desk.back();
    answer(desk, "pale");
    return count();
  };
  const desk = new Desk(clinic.server, new Shelf("ann", device()), [COLOR]);
  await desk.refresh();
  expect([clinic.stored.get("a"), desk.workload.value?.today]).toEqual([["red", "pale"], 1]);
});

test("a question that the lead adds during a sitting is known before its photo shows", async () => {
  const desk = new Desk(new Clinic(["a"]).server, new Shelf("ann", device()), []);
  await desk.refresh();
  expect([shown(desk), desk.questions.value.get("color")]).toEqual(["a", COLOR]);
});

test("going back corrects the last photo, even before its first answer has gone out", async () => {
  const clinic = new Clinic(["a", "b"]);
  const desk = await sitDown(clinic);
  clinic.line = "down";
  answer(desk, "red");
  desk.back();
  answer(desk, "pale");
  await desk.refresh();
  clinic.line = "up";
  await desk.refresh();
  expect([shown(desk), [...clinic.stored]]).toEqual(["b", [["a", ["red", "pale"]]]]);
});

test("a draft comes back first, though its photo has left the queue", async () => {
  const [clinic, storage] = [new Clinic(["a", "b"]), device()];
  pick(await sitDown(clinic, storage), "red");
  clinic.taken.add("a");
  const desk = await sitDown(clinic, storage);
  desk.submit();
  await desk.refresh();
  expect([shown(desk), clinic.stored.get("a"), storage.items.size]).toEqual(["b", ["red"], 0]);
});

test("the next person at the computer neither sees nor sends what was left", async () => {
  const [clinic, storage] = [new Clinic(["a", "b"]), device()];
  const desk = await sitDown(clinic, storage);
  clinic.line = "down";
  answer(desk, "red");
  pick(desk, "pale");
  await desk.refresh();
  clinic.line = "up";
  const next = await sitDown(clinic, storage, "bob");
  expect([clinic.stored.size, next.shelf.drafts, storage.items.size]).toEqual([0, {}, 2]);
});

test("an answer that another device got ahead of is kept, and can be sent as a correction", async () => {
  const clinic = new Clinic(["a", "b"]);
  const desk = await sitDown(clinic);
  clinic.stored.set("a", ["pale"]);
  answer(desk, "red");
  await desk.refresh();
  expect(desk.outbox.refused.map(({ refusal }) => refusal)).toEqual(["Answered elsewhere"]);
  for (const letter of desk.outbox.refused) desk.reconsider(letter);
  await desk.refresh();
  desk.submit();
  await desk.refresh();
  expect([shown(desk), clinic.stored.get("a")]).toEqual(["b", ["pale", "red"]]);
});

test("answers still go out when the browser has no room to keep them", async () => {
  const clinic = new Clinic(["a"]);
  const desk = await sitDown(clinic, device(0));
  answer(desk, "red");
  expect(desk.shelf.overflow.value.outbox).toHaveLength(1);
  await desk.refresh();
  expect([clinic.stored.get("a"), desk.idle.value]).toEqual([["red"], "done"]);
});

test("whatever the line does and however often the page reloads, each answer is stored once", async () => {
  const events = fc.constantFrom(
    "answer",
    "answer",
    "back",
    "wait",
    "pause",
    "reload",
    "up",
    "down",
    "loses replies",
  );
  const property = fc.asyncProperty(fc.array(events, { maxLength: 60, size: "max" }), async (script) => {
    const [clinic, storage] = [new Clinic(["a", "b", "c", "d", "e", "f"]), device()];
    const said = new Map<string, string[]>();
    let desk = await sitDown(clinic, storage);
    for (const [step, event] of script.entries()) {
      const id = shown(desk);
      if (event === "answer" && id) {
        said.set(id, [...(said.get(id) ?? []), `option ${step}`]);
        answer(desk, `option ${step}`);
      }
      if (event === "back") desk.back();
      if (event === "pause") await Promise.resolve();
      if (event === "wait" || event === "reload") await desk.refresh();
      if (event === "reload") desk = await sitDown(clinic, storage);
      if (event === "up" || event === "down" || event === "loses replies") clinic.line = event;
    }
    await desk.refresh();
    clinic.line = "up";
    await desk.refresh();
    expect([clinic.stored, desk.outbox.letters.value]).toEqual([said, []]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
