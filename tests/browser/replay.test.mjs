// Dimemas traces: the machine's controls, cut and translate.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { cli, cliJson, fixture, open, pageTest, press, saved, scratch, settle } from './support.mjs';

const tasks = fixture('dimemas-tasks');
const summary = async page => (await settle(page), page.evaluate(() => tracedrop.summary()));

async function set(page, setting, text) {
  await page.getByLabel(setting, { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
  return [download.suggestedFilename(), fs.readFileSync(await download.path(), 'utf8')];
}

function written(operation, ...options) {
  const file = path.join(scratch, `${operation}.trf`);
  cli(operation, tasks, ...options, '--force', '-o', file);
  return file;
}

pageTest('each control replays the trace as the command line does, and can be undone', async page => {
  await open(page, tasks);
  const options = [];
  for (const [setting, text] of [['Latency', '1 ms'], ['Bandwidth', '10'], ['Eager limit', '1KiB'], ['CPU speed', '2']]) {
    await set(page, setting, text);
    options.push(`--${setting.toLowerCase().replace(' ', '-')}`, text);
    assert.deepEqual(await summary(page), cliJson('summary', tasks, ...options));
  }
  assert.equal(String(await saved(page, 'Replays', 'CSV')), cli('replay', tasks, ...options, '--sweep', 'bandwidth', '--csv'));
  await press(page, 'Reset');
  assert.deepEqual(await summary(page), cliJson('summary', tasks));
  await page.goBack();
  assert.deepEqual(await summary(page), cliJson('summary', tasks, ...options));
});

pageTest('phases are shown, and a range of them is cut', async page => {
  await open(page, tasks);
  assert.deepEqual(await page.locator('.phase').allInnerTexts(), ['phase 1', 'phase 2', 'phase 3', 'phase 4']);
  await page.getByLabel('First phase').selectOption('From phase 4');
  await page.getByLabel('Phase to stop at').selectOption('until phase 4');
  await press(page, 'Cut and save');
  assert.match(await page.getByRole('status').innerText(), /must be later/);
  await page.getByLabel('First phase').selectOption('From phase 2');
  assert.deepEqual(await downloaded(page, 'Cut and save'), ['stencil-cut-2-4.trf', fs.readFileSync(written('cut', '--phases', '2:4'), 'utf8')]);
});

pageTest('a translation opens at once, runs on any number of cores, and can be saved', async page => {
  const threads = written('translate');
  await open(page, tasks);
  await press(page, 'Translate to threads');
  await page.getByText('stencil-threads.trf').waitFor();
  assert.deepEqual(await summary(page), cliJson('summary', threads));
  await page.getByLabel('Cores, in steps').fill('1');
  assert.deepEqual(await summary(page), cliJson('summary', threads, '--cores', 2));
  assert.deepEqual(await downloaded(page, 'Save this trace'), ['stencil-threads.trf', fs.readFileSync(threads, 'utf8')]);
});

pageTest('a deadlock is reported with the records that wait', async page => {
  const file = path.join(scratch, 'facing.dim');
  fs.writeFileSync(file, '#DIMEMAS:"a":0:2(1,1),0\n1:0:0:1\n2:0:0:1:64:7:1:0\n3:0:0:1:64:7:1:0\n2:1:0:0:64:7:1:0\n3:1:0:0:64:7:1:0\n');
  await open(page, file);
  await set(page, 'Eager limit', '0');
  await page.getByText(/Deadlock: rank 0 waits to send to rank 1 with tag 7 at facing\.dim, line 3; rank 1/).waitFor();
});

pageTest('a Paraver trace has a layer for each type of call', async page => {
  await open(page, fixture('paraver-ring'));
  await page.getByLabel('Layer', { exact: true }).selectOption('Layer: 60000019 User function');
  await settle(page);
  assert.equal(String(await saved(page, 'Profile', 'CSV')), cli('profile', fixture('paraver-ring'), '--layer', 60000019, '--csv'));
});

const corpus = process.env.TRACEDROP_CORPORA?.split(':').find(folder => folder.endsWith('dimemas'));

test('corpus: EPOCH’s ideal run time is the published one', { skip: !corpus }, () => {
  const { duration_s } = cliJson('replay', path.join(corpus, 'epoch-mpi'), '--eager-limit', '32k');
  assert.equal(duration_s.toFixed(9), '6.051059081');
});

test('corpus: Tareador’s 3D FFT on 1 to 32 cores', { skip: !corpus }, () => {
  const runs = cliJson('replay', path.join(corpus, 'tareador-3dfft'), '--sweep', 'cores');
  assert.deepEqual(runs.slice(0, 6).map(run => run.duration_s), [639780, 321068, 168895, 100790, 60469, 57079]);
});
