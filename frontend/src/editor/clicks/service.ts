import { api, ok, type Schemas, whenVisible } from "../../api";
import type { Box, Mask, Point } from "../answer";

export interface Click extends Point {
  inside: boolean;
}

/** A box alone starts a mask. The last click changes the mask so far; all before it is context. */
export interface Prompt {
  box?: Box;
  clicks: Click[];
}

/** The server's side of click to mask, for one photo. */
export interface ClickService {
  /** Has this photo and the reader's next ones prepared, and tells how this one stands. */
  prepare(): Promise<Schemas["Readiness"]>;
  answer(prompt: Prompt, mask: Mask): Promise<{ mask: Mask }>;
}

export function clicksOnAssignment(study: string, assignment: string): ClickService {
  const route = "/api/studies/{study}/assignments/{assignment}";
  const params = { path: { study, assignment } };
  return {
    prepare: () => whenVisible().then(() => ok(api.POST(`${route}/embedding`, { params }))),
    answer: (prompt, mask) => ok(api.POST(`${route}/mask`, { params, body: { ...prompt, mask } })),
  };
}

export function clicksOnCase(study: string, id: number): ClickService {
  const route = "/api/studies/{study}/cases/{case}";
  const params = { path: { study, case: id } };
  return {
    prepare: () => whenVisible().then(() => ok(api.POST(`${route}/embedding`, { params }))),
    answer: (prompt, mask) => ok(api.POST(`${route}/mask`, { params, body: { ...prompt, mask } })),
  };
}
