import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['dist', 'target'] },
  js.configs.recommended,
  { files: ['web/**'], languageOptions: { globals: globals.browser } },
  { files: ['web/service-worker.js'], languageOptions: { globals: globals.serviceworker } },
  // These run in Node and send functions to the page.
  {
    files: ['tests/**', 'bench/**', 'fuzz/**'],
    languageOptions: { globals: { ...globals.node, ...globals.browser, tracedrop: 'readonly', bench: 'readonly' } },
  },
];
