// The benchmark's options, and where things are.
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

const text = fallback => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: {
    only: text(''), events: text('100e6'), ranks: text('64'), seed: text('1'), rounds: text('3'), darshan: text(''),
    cache: text(path.join(os.tmpdir(), 'tracedrop-bench')),
  },
});

export const { only, darshan: darshanLog, cache } = values;
export const [events, ranks, seed, rounds] = [values.events, values.ranks, values.seed, values.rounds].map(Number);
export const root = path.dirname(import.meta.dirname), site = path.join(root, 'dist');
export const program = path.join(root, 'target/release/tracedrop'), generator = path.join(root, 'target/release/generate');
