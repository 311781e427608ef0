// What goes wrong around a trace gives a message, and a page that opens the next one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { cliJson, demo, fixture, freshPage, open, pageTest, press, site, writeTrace } from './support.mjs';

async function assertOpensNext(page) {
  await open(page, demo);
  assert.deepEqual(await page.evaluate(() => tracedrop.summary()), cliJson('summary', demo));
}

pageTest('a worker that dies is reported', async page => {
  page.removeAllListeners('pageerror');
  await open(page, demo);
  for (const worker of page.workers()) {
    await worker.evaluate(() => void setTimeout(() => reportError(new WebAssembly.RuntimeError('unreachable')))).catch(() => {});
  }
  await page.getByRole('alert').filter({ hasText: 'A worker stopped' }).waitFor();
  await assertOpensNext(page);
});

pageTest('a file that changes on disk is named when it is next read', async page => {
  const folder = writeTrace('changing', [[['main', 0, 100]]]), events = path.join(folder, 'changing.1.events');
  await open(page, folder);
  fs.appendFileSync(events, 'c8\n');
  fs.utimesSync(events, 1, 1);
  await press(page, 'Records');
  await page.getByText(/changing\.1\.events.*changed/).waitFor();
  await assertOpensNext(page);
});

pageTest('fifty traces in a row leave no worker and no memory behind', async page => {
  const session = await page.context().newCDPSession(page), traces = [demo, fixture('otf-every-record'), fixture('paje-syntax/syntax.paje')];
  async function heldAfter(loads) {
    for (let load = loads - 1; load >= 0; load--) await open(page, traces[load % traces.length]);
    await session.send('HeapProfiler.collectGarbage');
    const { jsEventListeners, nodes } = await session.send('Memory.getDOMCounters');
    const wasmBytes = await page.evaluate(async () => {
      const { default: start } = await import(document.querySelector('script[data-wasm]').dataset.js);
      return (await start()).memory.buffer.byteLength;
    });
    return { workers: page.workers().length, jsEventListeners, nodes, wasmBytes };
  }
  const [early, late] = [await heldAfter(10), await heldAfter(40)];
  for (const key in early) assert.ok(late[key] <= 1.25 * early[key], `${key} grew from ${early[key]} to ${late[key]}`);
});

test('a browser without WebAssembly is told so', () => freshPage(async page => {
  await page.addInitScript(() => delete window.WebAssembly);
  await page.goto(site);
  assert.match(await page.getByRole('alert').innerText(), /this browser lacks WebAssembly/);
}));
