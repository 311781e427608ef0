// Writes the first inputs of each subject into the folder that is named, in the form that subjects.rs reads.
import fs from 'node:fs';
import path from 'node:path';
import { writeDarshanLog } from '../bench/darshan.mjs';
import { writeRingRun } from '../bench/dimemas.mjs';
import { writeFxtRun } from '../bench/fxt.mjs';
import { writePabloRun } from '../bench/sddf.mjs';
import { cli, fixture, run, scratch, traceFiles } from '../tests/program.mjs';

const FILE_SEPARATOR = Buffer.from('\0next file\0'), LONGEST_FILE_BYTES = 16 << 10;

const joined = folder => Buffer.concat(traceFiles(folder)
  .flatMap(([name, content]) => [Buffer.from(`${name}\n`), content.subarray(0, LONGEST_FILE_BYTES), FILE_SEPARATOR]));

function written(write) {
  const folder = fs.mkdtempSync(path.join(scratch, 'seed-'));
  write(folder);
  return joined(folder);
}

const kept = name => joined(fixture(name));
const converted = ending => written(folder => cli('convert', fixture('otf2-every-record'), '-o', `${folder}/run.${ending}`));
const archived = command => written(folder => run('sh', '-c', `cd "$0" && ${command} "$1" .`, fixture('paje-syntax'), `${folder}/run.zip`));

const SEEDS = {
  otf: [kept('otf-every-record')],
  otf2: [kept('otf2-every-record'), kept('otf2-posix-io')],
  fxt: [kept('fxt-cholesky'), written(folder => writeFxtRun(folder, 2, 8, true))],
  counts: [kept('starpu-counts')],
  paje: [kept('paje-syntax'), converted('paje')],
  paraver: [kept('paraver-ring'), converted('prv')],
  dimemas: [kept('dimemas-tasks'), written(folder => writeRingRun(folder, 2, 40))],
  sddf: [written(folder => writePabloRun(folder, 2, 20))],
  darshan: [written(folder => writeDarshanLog(`${folder}/run.darshan`, 2, 4))],
  chrome: [converted('json')],
  archive: ['tar -cf', 'tar -czf', 'tar -cjf', 'tar -cJf', 'tar --zstd -cf', 'zip -qr'].map(archived),
  packed: [converted('tdrop')],
  link: fs.readFileSync(fixture('packed/1-links.txt'), 'utf8').trim().split('\n').map(fragment => `#${fragment}`),
};

for (const [subject, seeds] of Object.entries(SEEDS)) {
  const folder = path.join(process.argv[2], subject);
  fs.mkdirSync(folder, { recursive: true });
  seeds.forEach((seed, index) => fs.writeFileSync(path.join(folder, `seed-${index}`), seed));
}
