// Everything at three sizes, to find the slowest corner and any cost that grows faster than its input.
import path from 'node:path';
import { OUTPUT_ENDINGS, writing } from './exchange.mjs';
import { command } from './measure.mjs';
import { button, clickTime, diagnosisTime, loading } from './page.mjs';
import { count, heading, memory, row, time } from './report.mjs';
import { cache, events, program, ranks } from './setting.mjs';
import * as traces from './traces.mjs';

const SIZES = [events / 1000, events / 100, events / 10];
// Between the last two sizes. Sorting and colder caches take it a little over 10.
const FAIR_GROWTH = 15;
const picture = view => ['plot', '--view', view, '--force', '-o', path.join(cache, 'view.png')];
const OF_CALLS = [['profile'], ['lanes'], ['tree'], ['diagnose'], ...['timeline', 'overview', 'flame'].map(picture)];
const OF_MESSAGES = [...OF_CALLS, ['messages'], ['replay', '--latency', '10us'], picture('matrix')];
const SHAPES = {
  bulk: { commands: [...OF_MESSAGES, ['collectives'], ['find', 'kernel_1'], ['durations', 'kernel'], ['compare', 'self']] },
  workers: { commands: OF_MESSAGES },
  deep: { commands: OF_CALLS, lanes: () => 4 },
  tasks: { commands: [...OF_CALLS, ['tasks']] },
  io: { commands: [...OF_CALLS, ['io'], ...['io-bandwidth', 'io-regions', 'io-offsets'].map(picture)] },
  lanes: { commands: OF_MESSAGES, lanes: size => size / 100 },
};
const SAVED_FORMATS = ['OTF2', 'OTF', 'Paje', 'Paraver', 'Chrome JSON', 'Packed (.tdrop)'];

// Darshan, Dimemas and SDDF have one record for a call and what it does, which is three events in the others.
const formats = size => ({
  ...Object.fromEntries(traces.WRITTEN_ENDINGS.map(ending => [ending, traces.made(ending, size)])),
  fxt: traces.fxt(size),
  ...Object.fromEntries(['darshan', 'dimemas', 'sddf'].map(name => [name, traces[name](Math.round(size / 3))])),
});

async function timeViews(page, peak, note) {
  note('first findings', { seconds: (await diagnosisTime(page)).seconds, mib: peak() });
  for (const tab of (await page.locator('.tabs button').allInnerTexts()).toReversed()) {
    note(`${tab} tab`, { seconds: await clickTime(page, tab), mib: peak() });
  }
}

async function timeSaving(page, peak, note) {
  await button(page, 'Save as').click();
  for (const format of SAVED_FORMATS) {
    await page.getByLabel('Format', { exact: true }).selectOption(format);
    const start = performance.now(), [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').click()]);
    note(`save as ${format}`, { seconds: (performance.now() - start) / 1000, mib: peak() });
    await download.delete();
  }
}

async function sweepAt(size, note) {
  for (const [name, trace] of Object.entries(formats(size))) {
    note(`${name}: load, command line`, command(program, 'about', trace.folder));
    note(`${name}: load, page`, await loading(trace)());
  }
  for (const [shape, { commands, lanes = () => ranks }] of Object.entries(SHAPES)) {
    const trace = traces.made('tdrop', size, { shape, lanes: lanes(size) }), inPage = (work, run) => note(`${shape}: ${work}, page`, run);
    for (const [name, ...rest] of commands) {
      const run = command(program, name, trace.file, ...rest.map(word => word === 'self' ? trace.file : word));
      note(`${shape}: ${name === 'plot' ? `plot ${rest[1]}` : name}, command line`, run);
    }
    inPage('timeline', await loading(trace, async (page, peak) => {
      await timeViews(page, peak, inPage);
      if (shape === 'bulk') await timeSaving(page, peak, inPage);
    })());
  }
  for (const ending of OUTPUT_ENDINGS) note(`bulk: write .${ending}, command line`, writing(traces.made('tdrop', size), ending));
}

export async function sweep() {
  const runs = new Map();
  for (const size of SIZES) await sweepAt(size, (work, run) => runs.getOrInsert(work, []).push(run));
  heading('Work', ...SIZES.map(size => `${count(size)} events`), 'Growth');
  for (const [work, own] of [...runs].sort(([, a], [, b]) => b.at(-1).seconds - a.at(-1).seconds)) {
    const growth = own.at(-1).seconds / own.at(-2).seconds;
    row(work, ...own.map(({ seconds, mib }) => `${time(seconds)}, ${memory(mib)}`), growth > FAIR_GROWTH ? `**${growth.toFixed(1)}x**` : `${growth.toFixed(1)}x`);
  }
}
