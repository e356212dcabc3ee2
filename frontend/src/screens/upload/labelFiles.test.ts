import { expect, test } from "vitest";

import { toolFiles } from "./labelFiles";

function sent(...paths: string[]) {
  return toolFiles(paths.map((path) => ({ path, file: new File([], "") })))?.map(({ path }) => path);
}

test("another tool's labels go without their photos", () => {
  expect(sent("a.json", "a.jpg", "images/train/b.png", "data.yaml")).toEqual(["a.json", "data.yaml"]);
});

test("a note beside masks does not keep them at home", () => {
  expect(sent("README.txt", "a.png")).toEqual(["README.txt", "a.png"]);
});

test("Glossa's own folder goes in batches", () => {
  expect(sent("manifest.json", "photos.json", "labels.csv", "masks/tongue/a.png")).toBeUndefined();
});
