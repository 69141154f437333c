import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const readonly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default defineConfig(
  { ignores: ["build", ".env"] },
  js.configs.recommended,
  { files: ["**/*.{ts,tsx}"], extends: [ts.configs.recommended] },
  {
    files: ["packaging/*.js", "tests/e2e/**", "tests/cluster/**", "web/*.js", "web/tests/**"],
    languageOptions: {
      globals: readonly("AbortController", "Buffer", "FormData", "URL", "URLSearchParams", "WebSocket", "btoa", "fetch", "process"),
    },
  },
  {
    // Queries are sloppy-mode scripts, and Quern calls their main().
    files: ["examples/**/*.js", "web/examples/*.js", "bench/**/*.js", "tests/docs/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: readonly("Events", "People", "join", "mixpanel", "params", "quern", "_", "console"),
    },
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^main$", args: "none" }] },
  },
);
