// Getting a trace into the page.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cliJson, demo, drop, fixture, open, pageTest, press, reaches, scratch, site, writeTrace } from './support.mjs';

const summary = (page, window) => page.evaluate(window => tracedrop.summary(window), window);
const alert = async page => (await reaches(page, 'error'), page.getByRole('alert').innerText());

// Every figure of `expected` is in `actual`, but for rounding. A count of 0 may be left out.
function assertHolds(actual, expected, place = '') {
  if (typeof expected === 'object') {
    for (const [key, value] of Object.entries(expected)) assertHolds(actual?.[key], value, `${place}/${key}`);
  } else if (typeof expected === 'number') {
    const allowed = Number.isInteger(expected) ? 0 : 1e-6 + 1e-5 * Math.abs(expected);
    assert.ok(Math.abs((actual ?? 0) - expected) <= allowed, `${place}: ${actual} is not ${expected}`);
  } else {
    assert.equal(actual, expected, place);
  }
}

const expectedIn = folder => JSON.parse(fs.readFileSync(path.join(folder, 'expected.json')));

function longTrace() {
  const calls = Array.from({ length: 200_000 }, (_, index) => [`f${index % 7}`, 10 * index, 10 * index + 8]);
  return writeTrace('long', [calls, calls, calls, calls]);
}

for (const name of ['otf-every-record', 'otf2-every-record']) {
  pageTest(`a dropped ${name} gives the reference library's figures, and makes no request`, async page => {
    const requests = [];
    page.context().on('request', request => requests.push(request.url()));
    await open(page, fixture(name));
    assertHolds(await summary(page), expectedIn(fixture(name)));
    assert.deepEqual(requests.filter(url => !url.startsWith('blob:')), []);
  });
}

for (const corpus of process.env.TRACEDROP_CORPORA?.split(':') ?? []) {
  for (const folder of fs.readdirSync(corpus).map(name => path.join(corpus, name))) {
    pageTest(`corpus: ${path.relative(path.dirname(corpus), folder)}`, async page => {
      const expected = expectedIn(folder);
      await drop(page, folder);
      if (expected.error) return assert.ok((await alert(page)).includes(expected.error));
      // A folder that also holds the results of a cut offers a choice.
      const choice = page.getByRole('button', { name: `${path.basename(folder)}/${expected.open}` });
      await choice.or(page.locator('body[data-state=ready]')).waitFor({ state: 'attached' });
      if (await choice.count()) await choice.click();
      await reaches(page, 'ready');
      assertHolds(await summary(page), expected.summary);
    });
  }
}

pageTest('files, a folder and an archive all give the command line’s summary', async page => {
  const folder = fixture('otf-every-record'), archive = path.join(scratch, 'run.tgz');
  execFileSync('tar', ['-czf', archive, '-C', folder, '.']);
  const files = fs.readdirSync(folder).map(name => path.join(folder, name));
  for (const [input, chosen] of [['#open-files', files], ['#open-folder', folder], ['#open-files', archive]]) {
    await page.setInputFiles(input, chosen);
    assert.deepEqual(await summary(page), cliJson('summary', folder));
  }
});

pageTest('the demo opens with one click, and a window of it equals the command line’s', async page => {
  await press(page, 'Try a demo');
  assert.deepEqual(await summary(page, { from_s: 0.01, to_s: 0.02 }), cliJson('summary', demo, '--from', 0.01, '--to', 0.02));
  assert.equal(await page.locator('.labels .name').nth(10).innerText(), 'rank 10');
});

pageTest('an address opens its trace, or says why not', async page => {
  await page.goto(`${site}?trace=demos/stencil.tar.gz`);
  await reaches(page, 'ready');
  assert.equal((await summary(page)).locations, 16);
  await page.goto(`${site}?trace=demos/none.zip`);
  assert.match(await alert(page), /none\.zip was not found \(status 404\)/);
});

pageTest('several traces in one drop offer a choice', async page => {
  await drop(page, fixture('otf-every-record'), fixture('otf2-every-record'));
  await page.getByRole('button', { name: /traces\.otf2/ }).click();
  assert.equal((await summary(page)).format, 'otf2');
});

pageTest('bad input names its cause, and the next drop works', async page => {
  const written = (name, content) => (fs.writeFileSync(path.join(scratch, name), content), path.join(scratch, name));
  for (const [file, cause] of [
    [written('empty.otf', ''), /empty\.otf is empty/],
    [written('serif.otf', 'OTTO\0\x0a\0\x80\0\x03\0\x20CFF '), /OpenType font/],
    [written('notes.txt', 'Dear diary\n'), /notes\.txt is in no format/],
    [path.join(fixture('otf-every-record'), 'all.otf'), /all\.0\.def.* is missing/],
    [path.join(fixture('otf2-every-record'), 'traces.otf2'), /traces\.def.* is missing/],
  ]) {
    await drop(page, file);
    await page.getByRole('alert').filter({ hasText: cause }).waitFor();
  }
  await open(page, demo);
  assert.equal(await page.getByRole('alert').count(), 0);
});

pageTest('a trace cut short opens as far as it goes, and says so', async page => {
  const folder = writeTrace('cut', [[['main', 0, 100], ['solve', 10, 50]], [['main', 0, 100]]]);
  const events = path.join(folder, 'cut.1.events');
  fs.truncateSync(events, fs.statSync(events).size - 8);
  await open(page, folder);
  assert.equal((await summary(page)).regions.solve.calls, 1);
  await page.locator('header .notices').click();
  assert.match(await page.locator('.notice').first().innerText(), /cut\.1\.events/);
});

pageTest('a second drop replaces a load under way', async page => {
  await drop(page, longTrace());
  await reaches(page, 'loading');
  await drop(page, demo);
  await page.getByText('traces.otf2').waitFor();
  assert.deepEqual(await summary(page), cliJson('summary', demo));
});

pageTest('a load can be cancelled, which ends its workers', async page => {
  // As soon as the workers have planned the load, which a test outside the page could be too slow for.
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (...letter) {
      setTimeout(() => document.querySelector('.loading button')?.click());
      return postMessage.apply(this, letter);
    };
  });
  const ended = page.workers().map(worker => worker.waitForEvent('close'));
  await drop(page, longTrace());
  await Promise.all(ended);
  await reaches(page, 'empty');
  await assert.rejects(summary(page), /No trace is open/);
});
