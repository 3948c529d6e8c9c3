// Lints the browser code, with no package but ESLint itself. The command is in .ci/run.
const browser = `Blob DOMParser IntersectionObserver ResizeObserver URL addEventListener
  clearInterval clearTimeout devicePixelRatio document fetch location matchMedia performance
  queueMicrotask setInterval setTimeout window`;
const rules = `array-callback-return eqeqeq no-const-assign no-dupe-class-members no-dupe-keys no-eval
  no-fallthrough no-implied-eval no-loss-of-precision no-redeclare no-self-assign no-self-compare
  no-shadow no-undef no-unreachable no-unsafe-optional-chaining no-unused-expressions no-unused-vars
  no-useless-assignment no-var use-isnan valid-typeof`;
const each = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

export default [
  { ignores: [".*/", "build/"] },
  {
    languageOptions: { globals: each(browser, "readonly") },
    rules: {
      ...each(rules, "error"),
      "prefer-const": ["error", { destructuring: "all" }],
      "no-restricted-properties": ["error", { property: "innerHTML", message: "Text stays text." }],
    },
  },
];
