import { expect, test } from "vitest";

import { addressOf } from "./client";

test("a key in an address stays one part of its path, and an unset filter is left out", () => {
  const path = { study: "舌/a?b" };
  expect(
    addressOf("/api/studies/{study}/audit/table", { path, query: { person: "a&b", photo: undefined } }),
  ).toBe("/api/studies/%E8%88%8C%2Fa%3Fb/audit/table?person=a%26b");
});
