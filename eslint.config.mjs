import js from "@eslint/js";
import globals from "globals";

/** These properties parse a string as HTML, which would let text from a DICOM header become markup. */
const htmlParsers = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc", "write"];
const htmlParserBans = htmlParsers.map((property) => ({ property, message: "DICOM text must stay text." }));

export default [
  js.configs.recommended,
  // Prettier wraps code at 120 columns. This catches the comments and strings that it leaves alone.
  { rules: { "max-len": ["error", { code: 120 }] } },
  {
    files: ["**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-multi-assign": "error",
      "no-nested-ternary": "error",
      "no-new-func": "error",
      "no-return-assign": ["error", "always"],
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": ["error", ...htmlParserBans],
    },
  },
  // The browser tests run these scripts in Node.js, and some of their functions in the page.
  { files: ["**/testdata/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  // The plugins are pasted into other programs' scripts, so they are not modules.
  { files: ["plugin/**/*.js"], languageOptions: { sourceType: "script" } },
];
