// The packed file's size, what its first timeline costs over HTTP, and the size of the app.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { tracedropPage } from './page.mjs';

const megabytes = bytes => `${(bytes / 1e6).toFixed(2)} MB`;

export function appSize({ root, row, atMost }) {
  const site = path.join(root, 'dist'), files = fs.readdirSync(site).filter(name => /\.(html|css|js|wasm)$/.test(name));
  const gzipped = names => names.reduce((sum, name) => sum + gzipSync(fs.readFileSync(path.join(site, name)), { level: 9 }).length, 0);
  const worker = gzipped(files.filter(name => name.startsWith('worker-')));
  row('The app, gzipped', `page ${megabytes(gzipped(files) - worker)}, worker ${megabytes(worker)}`, '', ...atMost(gzipped(files) / 1e6, 1.5, ' MB'));
}

export async function packed({ scratch, root, program, measurePage, succeeded, row, atMost }, { file, truth }, checkTotals) {
  const site = `${scratch}/site`, name = 'traces/run.tdrop';
  fs.rmSync(site, { recursive: true, force: true });
  execFileSync(program, ['publish', file, '--into', site, '--site', path.join(root, 'dist'), '--name', 'run'], { stdio: 'pipe' });
  const facts = JSON.parse(execFileSync(program, ['about', `${site}/${name}`, '--json'], { stdio: 'pipe' }));
  const { size } = fs.statSync(`${site}/${name}`), events = facts.find(({ property }) => property === 'Events').value;
  row('Packed file', megabytes(size), '', ...atMost(size / events, 4, ' B/event'));

  const parts = [];
  succeeded(await measurePage({
    ...tracedropPage(root),
    root: site,
    async open(page) {
      page.on('response', response => response.url().endsWith(name) && parts.push(Number(response.headers()['content-length'])));
      await page.evaluate(name => tracedrop.open(name), name);
    },
    async after(page, { wallS, fetchedBytes }) {
      await page.waitForTimeout(2000);
      await page.locator('[aria-busy=true]').first().waitFor({ state: 'detached' });
      const atRest = `${megabytes(parts.reduce((sum, bytes) => sum + bytes))} in ${parts.length} requests`;
      row('Packed file over HTTP, first timeline', `${wallS.toFixed(2)} s; at rest ${atRest}`, '', ...atMost(fetchedBytes / 1e6, 3, ' MB'));
      checkTotals(await page.evaluate(() => tracedrop.summary()), truth);
    },
  }));
  fs.rmSync(site, { recursive: true });
}
