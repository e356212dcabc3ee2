import { defineConfig } from "vitest/config";

export default defineConfig(({ command }) => ({
  base: command === "build" ? "/static/" : "/",
  build: {
    outDir: "../server/config/bundle",
    // Pages that are already open still ask for the previous build's files. Releases pass --emptyOutDir.
    emptyOutDir: false,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:8000" } } },
  test: { include: ["src/**/*.test.ts"] },
}));
