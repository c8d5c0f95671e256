import js from "@eslint/js";
import globals from "globals";

// The forms of import and export that profiler/web/embed.cmake can join into one script.
const unjoinable = [
  "ImportDefaultSpecifier",
  "ImportNamespaceSpecifier",
  "ImportExpression",
  "ExportDefaultDeclaration",
  "ExportAllDeclaration",
  "ExportSpecifier",
  "ImportDeclaration[source.value!=/^\\.[.\\u002Fa-z_]+\\.js$/]",
];

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "no-shadow": "error", "prefer-const": "error" } },
  {
    files: ["tests/**", "bench/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    files: ["profiler/web/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": ["error", ...unjoinable],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names come from the profiled program: add them as text.",
        })),
      ],
    },
  },
];
