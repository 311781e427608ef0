// A static host, a browser and the command line, for the tests to compare.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';
import { root, scratch } from '../program.mjs';

export { cli, cliJson, demo, fixture, root, scratch } from '../program.mjs';

const SUB_PATH = '/course/viewer/';
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' };

const server = http.createServer((request, response) => {
  const { pathname } = new URL(request.url, 'http://host');
  const file = path.join(root, 'dist', pathname.slice(SUB_PATH.length) || 'index.html');
  if (!pathname.startsWith(SUB_PATH) || !fs.existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { 'content-type': TYPES[path.extname(file)] ?? 'application/octet-stream' });
  fs.createReadStream(file).pipe(response);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
export const site = `http://127.0.0.1:${server.address().port}${SUB_PATH}`;

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync', '--disable-background-networking',
    '--disable-component-update'],
});
after(async () => {
  await browser.close();
  server.close();
});

// Runs `body` on the empty page. An uncaught error in the page fails the test.
export function pageTest(name, body, options = {}) {
  test(name, async () => {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    const page = await context.newPage(), errors = [];
    page.setDefaultTimeout(20_000);
    page.on('pageerror', error => errors.push(error.message));
    try {
      await page.goto(site);
      await reaches(page, 'empty');
      await body(page);
      assert.deepEqual(errors, []);
    } finally {
      await context.close();
    }
  });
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
