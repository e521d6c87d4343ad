import js from "@eslint/js";
import globals from "globals";

const parsesHTML = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc", "write"];

export default [
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": ["error", ...parsesHTML.map((property) => ({ property, message: "DICOM text must stay text." }))],
    },
  },
  // These are pasted into other programs' scripts.
  { files: ["plugin/**/*.js"], languageOptions: { sourceType: "script" } },
];
