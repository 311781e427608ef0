// Times tracedrop beside its peers, and prints each result with its target. Then comes the sweep.
import fs from 'node:fs';
import { appSize, packed, writers } from './exchange.mjs';
import { billion, diagnosis, exploring, ioSizes, manyLanes, replay, tasks } from './exploring.mjs';
import { chrome, darshan, fxt, otf, otf2, paje, paraver, small } from './loading.mjs';
import { heading } from './report.mjs';
import { cache, only } from './setting.mjs';
import { sweep } from './sweep.mjs';

let perfetto;
const PARTS = {
  otf2, otf, paje, paraver, fxt, darshan, small,
  chrome: async () => perfetto = await chrome(),
  exploring: () => exploring(perfetto),
  diagnosis, tasks, replay, 'io-sizes': ioSizes, 'many-lanes': manyLanes, billion, writers, packed, 'app-size': appSize, sweep,
};

const chosen = only ? only.split(',') : Object.keys(PARTS), unknown = chosen.find(name => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}
fs.mkdirSync(cache, { recursive: true });
if (chosen[0] !== 'sweep') heading('Work', 'tracedrop', 'Peer', 'Result', 'Target');
for (const name of chosen) await PARTS[name]();
