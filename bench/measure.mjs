// Time and peak memory, of a command and of a page. Memory is read from Linux's /proc.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { launchOptions } from '../tests/browser/chromium.mjs';
import { serve } from '../tests/browser/host.mjs';
import { cache, rounds } from './setting.mjs';

const SAMPLE_EVERY_MS = 100, PATIENCE_MS = 600_000;

export function command(program, ...args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync('/usr/bin/time', ['--format', '%M', program, ...args.map(String)], { encoding: 'utf8', maxBuffer: 1 << 30 });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${program} ${args.join(' ')}: ${stderr}`);
  return { seconds, mib: Number(stderr.trim().split('\n').at(-1)) / 1024, output: stdout };
}

// Mapped files are left out: they are the browser's own code, and the system's cache of the trace.
function ownMib(pid) {
  try {
    const sizes = fs.readFileSync(`/proc/${pid}/status`, 'utf8').matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm);
    return sizes.reduce((sum, [, kib]) => sum + kib / 1024, 0);
  } catch {
    return 0;
  }
}

// Runs `body` on a new browser that is served `folder`. Its profile is on disk, where browser storage then is too.
// `body` gets the page, the host, and a function that starts to follow the memory of all of the browser's processes.
export async function browse(folder, body) {
  using profile = fs.mkdtempDisposableSync(path.join(cache, 'profile-'));
  const host = await serve(folder);
  const context = await chromium.launchPersistentContext(profile.path, {
    ...launchOptions, viewport: { width: 1600, height: 1000 }, serviceWorkers: 'block', downloadsPath: profile.path,
  });
  const [page] = context.pages(), session = await context.browser().newBrowserCDPSession();
  let timer;
  // Gives a function that tells the peak so far, above the memory of now.
  async function followMemory() {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    const now = () => processInfo.reduce((sum, { id }) => sum + ownMib(id), 0), before = now();
    let peak = before;
    const sample = () => (peak = Math.max(peak, now())) - before;
    timer = setInterval(sample, SAMPLE_EVERY_MS);
    return sample;
  }
  page.setDefaultTimeout(PATIENCE_MS);
  try {
    const stuck = setTimeout(PATIENCE_MS, null, { ref: false }).then(() => Promise.reject(new Error('the page is stuck')));
    return await Promise.race([body({ page, host, followMemory }), stuck]);
  } finally {
    clearInterval(timer);
    await context.close();
    host.close();
  }
}

export const median = (values, key = value => value) => values.toSorted((a, b) => key(a) - key(b))[values.length >> 1];

// The contestants take turns, so that a busy moment of the machine favours none. Each keeps its median run.
export async function race(...contestants) {
  const runs = contestants.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contestant] of contestants.entries()) runs[index].push(await contestant());
  }
  return runs.map(own => median(own, run => run.seconds));
}
