// What the usual programs compress is read as the plain file is.
import assert from 'node:assert/strict';
import path from 'node:path';
import { cli, cliJson, demo, run, scratch } from '../program.mjs';
import { toolTest } from './support.mjs';

const COMPRESSORS = { gz: ['gzip'], zst: ['zstd', '--long'], xz: ['xz', '--threads=2', '--block-size=100k'], bz2: ['bzip2', '-1'] };

for (const [ending, command] of Object.entries(COMPRESSORS)) {
  toolTest(command[0], `a trace of one file opens from .${ending}`, () => {
    for (const format of ['json', 'paje', 'prv']) {
      const file = path.join(scratch, `${ending}.${format}`);
      cli('convert', demo, '-o', file);
      const plain = cliJson('summary', file);
      run(...command, '-k', file);
      assert.deepEqual(cliJson('summary', `${file}.${ending}`), plain);
    }
  });
}
