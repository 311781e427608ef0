// The main flows in Firefox, which Playwright cannot drive unless it is its own build.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import puppeteer from 'puppeteer-core';
import { cliJson, demo, fixture, root, run } from '../program.mjs';
import { toolTest } from '../tools/support.mjs';
import { serve } from './host.mjs';

const summary = (page, range) => page.evaluate(range => tracedrop.summary(range), range);

toolTest('firefox-esr', 'in Firefox', async test => {
  const host = await serve(path.join(root, 'dist'));
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath: run('sh', '-c', 'command -v firefox-esr').trim() });
  test.after(() => (host.close(), browser.close()));
  const page = await browser.newPage(), errors = [];
  page.on('pageerror', error => errors.push(error.message));
  await page.setViewport({ width: 1440, height: 900 });

  async function choose(query, ...files) {
    await page.goto(host.url + query);
    await page.waitForSelector('body[data-state=empty] .gallery');
    await (await page.$('#open-files')).uploadFile(...files);
    await page.waitForSelector('body[data-state=ready]');
  }

  await test.test('chosen files give the command line’s summary', async () => {
    for (const name of ['otf-every-record', 'paraver-ring', 'fxt-cholesky', 'dimemas-tasks']) {
      await choose('', ...fs.globSync(`${fixture(name)}/*`));
      assert.deepEqual(await summary(page), cliJson('summary', fixture(name)));
    }
  });

  await test.test('an archive is painted, diagnosed and summed over a window, from browser storage', async () => {
    await choose('?budget=1', demo);
    await page.waitForSelector('.first-findings[data-is-current=true]');
    const colours = await page.$eval('.frame canvas', canvas =>
      new Set(new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size);
    assert.ok(colours > 3, `${colours} colours`);
    assert.deepEqual(await summary(page, { from_s: 0.01, to_s: 0.02 }), cliJson('summary', demo, '--from', 0.01, '--to', 0.02));
  });

  await test.test('a link opens a packed trace', async () => {
    await page.goto(`${host.url}?trace=demos/late-sender.tdrop`);
    await page.waitForSelector('body[data-state=ready]');
    assert.deepEqual(await summary(page), cliJson('summary', path.join(root, 'demos/late-sender.tdrop')));
  });
  assert.deepEqual(errors, []);
});
