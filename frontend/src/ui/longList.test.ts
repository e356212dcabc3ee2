import { expect, test } from "vitest";

import { firstRows, type Paging } from "./longList";

const ROWS = Array.from({ length: 1200 }, (_, row) => row);

function load({ page, page_size }: Paging) {
  expect(page_size).toBeLessThanOrEqual(500);
  const end = page * page_size;
  const next_page = end < ROWS.length ? page + 1 : null;
  return Promise.resolve({ count: ROWS.length, next_page, results: ROWS.slice(end - page_size, end) });
}

test.each([10, 640, Infinity])(
  "the first %d rows are reached, in pages that the server allows",
  async (most) => {
    expect(await firstRows(load, most)).toEqual({ count: 1200, results: ROWS.slice(0, most) });
  },
);
