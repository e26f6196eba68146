import js from "@eslint/js";
import ts from "typescript-eslint";

export default ts.config({ ignores: ["target"] }, js.configs.recommended, {
  files: ["src/**/*.{ts,tsx}"],
  extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    eqeqeq: "error",
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "@typescript-eslint/no-floating-promises": [
      "error",
      { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
    ],
    "no-restricted-syntax": [
      "error",
      {
        selector: ":matches(Identifier, JSXIdentifier)[name=/(inner|outer|Adjacent)HTML$/i]",
        message: "Text from the cluster must stay text.",
      },
    ],
  },
});
