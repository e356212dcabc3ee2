import js from "@eslint/js";
import a11y from "eslint-plugin-jsx-a11y";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

const WORDS = "/[A-Za-z]{2}|[\\u4e00-\\u9fff]/";
const SPOKEN = "JSXAttribute[name.name=/^(alt|title|label|placeholder|aria-(label|description|valuetext))$/]";
const SHOWN = `:matches(JSXElement, JSXFragment, ${SPOKEN}) > JSXExpressionContainer`;
const untranslated = [
  `JSXText[value=${WORDS}]`,
  `${SPOKEN} > Literal[value=${WORDS}]`,
  `${SHOWN} > Literal[raw=${WORDS}][value=type(string)]`,
  `${SHOWN} > :matches(ConditionalExpression, LogicalExpression) > Literal[raw=${WORDS}][value=type(string)]`,
  `${SHOWN} > TemplateLiteral > TemplateElement[value.raw=${WORDS}]`,
].map((selector) => ({ selector, message: "Put this text in a catalog, in both languages." }));

export default defineConfig({ ignores: ["src/api/schema.d.ts"] }, js.configs.recommended, {
  files: ["**/*.{ts,tsx}"],
  extends: [
    ts.configs.strictTypeChecked,
    ts.configs.stylisticTypeChecked,
    a11y.flatConfigs.recommended,
    hooks.configs["recommended-latest"],
  ],
  languageOptions: { parserOptions: { projectService: true } },
  settings: { "jsx-a11y": { attributes: { for: ["for", "htmlFor"] } } },
  rules: {
    "no-restricted-syntax": ["error", ...untranslated],
    "jsx-a11y/no-noninteractive-tabindex": ["error", { roles: ["application", "region", "tabpanel"] }],
    "react-hooks/exhaustive-deps": "error",
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
  },
});
