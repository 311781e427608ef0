// Traces that pass the memory budget.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { cli, cliJson, freshPage, open, press, reaches, scratch, site, writeTrace } from './support.mjs';

const LANES = 24, CALLS = 12_000, address = `${site}?budget=64KiB`;
const call = lane => (_, nth) => [`f${nth * nth % 7}`, 1000 * nth, 1000 * nth + 1 + (nth * nth + lane) % 997];
const run = path.join(scratch, 'large');
const lanes = Array.from({ length: LANES }, (_, lane) => Array.from({ length: CALLS }, call(lane)));
fs.mkdirSync(run);
cli('convert', writeTrace('calls', lanes), '-o', path.join(run, 'run.otf2'));

const regions = (page, range) => page.evaluate(async range => (await tracedrop.summary(range)).regions, range);
const scratchFiles = page => page.evaluate(async () => Array.fromAsync((await navigator.storage.getDirectory()).keys()));

async function hasScratchFiles(page, count) {
  for (let tries = 0; tries < 100 && (await scratchFiles(page)).length !== count; tries++) await page.waitForTimeout(100);
  assert.equal((await scratchFiles(page)).length, count);
}

async function visit(page) {
  await page.goto(address);
  await reaches(page, 'empty');
  return page;
}

test('the command line has the same figures on any budget', () => {
  assert.deepEqual(cliJson('summary', run, '--budget', '64KiB'), cliJson('summary', run));
});

test('two tabs keep their own storage, and that of a closed one is freed at the next start', () => freshPage(async page => {
  await open(await visit(page), run);
  await hasScratchFiles(page, 1);
  const other = await visit(await page.context().newPage());
  await open(other, run);
  await hasScratchFiles(page, 2);
  const expected = cliJson('summary', run, '--from', 0.001, '--to', 0.002).regions;
  for (const tab of [page, other]) assert.deepEqual(await regions(tab, { from_s: 0.001, to_s: 0.002 }), expected);

  await other.close();
  await visit(await page.context().newPage());
  await hasScratchFiles(page, 1);
  assert.deepEqual(await regions(page), cliJson('summary', run).regions);
}));

test('closing a trace frees its storage', () => freshPage(async page => {
  await open(await visit(page), run);
  await hasScratchFiles(page, 1);
  await open(page, writeTrace('tiny', [[['main', 0, 10]]]));
  await hasScratchFiles(page, 0);
}));

test('with full storage the page keeps what it has read, names what is missing, and loads a part', () => freshPage(async page => {
  const session = await page.context().newCDPSession(await visit(page));
  await session.send('Storage.overrideQuotaForOrigin', { origin: new URL(site).origin, quotaSize: 100_000 });
  await open(page, run);
  const form = page.getByRole('form', { name: 'Load a part' });
  assert.match(await form.innerText(), /storage is full; read .* of .*; cut short or missing: .*rank \d+ to rank 23\)/);
  const { locations, notices } = await page.evaluate(() => tracedrop.summary());
  assert.ok(locations > 0 && locations < LANES);
  assert.equal(notices[0].kind, 'out_of_room');

  await page.getByLabel('Load from').fill('2 ms');
  await page.getByLabel('Load to').fill('3ms');
  await page.getByLabel('Load lanes').fill('20-23');
  await press(page, 'Load this part');
  await form.waitFor({ state: 'detached' });
  await reaches(page, 'ready');
  const times = regions => Object.entries(regions).map(([name, own]) => [name, own.exclusive_s]);
  assert.deepEqual(times(await regions(page)), times(cliJson('summary', run, '--from', '2ms', '--to', '3ms', '--lanes', '20-23').regions));
  assert.match(await page.locator('header .notices').getAttribute('title'), /Only a part.*from 2 ms, up to 3 ms, lanes 20-23/);
}));
