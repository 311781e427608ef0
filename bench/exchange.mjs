// What tracedrop writes and ships: the writers' speed, the packed file, and the app itself.
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { command, race } from './measure.mjs';
import { inPage, summary } from './page.mjs';
import { atLeast, atMost, cost, count, megabytes, row, time } from './report.mjs';
import { cache, events, program, site } from './setting.mjs';
import { WRITTEN_ENDINGS, checkTotals, made } from './traces.mjs';

export const OUTPUT_ENDINGS = [...WRITTEN_ENDINGS, 'parquet'];

// From a packed file, which takes no time to open. `check` gets the output before it is removed.
export function writing({ file }, ending, check = () => {}) {
  using folder = fs.mkdtempDisposableSync(path.join(cache, 'written-'));
  const output = path.join(folder.path, `run.${ending}`), run = command(program, 'convert', file, '-o', output);
  check(output);
  return run;
}

export async function writers() {
  const trace = made('tdrop', events / 10);
  for (const ending of OUTPUT_ENDINGS) {
    const [run] = await race(() => writing(trace, ending));
    const check = output => checkTotals(JSON.parse(command(program, 'summary', output, '--json', ...ending === 'prv' ? ['--layer', 'calls'] : []).output), trace);
    if (ending !== 'parquet') writing(trace, ending, check);
    row(`Writing ${count(events / 10)} events as .${ending}`, cost(run), '', ...atLeast(trace.truth.events / run.seconds / 1e6, 10, ' M events/s'));
  }
}

export async function packed() {
  using folder = fs.mkdtempDisposableSync(path.join(cache, 'site-'));
  const trace = made('otf2', events), name = 'traces/run.tdrop';
  command(program, 'publish', trace.file, '--into', folder.path, '--site', site, '--name', 'run');
  const { size } = fs.statSync(path.join(folder.path, name));
  row(`Packed file of ${count(events)} events`, megabytes(size), '', ...atMost(size / trace.truth.events, 4, ' B/event'));
  await inPage(async (page, _, host) => {
    const seconds = await page.evaluate(async name => {
      const start = performance.now();
      await tracedrop.open(name);
      return bench.since(start);
    }, name);
    row('Its first timeline over HTTP', time(seconds), '', ...atMost(host.bytesOf(name) / 1e6, 3, ' MB'));
    checkTotals(await summary(page), trace);
  }, folder.path);
}

export function appSize() {
  const files = fs.readdirSync(site).filter(name => /\.(html|css|js|wasm)$/.test(name));
  const gzipped = names => names.reduce((sum, name) => sum + gzipSync(fs.readFileSync(path.join(site, name)), { level: 9 }).length, 0);
  const all = gzipped(files), worker = gzipped(files.filter(name => name.startsWith('worker-')));
  row('The app, gzipped', `page ${megabytes(all - worker)}, worker ${megabytes(worker)}`, '', ...atMost(all / 1e6, 1.5, ' MB'));
}
