// A static host, a browser and the command line, for the tests to compare.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';
import { root, scratch } from '../program.mjs';
import { launchOptions } from './chromium.mjs';
import { serve } from './host.mjs';

export { cli, cliJson, demo, fixture, root, scratch } from '../program.mjs';

const server = await serve(path.join(root, 'dist'));
export const site = server.url;

const browser = await chromium.launch(launchOptions);
after(async () => {
  await browser.close();
  server.close();
});

// Runs `body` on a blank page of a new profile. An uncaught error in the page fails the test.
export async function freshPage(body, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, serviceWorkers: 'block', ...options });
  const page = await context.newPage(), errors = [];
  page.setDefaultTimeout(20_000);
  page.on('pageerror', error => errors.push(error.message));
  try {
    await body(page);
    assert.deepEqual(errors, []);
  } finally {
    await context.close();
  }
}

// Runs `body` on the empty page.
export function pageTest(name, body, options = {}) {
  test(name, () => freshPage(async page => {
    await page.goto(site);
    await reaches(page, 'empty');
    await page.locator('.gallery').waitFor();
    await body(page);
  }, options));
}

export const reaches = (page, state) => page.waitForSelector(`body[data-state=${state}]`, { state: 'attached' });

// A real drop, as from a file manager.
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data: { items: [], files, dragOperationsMask: 1 } });
  }
}

export async function open(page, ...files) {
  await drop(page, ...files);
  await reaches(page, 'ready');
  await page.evaluate(() => tracedrop.summary());
  await settle(page);
}

// Waits until the page has had no query under way for a few frames.
export const settle = page => page.evaluate(async () => {
  for (let calm = 0; calm < 4; calm = document.querySelector('[aria-busy=true]') ? 0 : calm + 1) {
    await new Promise(requestAnimationFrame);
  }
});

export async function show(page, from_s, to_s) {
  await page.evaluate(range => tracedrop.show(range), { from_s, to_s });
  await settle(page);
}

export async function press(page, name) {
  await page.getByRole('button', { name, exact: true }).first().click();
  await settle(page);
}

export async function saved(page, title, format) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, `Save ${title} as ${format}`)]);
  return fs.readFileSync(await download.path());
}

// Writes an OTF trace whose ticks are nanoseconds. Each lane is a list of [function, start, end], outermost first.
export function writeTrace(name, lanes) {
  const folder = path.join(scratch, name), hex = number => number.toString(16);
  const functions = [...new Set(lanes.flatMap(calls => calls.map(([name]) => name)))];
  const write = (ending, lines) => fs.writeFileSync(path.join(folder, `${name}.${ending}`), `${lines.join('\n')}\n`);
  fs.mkdirSync(folder, { recursive: true });
  write('otf', [`1:${lanes.map((_, lane) => hex(lane + 1))}`]);
  write('0.def', ['DTR3b9aca00', ...lanes.map((_, lane) => `DP${hex(lane + 1)}NM"rank ${lane}"`),
    ...functions.map((name, index) => `DF${hex(index + 1)}G0NM"${name}"`)]);
  write('1.events', lanes.flatMap((calls, lane) => calls
    .flatMap(([name, start, end]) => [[start, 'E', name], [end, 'L', name]])
    .sort(([a], [b]) => a - b)
    .map(([time, kind, name]) => `${hex(time)}\n*${hex(lane + 1)}\n${kind}${hex(functions.indexOf(name) + 1)}`)));
  return folder;
}
