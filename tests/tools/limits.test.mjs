// Input past a limit is refused with its cause, within a cap on memory and on processor time.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync, zstdCompressSync } from 'node:zlib';
import { cli, demo, program, run, scratch } from '../program.mjs';
import { toolTest } from './support.mjs';

const MIB = 1 << 20;

// Compressed streams may follow one another, so a huge file takes no time to make.
const repeated = (compress, start, piece, mib) => Buffer.concat([compress(start), ...Array(mib).fill(compress(Buffer.alloc(MIB, piece)))]);

function converted(ending) {
  cli('convert', demo, '-o', path.join(scratch, `run.${ending}`), '--force');
  return fs.readFileSync(path.join(scratch, `run.${ending}`));
}

function tarOf(name, content) {
  fs.writeFileSync(path.join(scratch, name), content);
  run('tar', '-cf', path.join(scratch, 'made.tar'), '-C', scratch, name);
  return fs.readFileSync(path.join(scratch, 'made.tar'));
}

const CASES = {
  'a line without end': [() => repeated(gzipSync, converted('paje'), 'x', 4096), /line longer than 64 MiB/],
  'an event without end': [() => repeated(gzipSync, '[{"ph":"X","ts":0,"dur":1,"name":"a"},{"name":"', 'x', 4096), /64 MiB/],
  'a file that unpacks to 100 GiB': [() => repeated(zstdCompressSync, converted('paje'), `# ${'-'.repeat(1021)}\n`, 102_400), /more than 1000 times its size/],
  'an archive that unpacks to 100 GiB': [() => repeated(zstdCompressSync, tarOf('a', 'a'), 0, 102_400), /more than 1000 times its size/],
  'archives in archives': [() => [1, 2, 3].reduce(inner => tarOf('box', inner), fs.readFileSync(demo)), /nested more than 3 deep/],
};

function summarised(content) {
  const file = path.join(scratch, 'input');
  fs.writeFileSync(file, content);
  return spawnSync('prlimit', [`--data=${1024 * MIB}`, '--cpu=20', program, 'summary', file], { encoding: 'utf8' });
}

toolTest('prlimit', 'threads that a header only declares take no memory', () => {
  assert.equal(summarised('#Paraver (01/02/26 at 10:00):40_ns:1(2):1:1(4000000000:1),0\n1:1:1:1:1:0:40:1\n').status, 0);
});

for (const [name, [make, cause]] of Object.entries(CASES)) {
  toolTest('prlimit', `refused: ${name}`, () => {
    const { status, stderr } = summarised(make());
    assert.match(stderr, cause);
    assert.equal(status, 1);
  });
}
