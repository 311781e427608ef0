// The command line, and the files that tests give it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';

export const root = path.dirname(import.meta.dirname);
export const program = path.join(root, 'target/release/tracedrop');
export const demo = path.join(root, 'demos/stencil.tar.gz');
export const fixture = name => path.join(root, 'tests/fixtures', name);

// The files of a test trace as [path, content], unpacked if they are gzipped.
export const traceFiles = folder => fs.globSync('**', { cwd: folder })
  .filter(name => name !== 'expected.json' && fs.statSync(path.join(folder, name)).isFile())
  .map(name => [name, fs.readFileSync(path.join(folder, name))])
  .map(([name, content]) => name.endsWith('.gz') ? [name.slice(0, -3), gunzipSync(content)] : [name, content]);

export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tracedrop-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

export const run = (program, ...args) => execFileSync(program, args.map(String), { encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });
export const cli = (...args) => run(program, ...args);
export const cliJson = (...args) => JSON.parse(cli(...args, '--json'));
