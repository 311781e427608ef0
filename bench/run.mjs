// Times tracedrop beside its peers on one simulated run, and prints each ratio with its target.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { writeRingRun } from './dimemas.mjs';
import { chrome, writers } from './exchange.mjs';
import { writeFxtRun } from './fxt.mjs';
import { darshan, ioSizes } from './io.mjs';
import { appSize, packed } from './packed.mjs';
import { diagnosisTime, followTimes, panRate, replayTimes, tasksTime, tracedropPage, zoomTimes } from './page.mjs';

const { values: options, positionals: [peers] } = parseArgs({
  allowPositionals: true,
  options: {
    events: { type: 'string', default: '100e6' },
    ranks: { type: 'string', default: '64' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string', default: '' },
  },
});
const load = name => import(pathToFileURL(path.resolve(peers, name)));
const [{ measureCommand, measurePage, scratch }, { perfetto }] = await Promise.all(['harness.mjs', 'browsers.mjs'].map(load));
const root = fileURLToPath(new URL('..', import.meta.url));
const program = path.join(root, 'target/release/tracedrop'), events = Number(options.events);
const ROUNDS = 3, FXT_RANKS = 4, EVENTS_PER_TASK = 46;

// Generates a trace, unless an earlier run left it complete.
function trace(format, count = events) {
  const run = `${scratch}/traces/${count}-${options.ranks}-${options.seed}`, folder = `${run}/${format}`;
  if (!fs.existsSync(`${folder}/expected.json`)) {
    fs.rmSync(folder, { recursive: true, force: true });
    execFileSync(`${scratch}/bin/workload`, [run, options.seed, options.ranks, String(count), format], { stdio: 'pipe' });
  }
  const { open, summary } = JSON.parse(fs.readFileSync(`${folder}/expected.json`));
  return { folder, file: `${folder}/${open}`, truth: summary };
}

function succeeded(result) {
  assert.equal(result.failure, undefined);
  return result;
}

// A fast wrong answer is no result.
function checkTotals({ regions, messages }, truth) {
  assert.equal(messages.matched, truth.messages.matched);
  for (const [name, { calls, exclusive_s }] of Object.entries(truth.regions)) {
    assert.equal(regions[name].calls, calls, name);
    assert.ok(Math.abs(regions[name].exclusive_s - exclusive_s) < 1e-6, name);
  }
}

// The contestants take turns, so that a busy moment of the machine favours none. Each keeps its median run.
async function race(...contestants) {
  const runs = contestants.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, contestant] of contestants.entries()) runs[index].push(succeeded(await contestant()));
  }
  return runs.map(own => own.sort((a, b) => a.wallS - b.wallS)[ROUNDS >> 1]);
}

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const cost = ({ wallS, peakMib, emptyMib = 0 }) => `${wallS.toFixed(2)} s, ${Math.round(peakMib - emptyMib)} MiB`;
const milliseconds = time => `${Math.round(time)} ms`;
const atLeast = (value, target, unit) => [`${value.toFixed(2)}${unit}`, `≥ ${target}${unit}${value >= target ? '' : ' MISSED'}`];
const atMost = (value, target, unit) => [`${value.toFixed(2)}${unit}`, `≤ ${target}${unit}${value <= target ? '' : ' MISSED'}`];

async function loading(format, peer, { commandTarget, pageTarget }) {
  const { folder, file, truth } = trace(format), name = format.toUpperCase();
  const [native, command, page] = await race(
    () => measureCommand([`${scratch}/bin/${format}_profile`, file]),
    () => measureCommand([program, 'summary', file, '--json'], { keepOutput: true }),
    () => measurePage({
      ...tracedropPage(root, folder),
      after: async page => checkTotals(await page.evaluate(() => tracedrop.summary()), truth),
    }),
  );
  checkTotals(JSON.parse(command.output), truth);
  row(`${name}, command line`, cost(command), `${peer} ${cost(native)}`, ...atLeast(native.wallS / command.wallS, commandTarget, 'x as fast'));
  row(`${name}, page`, cost(page), `${peer} ${cost(native)}`, ...atLeast(native.wallS / page.wallS, pageTarget, 'x as fast'));
}

async function paje() {
  const { folder, file, truth } = trace('paje', events / 10);
  const [native, page] = await race(
    () => measureCommand(['pj_dump', '--quiet', file]),
    () => measurePage({
      ...tracedropPage(root, folder),
      after: async page => checkTotals(await page.evaluate(() => tracedrop.summary()), truth),
    }),
  );
  row('Paje, page', cost(page), `pj_dump ${cost(native)}`, ...atLeast(native.wallS / page.wallS, 5, 'x as fast'));
}

async function fxt() {
  const folder = `${scratch}/traces/fxt`, run = writeFxtRun(folder, FXT_RANKS, events / 10 / EVENTS_PER_TASK);
  const [page] = await race(() => measurePage({
    ...tracedropPage(root, folder),
    after: async page => assert.equal((await page.evaluate(() => tracedrop.summary())).tasks.count, run.tasks),
  }));
  row('FxT, page', cost(page), '', ...atLeast(run.events / page.wallS / 1e6, 20, ' M events/s'));
}

async function tasks() {
  const folder = `${scratch}/traces/tasks`, run = writeFxtRun(folder, FXT_RANKS, events / 100, true);
  succeeded(await measurePage({
    ...tracedropPage(root, folder),
    async after(page) {
      const { seconds, headline } = await tasksTime(page);
      assert.equal(parseInt(headline.replaceAll(',', '')), run.tasks);
      row(`Analysing ${run.tasks} tasks, page`, '', '', ...atMost(seconds, 2, ' s'));
    },
  }));
}

async function paraver() {
  const { folder, file, truth } = trace('paraver', events / 10);
  const [page] = await race(() => measurePage({
    ...tracedropPage(root, folder),
    after: async page => assert.equal((await page.evaluate(() => tracedrop.summary())).messages.matched, truth.messages.matched),
  }));
  checkTotals(JSON.parse(execFileSync(program, ['summary', file, '--layer', 'calls', '--json'])), truth);
  row('Paraver, page', cost(page), '', ...atLeast(fs.statSync(file).size / page.wallS / 1e6, 200, ' MB/s'));
}

async function replay() {
  const folder = `${scratch}/traces/dimemas`, records = writeRingRun(folder, Number(options.ranks), events / 100);
  succeeded(await measurePage({
    ...tracedropPage(root, folder),
    after: async page => row(`Replaying ${records} records, worst`, '', '', ...atMost(Math.max(...await replayTimes(page)), 200, ' ms')),
  }));
}

async function diagnosis() {
  succeeded(await measurePage({
    ...tracedropPage(root, trace('otf2').folder),
    async after(page, { wallS }) {
      const { seconds, longestFrame, first } = await diagnosisTime(page);
      assert.match(first, /eos_table_lookup/);
      row('Diagnosis, page', `${seconds.toFixed(2)} s, slowest frame ${milliseconds(longestFrame)}`, `its load ${wallS.toFixed(2)} s`,
        ...atMost(seconds / wallS, 2, 'x as long'));
    },
  }));
}

function storeSize() {
  const rows = JSON.parse(execFileSync(program, ['about', trace('otf2').file, '--json'], { stdio: 'pipe' }));
  const fact = name => rows.find(({ property }) => property === name).value;
  row('Store', `${Math.round(fact('Size in memory') / 2 ** 20)} MiB`, '', ...atMost(fact('Size in memory') / fact('Events'), 4, ' B/event'));
}

async function exploring() {
  const peer = succeeded(await measurePage(perfetto(trace('perfetto', events / 10).file)));
  const peerZoom = 1000 * Math.max(...peer.zooms.map(zoom => zoom.wallS));
  succeeded(await measurePage({
    ...tracedropPage(root, trace('otf2').folder),
    async after(page) {
      const { duration_s } = await page.evaluate(() => tracedrop.summary());
      await diagnosisTime(page);
      const zoom = Math.max(...await zoomTimes(page, duration_s));
      row('Worst zoom', milliseconds(zoom), `Perfetto, a tenth of the events, ${milliseconds(peerZoom)}`, ...atLeast(peerZoom / zoom, 5, 'x as fast'));
      row('Panning, worst zoom level', '', '', ...atLeast(Math.round(await panRate(page, duration_s)), 60, ' frames/s'));
      for (const tab of ['Profile', 'Messages']) {
        row(`${tab} follows a range, worst`, '', '', ...atMost(Math.max(...await followTimes(page, duration_s, tab)), 100, ' ms'));
      }
    },
  }));
}

const bench = {
  kit: path.join(peers, '../..'), scratch, root, program, events, measureCommand, measurePage, succeeded, race, row, cost, atLeast, atMost,
  trace, checkTotals, perfetto,
};
const WORK = {
  otf2: () => loading('otf2', 'libotf2', { commandTarget: 2, pageTarget: 0.67 }),
  otf: () => loading('otf', 'libotf', { commandTarget: 3, pageTarget: 1.5 }),
  paje,
  fxt,
  tasks,
  darshan: () => darshan(bench),
  'io-sizes': () => ioSizes(bench),
  paraver,
  chrome: () => chrome(bench),
  writers: () => writers(bench),
  replay,
  diagnosis,
  store: storeSize,
  packed: () => packed(bench, trace('otf2'), checkTotals),
  app: () => appSize(bench),
  exploring,
};
row('Work', 'tracedrop', 'Peer', 'Result', 'Target');
row(...Array(5).fill('---'));
for (const [name, work] of Object.entries(WORK)) {
  if (!options.only || options.only.split(',').includes(name)) await work();
}
