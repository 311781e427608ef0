// How fast each format opens, beside its peer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { command, race } from './measure.mjs';
import { loading, summary } from './page.mjs';
import { bareReading, library, perfetto, pjDump, pyDarshan } from './peers.mjs';
import { atLeast, atMost, cost, count, megabytes, row, time, timesAsFast } from './report.mjs';
import { cache, darshanLog, events, program } from './setting.mjs';
import * as traces from './traces.mjs';

const { checkTotals, made } = traces;
const summarising = (trace, ...options) => () => command(program, 'summary', trace.folder, '--json', ...options);
export const checkedLoading = trace => loading(trace, async page => checkTotals(await summary(page), trace));

// Races tracedrop alone where the peer is not installed.
export const against = async (peer, ...own) => peer ? race(peer, ...own) : [undefined, ...await race(...own)];

export function compare(work, own, name, peer, target) {
  row(work, cost(own), ...peer ? [`${name} ${cost(peer)}`, ...timesAsFast(own, peer, target)] : [`${name} is not installed`, '', '']);
}

export function promptness(work, { firstPicture, longestTask }) {
  row(`${work}: first picture`, '', '', ...atMost(1000 * firstPicture, 1000, ' ms'));
  row(`${work}: longest task of the main thread`, '', '', ...longestTask ? atMost(1000 * longestTask, 50, ' ms') : ['under 50 ms', '≤ 50 ms']);
}

export function limit(work, trace, bare) {
  row(`${work}: the browser's reading alone`, `${megabytes(trace.bytes)} in ${time(bare.seconds)}`, '', `${megabytes(trace.bytes / bare.seconds)}/s`, '');
}

async function withLibrary(ending, name, commandTarget, pageTarget) {
  const trace = made(ending, events), work = `${ending.toUpperCase()}, ${count(events)} events`;
  const [peer, own, page, bare] = await against(library(name, trace), summarising(trace), checkedLoading(trace), bareReading(trace));
  checkTotals(JSON.parse(own.output), trace);
  compare(`${work}, command line`, own, name, peer, commandTarget);
  compare(`${work}, page`, page, name, peer, pageTarget);
  limit(work, trace, bare);
  return { work, page };
}

export async function otf2() {
  const { work, page } = await withLibrary('otf2', 'libotf2', 2, 0.67);
  promptness(work, page);
}

export const otf = () => withLibrary('otf', 'libotf', 3, 1.5);

export async function paje() {
  const trace = made('paje', events / 10), [peer, page] = await against(pjDump(trace), checkedLoading(trace));
  compare(`Paje, ${count(events / 10)} events, page`, page, 'pj_dump', peer, 5);
}

export async function paraver() {
  const trace = made('prv', events / 10), work = `Paraver, ${count(events / 10)} events`;
  const [page] = await race(loading(trace, async page => assert.equal((await summary(page)).messages.matched, trace.truth.messages)));
  checkTotals(JSON.parse(summarising(trace, '--layer', 'calls')().output), trace);
  row(`${work} in ${megabytes(trace.bytes)}, page`, cost(page), '', ...atLeast(trace.bytes / page.seconds / 1e6, 200, ' MB/s'));
}

export async function fxt() {
  const trace = traces.fxt(events / 10), work = `FxT, ${count(events / 10)} events`;
  const check = async page => assert.equal((await summary(page)).tasks.count, trace.tasks);
  const [own, page, bare] = await race(() => command(program, 'about', trace.folder), loading(trace, check), bareReading(trace));
  for (const [place, run] of [['command line', own], ['page', page]]) {
    row(`${work}, ${place}`, cost(run), '', ...atLeast(trace.events / run.seconds / 1e6, 20, ' M events/s'));
  }
  limit(work, trace, bare);
}

export async function darshan() {
  using copy = fs.mkdtempDisposableSync(path.join(cache, 'log-'));
  const file = path.join(copy.path, 'run.darshan'), trace = { folder: copy.path };
  fs.copyFileSync(darshanLog || traces.darshan(events / 1000).file, file);
  const [peer, own, page] = await against(pyDarshan(file), summarising(trace), loading(trace));
  const segments = Object.values(JSON.parse(own.output).regions).reduce((sum, { calls }) => sum + calls, 0);
  const work = `Darshan, ${count(segments)} segments`;
  compare(`${work}, command line`, own, 'PyDarshan', peer, 5);
  if (peer) {
    assert.equal(segments, peer.segments);
    row(`${work}, command line`, cost(own), `PyDarshan without its start ${time(peer.reading.seconds)}`, ...timesAsFast(own, peer.reading, 5));
  }
  row(`${work}, page`, cost(page), '', ...atMost(1000 * page.seconds, 300, ' ms'));
}

// Gives Perfetto's figures.
export async function chrome() {
  const [json, binary] = ['json', 'otf2'].map(ending => made(ending, events / 10)), work = `Chrome JSON, ${count(events / 10)} events`;
  const [peer, page, fromOtf2] = await against(perfetto(json), checkedLoading(json), checkedLoading(binary));
  compare(`${work}, page`, page, 'Perfetto', peer, 10);
  if (peer) row(`${work}, memory`, '', '', ...atLeast(peer.mib / page.mib, 8, 'x less'));
  promptness(work, page);
  compare('The same run as OTF2, page', fromOtf2, 'Perfetto', peer, 30);
  return peer;
}

export async function small() {
  for (const size of [events / 1e4, 0.95 * events / 100]) {
    const runs = await race(...traces.WRITTEN_ENDINGS.map(ending => loading(made(ending, size))));
    const times = runs.map(({ seconds }, index) => `${traces.WRITTEN_ENDINGS[index]} ${Math.round(1000 * seconds)}`);
    row(`${count(size)} events, page, worst`, `${times.join(', ')} ms`, '', ...atMost(1000 * Math.max(...runs.map(run => run.seconds)), 300, ' ms'));
  }
}
