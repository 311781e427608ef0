// A teacher's copy of the site, on hosts of several kinds, and offline.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { test } from 'node:test';
import { serve } from './host.mjs';
import { cli, cliJson, fixture, freshPage, open, press, reaches, root, scratch, settle, show, writeTrace } from './support.mjs';

const LARGE = 'traces/large.tdrop', TITLE = '<i>Large</i> & slow';
const folder = path.join(scratch, 'tracedrop-site'), large = path.join(folder, LARGE);
execFileSync('tar', ['-xzf', execFileSync(path.join(root, 'dev'), ['package', '--no-build'], { encoding: 'utf8' }).trim(), '-C', scratch]);
const calls = lane => Array.from({ length: 150_000 }, (_, index) => [`f${(index * index + lane) % 11}`, 1e5 * index, 1e5 * index + 1 + index ** 3 % 99_991]);
cli('publish', writeTrace('large', [0, 1, 2, 3].map(calls)), '--into', folder, '--title', TITLE);
const { size } = fs.statSync(large);

const isLarge = request => request.url.endsWith(`/${LARGE}`);
const summary = async (page, window) => (await reaches(page, 'ready'), page.evaluate(window => tracedrop.summary(window), window));
const alert = async page => (await reaches(page, 'error'), page.getByRole('alert').innerText());

function hostTest(name, body, { host: hostOptions, ...options } = {}) {
  test(name, async context => {
    const host = await serve(folder, hostOptions);
    context.after(host.close);
    await freshPage(page => body(page, host, context), options);
  });
}

hostTest('a published trace heads the gallery, and from a host with ranges only what is shown is fetched', async (page, host) => {
  await page.goto(host.url);
  assert.equal(await page.locator('.gallery h3').first().innerText(), TITLE);
  await page.locator('.gallery a').first().click();
  await reaches(page, 'ready');
  await show(page, 5, 5.01);
  assert.deepEqual(await summary(page, { from_s: 5, to_s: 5.01 }), cliJson('summary', large, '--from', 5, '--to', 5.01));
  assert.ok(host.bytesOf(LARGE) < size / 3, `${host.bytesOf(LARGE)} of ${size} bytes`);
  await press(page, 'Look for causes');
  await page.locator('.first-findings[data-is-current=true]').waitFor();
});

hostTest('from a host without ranges it is downloaded once, with progress', async (page, host) => {
  const bytes = fs.readFileSync(large), progress = page.getByText(/^Downloading .* of /);
  let requests = 0;
  host.intercept = (request, response) => isLarge(request) && (async () => {
    requests++;
    response.writeHead(200, { 'content-length': size });
    let sent = 0;
    for (; sent < 200_000 && !await progress.count(); sent += 1000) {
      response.write(bytes.subarray(sent, sent + 1000));
      await page.waitForTimeout(100);
    }
    response.end(bytes.subarray(sent));
  })();
  await page.goto(`${host.url}?trace=${LARGE}#v=1&from=5&to=6`);
  await progress.waitFor();
  assert.deepEqual(await summary(page), cliJson('summary', large));
  assert.match(await page.locator('.scope').innerText(), /Visible: 5/);
  assert.equal(requests, 1);
}, { host: { ranges: false } });

for (const main of ['otf-every-record/all.otf', 'otf2-every-record/traces.otf2', 'paraver-ring/ring.prv.gz', 'fxt-cholesky/prof_file_student_1.gz']) {
  hostTest(`${main} is opened with its siblings`, async (page, host) => {
    const name = path.dirname(main);
    fs.cpSync(fixture(name), path.join(folder, 'raw #1', name), { recursive: true });
    await page.goto(`${host.url}?trace=${encodeURIComponent(`raw%20%231/${main}`)}`);
    const { notices, ...figures } = await summary(page), { notices: expectedNotices, ...expected } = cliJson('summary', fixture(name));
    assert.deepEqual([figures, notices.length], [expected, expectedNotices.length]);
  }, { host: { ranges: false } });
}

hostTest('a missing file, a web page and a foreign scheme are each explained', async (page, host) => {
  for (const [url, cause] of [['none.tdrop', /none\.tdrop was not found/], ['index.html', /is a web page/], ['javascript:alert(1)', /not the address of a file/]]) {
    await page.goto(`${host.url}?trace=${url}`);
    assert.match(await alert(page), cause);
  }
});

hostTest('another host is read by ranges if it allows that, and else the page says what is wrong', async (page, host, context) => {
  const pem = path.join(scratch, 'host.pem');
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=127.0.0.1', '-keyout', pem, '-out', `${pem}.crt`], { stdio: 'pipe' });
  const create = answer => https.createServer({ key: fs.readFileSync(pem), cert: fs.readFileSync(`${pem}.crt`) }, answer);
  const other = await serve(folder, { create });
  context.after(other.close);
  await page.goto(`${host.url}?trace=${other.url}${LARGE}`);
  assert.match(await alert(page), /does not let other sites read it/);
  Object.assign(other, { headers: { 'access-control-allow-origin': '*' }, sent: [] });
  await press(page, 'Try again');
  assert.deepEqual(await summary(page, { from_s: 1, to_s: 2 }), cliJson('summary', large, '--from', 1, '--to', 2));
  assert.ok(other.bytesOf(LARGE) < size / 2);
}, { ignoreHTTPSErrors: true });

hostTest('a connection that drops, at first or later, can be tried again with the same view', async (page, host) => {
  const cut = (request, response) => isLarge(request) &&
    response.writeHead(206, { 'content-length': 1 << 18 }).write('\x89', () => response.destroy()) !== undefined;
  const failAndRetry = async () => {
    assert.match(await alert(page), /connection failed or was lost/);
    host.intercept = () => false;
    await press(page, 'Try again');
    await reaches(page, 'ready');
    await settle(page);
    assert.match(await page.locator('.scope').innerText(), /Visible: 5/);
  };
  host.intercept = cut;
  await page.goto(`${host.url}?trace=${LARGE}#v=1&from=5&to=6`);
  await failAndRetry();
  host.intercept = cut;
  await assert.rejects(summary(page, { from_s: 11, to_s: 12 }));
  await failAndRetry();
});

hostTest('a file that is replaced or cut on its host gives no figure', async (page, host, context) => {
  const copy = path.join(folder, 'traces/copy.tdrop'), bytes = fs.readFileSync(large);
  cli('publish', large, '--into', folder, '--name', 'retitled', '--title', TITLE.toUpperCase(), '--description', 'Another');
  context.after(() => fs.rmSync(copy));
  for (const [replacement, cause] of [[fs.readFileSync(path.join(folder, 'traces/retitled.tdrop')), /replaced while it was open/], [bytes.subarray(0, size >> 1), /cut short/]]) {
    fs.writeFileSync(copy, bytes);
    await page.goto(`${host.url}?trace=traces/copy.tdrop`);
    await reaches(page, 'ready');
    await settle(page);
    fs.writeFileSync(copy, replacement);
    await assert.rejects(summary(page, { from_s: 11, to_s: 12 }));
    assert.match(await alert(page), cause);
  }
});

const isKept = page => page.waitForFunction(() => navigator.serviceWorker.controller);

hostTest('after one visit the gallery, its links and dropped traces work with the host gone', async (page, host) => {
  await page.goto(host.url);
  await isKept(page);
  await press(page, 'Try a demo');
  await reaches(page, 'ready');
  await page.waitForFunction(() => caches.match('demos/stencil.tar.gz'));
  host.close();
  await page.reload();
  assert.equal((await summary(page)).locations, 16);
  await page.goto(host.url);
  await page.getByRole('link', { name: 'Late sender' }).click();
  await page.getByText('Step 1 of').waitFor();
  assert.equal((await summary(page)).messages.matched, 60);
  await open(page, fixture('otf2-every-record'));
  await page.goto(`${host.url}?trace=${LARGE}`);
  assert.match(await alert(page), /connection failed/);
}, { serviceWorkers: 'allow' });

hostTest('an update brings its own worker, online and then offline', async (page, host) => {
  // A later build, as Trunk hands it to the script. Its worker says who it is.
  const later = path.join(scratch, 'later'), at = name => path.join(later, name);
  fs.cpSync(folder, later, { recursive: true });
  const html = fs.readFileSync(at('index.html'), 'utf8'), [worker] = html.match(/worker-\d+/);
  fs.writeFileSync(at('index.html'), html.replace(worker, '__WORKER__'));
  fs.renameSync(at(`${worker}.wasm`), at('worker_bg.wasm'));
  fs.renameSync(at(`${worker}.js`), at('worker.js'));
  fs.appendFileSync(at('worker.js'), '\nself.isLater = true;');
  fs.copyFileSync(path.join(root, 'web/service-worker.js'), at('service-worker.js'));
  execFileSync('sh', [path.join(root, 'web/finish-site.sh')], { env: { ...process.env, TRUNK_STAGING_DIR: later } });
  const isLater = async () => {
    await page.goto(`${host.url}?trace=demos/lock.tdrop`);
    await reaches(page, 'ready');
    return (await Promise.any(page.workers().map(own => own.evaluate(() => self.isLater === true))));
  };
  const builds = () => page.evaluate(async () => (await caches.keys()).filter(name => name.includes(' app ')).join());
  assert.equal(await isLater(), false);
  await isKept(page);
  const first = await builds();
  host.folder = later;
  assert.equal(await isLater(), true);
  while ((await builds()).includes(first)) await page.waitForTimeout(100);
  host.close();
  assert.equal(await isLater(), true);
}, { serviceWorkers: 'allow' });
