import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

// A test that needs another program. Without it, the test is skipped, or fails in CI.
export function toolTest(tool, name, body) {
  const isMissing = spawnSync('sh', ['-c', 'command -v "$0"', tool]).status !== 0;
  test(name, { skip: isMissing && !process.env.CI && `${tool} is not installed` }, body);
}

// `actual` has the calls and the exclusive seconds of each function.
export function assertProfile(actual, { regions }) {
  assert.deepEqual([...actual.keys()].sort(), Object.keys(regions).sort());
  for (const [name, { calls, exclusive_s }] of actual) {
    assert.equal(calls, regions[name].calls, name);
    assert.ok(Math.abs(exclusive_s - regions[name].exclusive_s) < 1e-9 * (1 + 4 * calls), `${name}: ${exclusive_s}`);
  }
}
