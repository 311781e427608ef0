// The I/O view.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { writeDarshanLog } from '../../bench/darshan.mjs';
import { cli, cliJson, fixture, open, pageTest, press, saved, scratch, settle, show } from './support.mjs';

const checkpoint = fixture('otf2-posix-io');

const rows = (page, title) => page.locator(`section[aria-label="${title}, as a table"] tbody tr`);
const chart = (page, title) => page.locator('figure', { hasText: title }).locator('.chart');
const covered = page => page.locator('.scope span').innerText();
const headline = page => page.locator('.panel .total').innerText();

function darshanLog(name, { ranks = 4, ...options } = {}) {
  const file = path.join(scratch, `${name}.darshan`);
  writeDarshanLog(file, ranks, 300, options);
  return file;
}

async function openCheckpoint(page) {
  await open(page, checkpoint);
  await press(page, 'I/O');
}

async function setSize(page, label, size) {
  await page.getByLabel(label).fill(size);
  await page.getByLabel(label).press('Enter');
  await settle(page);
}

async function listing(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, `Save all ${name} as CSV`)]);
  return fs.readFileSync(await download.path(), 'utf8');
}

pageTest('the I/O view has the figures of the command line at any size, and follows the range', async page => {
  await openCheckpoint(page);
  assert.equal(await headline(page), '1 MiB read and 2.01 MiB written in 2 files');
  for (const [title, by] of [['File lifetimes', 'file'], ['Request sizes', 'size'], ['Bytes by lane and file', 'lane']]) {
    assert.equal(String(await saved(page, title, 'CSV')), cli('io', checkpoint, '--by', by, '--csv'));
  }
  await setSize(page, 'Window size', '1us');
  await setSize(page, 'Region size', '100');
  assert.match(String(await saved(page, 'Bandwidth over time', 'SVG')), /Windows of 1 µs, 14 drawn as one/);
  assert.match(String(await saved(page, 'File regions', 'SVG')), /Regions of 100 B, 128 drawn as one/);
  assert.equal(await listing(page, 'windows'), cli('io', checkpoint, '--window', '1us', '--csv'));
  assert.equal(await listing(page, 'regions'), cli('io', checkpoint, '--region', 100, '--csv'));

  await show(page, 0.001, 0.002);
  assert.equal(await headline(page), cli('io', checkpoint, '--from', 0.001, '--to', 0.002).split('\n')[0]);
});

pageTest('a size of 0 is refused', async page => {
  await openCheckpoint(page);
  for (const [label, title] of [['Window size', 'Bandwidth over time'], ['Region size', 'File regions']]) {
    const before = String(await saved(page, title, 'SVG'));
    await setSize(page, label, '0');
    assert.match(await page.getByLabel(label).evaluate(input => input.validationMessage), /^a (window|region) is/);
    assert.equal(String(await saved(page, title, 'SVG')), before);
  }
});

pageTest('operations are filtered by file and kind, and lead to the timeline', async page => {
  await openCheckpoint(page);
  await page.getByLabel('Filter files').fill('state');
  await page.getByLabel('Kind of operation').selectOption('seek');
  await settle(page);
  assert.equal(await rows(page, 'First operations').count(), 1);
  assert.equal(await listing(page, 'operations'), cli('io', checkpoint, '--file', 'state', '--kind', 'seek', '--csv'));
  await rows(page, 'First operations').click();
  await settle(page);
  assert.match(await covered(page), /^Visible: 5\.1/);
});

for (const [title, y] of [['Bandwidth over time', 100], ['File regions', 10], ['Bytes by lane and file', 10], ['Offset against time', 100]]) {
  pageTest(`a click in "${title}" moves the timeline`, async page => {
    // Enough ranks to fill every chart.
    await open(page, darshanLog('clicked', { ranks: 96 }));
    await chart(page, title).scrollIntoViewIfNeeded();
    const { width } = await chart(page, title).boundingBox();
    await chart(page, title).click({ position: { x: 0.34 * width, y } });
    await settle(page);
    assert.match(await covered(page), /^Visible: /);
  });
}

pageTest('a file and a finding lead to their evidence', async page => {
  await openCheckpoint(page);
  await rows(page, 'File lifetimes').filter({ hasText: 'steps.log' }).click();
  await settle(page);
  assert.equal(await headline(page), '0 B read and 11.7 KiB written in 1 file');
  assert.match(await covered(page), /^Visible: 4\.7/);

  await open(page, darshanLog('small'));
  const finding = page.locator('.findings li', { hasText: '1200 of 1200 writes (100%) move 1 MiB or less' });
  await finding.getByRole('button', { name: 'Show me' }).click();
  await settle(page);
  assert.equal(await page.getByLabel('Filter files').inputValue(), '/scratch/stripes.dat');
});

pageTest('a log without DXT shows its counters and heat map, how to get a timeline, and what is partial', async page => {
  await open(page, darshanLog('counters', { hasDxt: false, isPartial: true }));
  assert.equal(await headline(page), '4.69 MiB read and 4.69 MiB written in 1 file');
  assert.match(await page.locator('.panel').innerText(), /dropped records of POSIX[^]*DXT_ENABLE_IO_TRACE=1/);
  assert.match(String(await saved(page, 'POSIX bytes by rank and time', 'CSV')), /POSIX,rank 3,0,1.3,0,1228800/);
  assert.equal(await page.getByLabel('Window size').count(), 0);
});

pageTest('the findings of a log without DXT are in its diagnosis, and lead to their file', async page => {
  const log = darshanLog('counted', { hasDxt: false });
  await open(page, log);
  await press(page, 'Diagnosis');
  const shown = await page.locator('.findings li').allInnerTexts(), { findings } = cliJson('diagnose', log);
  assert.ok(findings.some(({ kind }) => kind === 'small_writes'));
  assert.deepEqual(findings.map(({ text }, nth) => shown[nth].includes(text)), shown.map(() => true));
  await press(page, 'Show me');
  assert.equal(await page.getByLabel('Filter files').inputValue(), '/scratch/stripes.dat');
});

pageTest('a trace without I/O has no I/O view', async page => {
  await open(page, `${fixture('paje-syntax')}/syntax.paje`);
  assert.equal(await page.getByRole('button', { name: 'I/O', exact: true }).count(), 0);
});
