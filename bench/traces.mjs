// The benchmark's inputs. Each is made once and kept, and is read through before use so that the disk plays no part.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { writeDarshanLog } from './darshan.mjs';
import { writeRingRun } from './dimemas.mjs';
import { writeFxtRun } from './fxt.mjs';
import { writePabloRun } from './sddf.mjs';
import { cache, generator, program, ranks, seed } from './setting.mjs';

export const WRITTEN_ENDINGS = ['otf2', 'otf', 'paje', 'prv', 'json', 'tdrop'];
const FXT_RANKS = 4, FXT_EVENTS_PER_TASK = 46;

// `write` fills a folder, and returns what is known of the trace.
function kept(name, write) {
  const folder = path.join(cache, 'traces', name), facts = `${folder}.facts`;
  if (!fs.existsSync(facts)) {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(facts, JSON.stringify(write(folder) ?? {}));
  }
  execFileSync('find', [folder, '-type', 'f', '-exec', 'cat', '{}', '+'], { stdio: 'ignore' });
  const sizes = fs.globSync(`${folder}/**`).map(file => fs.statSync(file)).filter(file => file.isFile()).map(file => file.size);
  return { folder, bytes: sizes.reduce((sum, size) => sum + size), ...JSON.parse(fs.readFileSync(facts)) };
}

// A run of the generator, in one of the formats that tracedrop writes.
export function made(ending, events, { shape = 'bulk', lanes = ranks } = {}) {
  const trace = kept(`${shape}-${events}-${lanes}-${seed}-${ending}`, folder => {
    const file = path.join(folder, `run.${ending}`);
    if (ending === 'tdrop') return { truth: JSON.parse(execFileSync(generator, [shape, events, lanes, seed, file].map(String))) };
    const { file: packed, truth } = made('tdrop', events, { shape, lanes });
    execFileSync(program, ['convert', packed, '-o', file], { stdio: 'pipe' });
    return { truth };
  });
  return { ...trace, file: path.join(trace.folder, `run.${ending}`) };
}

export const fxt = events => kept(`fxt-${events}`, folder => writeFxtRun(folder, FXT_RANKS, events / FXT_EVENTS_PER_TASK));
export const fxtTasks = tasks => kept(`fxt-tasks-${tasks}`, folder => writeFxtRun(folder, FXT_RANKS, tasks, true));
export const dimemas = records => kept(`dimemas-${records}-${ranks}`, folder => ({ records: writeRingRun(folder, ranks, records) }));
export const sddf = records => kept(`sddf-${records}-${ranks}`, folder => writePabloRun(folder, ranks, records));

export function darshan(operations) {
  const each = Math.ceil(operations / ranks / 2);
  const trace = kept(`darshan-${each}-${ranks}`, folder => writeDarshanLog(path.join(folder, 'run.darshan'), ranks, each));
  return { ...trace, file: path.join(trace.folder, 'run.darshan'), operations: 2 * each * ranks };
}

// A fast wrong answer is no result.
export function checkTotals({ regions, messages }, { truth }) {
  assert.equal(messages?.matched ?? 0, truth.messages);
  for (const [name, { calls, exclusive_ns }] of Object.entries(truth.regions)) {
    assert.equal(regions[name].calls, calls, name);
    assert.ok(Math.abs(regions[name].exclusive_s - exclusive_ns / 1e9) < 1e-6, name);
  }
}
