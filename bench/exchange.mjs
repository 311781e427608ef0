// The benchmark's rows for traces in and out: Chrome JSON beside Perfetto, and the writers.
import fs from 'node:fs';
import path from 'node:path';
import { tracedropPage } from './page.mjs';

const ENDINGS = ['otf2', 'otf', 'paje', 'prv', 'json', 'parquet'];

// `bench` has the helpers of run.mjs.
export async function chrome({ root, events, trace, checkTotals, perfetto, measurePage, race, row, cost, atLeast }) {
  const { folder, file, truth } = trace('chrome', events / 10);
  const [peer, page] = await race(
    () => measurePage({ ...perfetto(file), zoom: undefined }),
    () => measurePage({
      ...tracedropPage(root, folder),
      after: async page => checkTotals(await page.evaluate(() => tracedrop.summary()), truth),
    }),
  );
  const memory = ({ peakMib, emptyMib }) => peakMib - emptyMib;
  row('Chrome JSON, page', cost(page), `Perfetto ${cost(peer)}`, ...atLeast(peer.wallS / page.wallS, 10, 'x as fast'));
  row('Chrome JSON, page', cost(page), `Perfetto ${cost(peer)}`, ...atLeast(memory(peer) / memory(page), 8, 'x less memory'));
}

// A writer's time is that of `convert`, less that of a summary, which loads the trace and pairs its messages too.
export async function writers({ scratch, program, events, trace, checkTotals, measureCommand, race, row, cost, atLeast }) {
  const { file, truth } = trace('otf2', events / 10), folder = path.join(scratch, 'written');
  const summary = (of = file) => measureCommand([program, 'summary', of, '--json'], { keepOutput: true });
  for (const ending of ENDINGS) {
    const output = path.join(folder, `run.${ending}`);
    const [loading, converting] = await race(summary, () => {
      fs.rmSync(folder, { recursive: true, force: true });
      fs.mkdirSync(folder);
      return measureCommand([program, 'convert', file, '-o', output]);
    });
    if (ending !== 'parquet') checkTotals(JSON.parse((await summary(output)).output), truth);
    row(`Writing .${ending}`, cost(converting), `loading alone ${cost(loading)}`,
      ...atLeast(events / 10 / (converting.wallS - loading.wallS) / 1e6, 10, ' M events/s'));
  }
  fs.rmSync(folder, { recursive: true });
}
