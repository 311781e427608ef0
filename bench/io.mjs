// The benchmark's rows for I/O: a real Darshan log beside PyDarshan, and new sizes on many operations.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { writeDarshanLog } from './darshan.mjs';
import { tracedropPage } from './page.mjs';

const RANKS = 64;
const SIZES = { 'Window size': ['10s', '100ms', '1us'], 'Region size': ['64MiB', '1000000', '1'] };

// It also times the reading alone, without Python's start and the imports.
const PYDARSHAN = `
import sys, time
sys.path.insert(0, sys.argv[1])
import darshan
start = time.perf_counter()
report = darshan.DarshanReport(sys.argv[2], read_all=False)
modules = [name for name in report.modules if name.startswith("DXT_")]
for name in modules:
    report.mod_read_all_dxt_records(name)
seconds = time.perf_counter() - start
print(seconds, sum(own["read_count"] + own["write_count"] for name in modules for own in report.records[name]))
`;

// From the change of a size to the frame that shows its chart, in milliseconds.
const resize = (page, label, size) => page.getByLabel(label).evaluate(async (input, size) => {
  const rest = async () => {
    do await new Promise(requestAnimationFrame); while (document.querySelector('[aria-busy=true]'));
  };
  await new Promise(resolve => setTimeout(resolve, 400));
  await rest();
  const start = performance.now();
  input.value = size;
  input.dispatchEvent(new Event('change', { bubbles: true }));
  await rest();
  return performance.now() - start;
}, size);

// `bench` has the helpers of run.mjs.
export async function darshan({ kit, scratch, root, program, measureCommand, measurePage, race, row, cost, atLeast }) {
  const folder = path.resolve(kit, 'corpus/darshan/192-ranks-dxt');
  const file = path.join(folder, JSON.parse(fs.readFileSync(`${folder}/expected.json`)).open);
  const [peer, command, page] = await race(
    async () => {
      const run = await measureCommand(['python3', '-c', PYDARSHAN, `${scratch}/pydarshan`, file], { keepOutput: true });
      const [readingS, segments] = (run.output ?? '').split(' ').map(Number);
      return { ...run, readingS, segments };
    },
    () => measureCommand([program, 'summary', file, '--json'], { keepOutput: true }),
    () => measurePage(tracedropPage(root, folder)),
  );
  assert.equal(Object.values(JSON.parse(command.output).regions).reduce((sum, { calls }) => sum + calls, 0), peer.segments);
  for (const [name, own] of [['command line', command], ['page', page]]) {
    row(`Darshan, ${name}`, cost(own), `PyDarshan with its start ${cost(peer)}`, ...atLeast(peer.wallS / own.wallS, 5, 'x as fast'));
  }
  row('Darshan, command line', cost(command), `PyDarshan, reading alone ${peer.readingS.toFixed(2)} s`, ...atLeast(peer.readingS / command.wallS, 5, 'x as fast'));
}

export async function ioSizes({ scratch, root, events, measurePage, succeeded, row, atMost }) {
  const folder = `${scratch}/traces/io-sizes`, each = Math.ceil(events / 10 / RANKS / 2);
  fs.mkdirSync(folder, { recursive: true });
  writeDarshanLog(`${folder}/stripes.darshan`, RANKS, each);
  succeeded(await measurePage({
    ...tracedropPage(root, folder),
    async after(page) {
      assert.equal((await page.evaluate(() => tracedrop.summary())).io.writes, RANKS * each);
      for (const [label, sizes] of Object.entries(SIZES)) {
        const times = [];
        for (const size of sizes) times.push(await resize(page, label, size));
        row(`${label} changed on ${2 * RANKS * each} operations, worst`, '', '', ...atMost(Math.max(...times), 500, ' ms'));
      }
    },
  }));
}
