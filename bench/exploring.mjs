// How fast the page answers once a trace is open.
import assert from 'node:assert/strict';
import { against, compare, limit, promptness } from './loading.mjs';
import { median, race } from './measure.mjs';
import { changeTime, clickTime, diagnosisTime, followTimes, loading, panRates, summary, zoomTimes } from './page.mjs';
import { bareReading, library, perfetto } from './peers.mjs';
import { atLeast, atMost, cost, count, row, time, timesAsFast } from './report.mjs';
import { events, rounds } from './setting.mjs';
import * as traces from './traces.mjs';

const within = (work, seconds, limitMs) => row(work, '', '', ...atMost(1000 * seconds, limitMs, ' ms'));

// The median of each figure over several rounds.
async function medians(measure) {
  const runs = [];
  for (let round = 0; round < rounds; round++) runs.push(await measure());
  return runs[0].map((_, index) => median(runs.map(run => run[index])));
}
const worst = async measure => Math.max(...await medians(measure));

// Waits for the work in the background, and gives the length of the run.
async function atRest(page, trace) {
  await diagnosisTime(page);
  const totals = await summary(page);
  traces.checkTotals(totals, trace);
  return totals.duration_s;
}

// `peer` has Perfetto's figures, if they have been taken.
export async function exploring(peer) {
  const trace = traces.made('otf2', events);
  peer ??= await perfetto(traces.made('json', events / 10))?.();
  await loading(trace, async page => {
    const duration = await atRest(page, trace), zoom = { seconds: await worst(() => zoomTimes(page, duration)) };
    const beside = peer ? [`Perfetto on a tenth of the events ${time(peer.worstZoom.seconds)}`, ...timesAsFast(zoom, peer.worstZoom, 5)] : ['', '', ''];
    row(`Worst zoom, ${count(events)} events`, time(zoom.seconds), ...beside);
    row('Panning, worst zoom level', '', '', ...atLeast(Math.min(...await medians(() => panRates(page, duration))), 60, ' frames/s'));
    for (const tab of ['Profile', 'Messages']) within(`${tab} follows a range, worst`, await worst(() => followTimes(page, duration, tab)), 100);
  })();
}

export async function diagnosis() {
  const [load] = await race(loading(traces.made('otf2', events), async page => ({ diagnosis: await diagnosisTime(page) })));
  const { seconds, slowestFrame, first } = load.diagnosis;
  assert.match(first, /lookup_table/);
  row(`Diagnosis of ${count(events)} events`, `${time(seconds)}, slowest frame ${time(slowestFrame)}`, `its load ${time(load.seconds)}`,
    ...atMost(seconds / load.seconds, 2, 'x as long'));
}

export async function tasks() {
  const trace = traces.fxtTasks(events / 100);
  await loading(trace, async page => {
    // From the end of the load, since the graph is built before anyone asks.
    const start = performance.now();
    await clickTime(page, 'Tasks');
    assert.equal(parseInt((await page.locator('.panel .total').innerText()).replaceAll(',', '')), trace.tasks);
    within(`Analysing ${count(trace.tasks)} tasks`, (performance.now() - start) / 1000, 2000);
  })();
}

export async function replay() {
  const trace = traces.dimemas(events / 100);
  await loading(trace, async page => {
    within(`Replaying ${count(trace.records)} records, worst`, await changeTime(page, 'Latency, in steps', 'input', [2, 4, 6, 8, 3]), 200);
  })();
}

export async function ioSizes() {
  const trace = traces.darshan(events / 10);
  await loading(trace, async page => {
    assert.equal((await summary(page)).io.writes, trace.operations / 2);
    for (const [label, sizes] of [['Window size', ['10s', '100ms', '1us']], ['Region size', ['64MiB', '1000000', '1']]]) {
      within(`${label} changed on ${count(trace.operations)} operations, worst`, await changeTime(page, label, 'change', sizes), 500);
    }
  })();
}

export async function manyLanes() {
  const lanes = events / 1e4, trace = traces.made('otf2', events, { lanes }), work = `${count(lanes)} lanes, ${count(events)} events`;
  const load = await loading(trace, async page => {
    const duration = await atRest(page, trace);
    within(`${work}: worst zoom`, await worst(() => zoomTimes(page, duration)), 100);
    within(`${work}: profile follows a range, worst`, await worst(() => followTimes(page, duration, 'Profile')), 500);
  })();
  row(`${work}: load`, cost(load), '', '', '');
}

export async function billion() {
  const trace = traces.made('otf2', 10 * events), work = `OTF2, ${count(10 * events)} events`;
  let zoom;
  const exploreOnce = async (page, peak) => {
    const duration = await atRest(page, trace);
    zoom ??= await worst(() => zoomTimes(page, duration));
    return { mib: peak() };
  };
  const [peer, page, bare] = await against(library('libotf2', trace), loading(trace, exploreOnce), bareReading(trace));
  compare(`${work}, page`, page, 'libotf2', peer, 0.5);
  limit(work, trace, bare);
  row(`${work}: memory`, '', '', ...atMost(page.mib, 1024, ' MiB'));
  within(`${work}: worst zoom`, zoom, 100);
  promptness(work, page);
}
