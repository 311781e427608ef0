// Writes the FxT files of a made-up StarPU 1.4 run: a stencil over a row of tiles, split between MPI ranks.
// usage: node bench/fxt.mjs FOLDER RANKS TASKS [--lean]
// A task takes about 50 events, as in real traces; with --lean only the 9 that make the task graph.
import fs from 'node:fs';
import path from 'node:path';

const WORKERS = 8, TILES = 64, TILE_BYTES = 65536, RUN_KEY = 77, STEP_NS = 1_500_000;
const [MAIN_THREAD, MPI_THREAD, FIRST_WORKER_THREAD] = [1, 2, 10];
const KERNELS = ['flux', 'smooth', 'relax'];

class FxtFile {
  buffer = Buffer.alloc(1 << 22);
  used = 0;
  events = 0;

  constructor(name) {
    this.descriptor = fs.openSync(name, 'w');
    // The architecture, a header that holds one block, and a block of events that runs to the end.
    this.buffer.writeUInt32BE(2);
    this.used = 4;
    [32, 1, 16, 0x10, 0, 0x201].forEach(word => this.word(word));
  }

  word(value) {
    this.buffer.writeUInt32LE(value >>> 0, this.used);
    this.buffer.writeUInt32LE(Math.floor(value / 2 ** 32), this.used + 4);
    this.used += 8;
  }

  event(time, code, ...parameters) {
    const text = typeof parameters.at(-1) === 'string' ? parameters.pop() : '', textWords = Math.ceil(text.length / 8);
    for (const word of [time, 0, code * 256 + parameters.length + textWords + 1, ...parameters]) this.word(word);
    this.buffer.fill(0, this.used, this.used + 8 * textWords).write(text, this.used);
    this.used += 8 * textWords;
    this.events++;
    if (this.used > this.buffer.length - 4096) this.flush();
  }

  flush() {
    fs.writeSync(this.descriptor, this.buffer, 0, this.used);
    this.used = 0;
  }
}

// The events, without their times, of a task's submission, of its start and of its end.
function taskEvents({ job, step, tile, worker, name }, isLean) {
  const thread = FIRST_WORKER_THREAD + worker, inputs = [tile - 1, tile, tile + 1].filter(own => own >= 0 && own < TILES);
  const dependencies = step === 0 ? [] : inputs.map(own => [0x5113, job - TILES + own - tile, job, 0, 1, 'task']);
  const begin = [[0x512b, job, thread, name], [0x5102, job, 0, worker, 0]];
  const end = [0x5103, job, TILE_BYTES, 1, worker, thread, 'cpu0_impl0 (Comb0)'], done = [0x5125, job, thread];
  const push = [0x5104, job, 0, MAIN_THREAD], pop = [0x5105, job, 0, thread];
  if (isLean) return [[...dependencies, push], [pop, ...begin], [end, done]];
  const handles = inputs.map(own => 0x55aa00000000 + 4096 * own);
  return [
    [[0x5170, MAIN_THREAD], [0x5171, MAIN_THREAD], [0x516e, MAIN_THREAD], [0x5106, 0, MAIN_THREAD],
      [0x511a, job, step, 0, job, 0, 0, MAIN_THREAD], ...dependencies, [0x516f, MAIN_THREAD], push,
      [0x5166, MAIN_THREAD], [0x5167, MAIN_THREAD]],
    [[0x5137, 0, thread], [0x5164, thread], pop, [0x5165, thread], [0x5138, 0, thread], [0x517e, 0, worker],
      ...handles.flatMap(handle => [[0x5182, handle, 0], [0x5184, handle, 0]]), [0x5138, 0, thread],
      [0x5153, worker, TILE_BYTES], [0x5108, 0, thread], [0x511c, job, thread, name], [0x512f, job, 42, 'stencil.c'], ...begin,
      ...handles.flatMap(handle => [[0x513f, worker, 'M128x128x4'], [0x511b, job, handle, TILE_BYTES, 1]]),
      [0x513e, 0, TILE_BYTES, 1, 262, 0, worker, job], [0x5168, thread, job]],
    [[0x5169, thread, job], end, [0x5109, 0, thread], [0x5110, 0, thread], [0x5166, thread], [0x5167, thread], done],
  ];
}

function writeRank(name, rank, ranks, steps, isLean) {
  const file = new FxtFile(name);
  let seed = rank + 1, now = 1e9 * (rank + 1);
  const random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
  for (let worker = 0; worker < WORKERS; worker++) {
    file.event(now, 0x5100, 0x100, worker, worker, 0, worker, 1, FIRST_WORKER_THREAD + worker);
  }
  const meet = () => ranks > 1 && file.event(now, 0x5203, rank, ranks, RUN_KEY, 0, MPI_THREAD);
  if (ranks > 1) file.event(now, 0x5201, rank, ranks, MPI_THREAD);
  meet();
  for (let step = 0; step < steps; step++, now += STEP_NS) {
    const timed = [], free = Array(WORKERS).fill(now + 100_000), firstJob = 1 + step * TILES;
    const spread = (events, from) => events.forEach((event, index) => timed.push([from + 60 * index, ...event]));
    for (let tile = 0; tile < TILES; tile++) {
      const worker = tile % WORKERS, name = KERNELS[(step + tile) % KERNELS.length], start = free[worker];
      const [submission, begin, end] = taskEvents({ job: firstJob + tile, step, tile, worker, name }, isLean);
      const length = Math.round((random() < 0.01 ? 150_000 : 70_000) * (1 + random() / 10));
      spread(submission, now + 1000 * tile);
      spread(begin, start);
      spread(end, start + length);
      free[worker] += length + 1000;
    }
    // Each rank's last tile goes to the first tile of the next.
    const last = now + STEP_NS - 20_000;
    if (rank + 1 < ranks) timed.push([last, 0x5205, 0x100, rank + 1, step, TILE_BYTES, firstJob + TILES - 1, 0, 0, MPI_THREAD]);
    if (rank > 0) timed.push([last + 10_000, 0x521b, rank - 1, step, firstJob + TILES, MPI_THREAD, 0]);
    timed.sort(([a], [b]) => a - b).forEach(event => file.event(...event));
  }
  meet();
  file.flush();
  fs.closeSync(file.descriptor);
  return file.events;
}

export function writeFxtRun(folder, ranks, leastTasks, isLean = false) {
  const steps = Math.ceil(leastTasks / ranks / TILES);
  fs.mkdirSync(folder, { recursive: true });
  const files = Array.from({ length: ranks }, (_, rank) => path.join(folder, `prof_file_bench_${rank}`));
  const events = files.reduce((sum, name, rank) => sum + writeRank(name, rank, ranks, steps, isLean), 0);
  return { files, events, tasks: steps * ranks * TILES };
}

if (import.meta.main) {
  const [folder, ranks, tasks, option] = process.argv.slice(2);
  console.log(writeFxtRun(folder, Number(ranks), Number(tasks), option === '--lean'));
}
