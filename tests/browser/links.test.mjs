// Links to a view, notes, tours and the gallery. Each link is followed in a fresh profile.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { cli, demo, drop, fixture, freshPage, open, pageTest, press, reaches, root, scratch, settle, show, site } from './support.mjs';

const MARKUP = '<img src=x onerror="throw 1"> & <b>bold</b>';
const options = { permissions: ['clipboard-read', 'clipboard-write'] };

async function copiedLink(page) {
  await press(page, 'Copy link');
  await page.getByText('The link is copied.').waitFor();
  await press(page, 'Close');
  return page.evaluate(() => navigator.clipboard.readText());
}

async function visit(page, url) {
  await page.goto(url);
  await reaches(page, 'ready');
  await settle(page);
}

// The pixels of the timelines, and all the text and settings around them.
async function looks(page) {
  await page.evaluate(() => tracedrop.summary());
  await page.locator('.first-findings[data-is-current=false]').waitFor({ state: 'detached' });
  await settle(page);
  return page.evaluate(() => ({
    pixels: [...document.querySelectorAll('.frame canvas')].map(canvas => canvas.toDataURL()),
    text: document.querySelector('main').innerText,
    inputs: [...document.querySelectorAll('main input')].map(input => `${input.value} ${input.checked}`),
  }));
}

async function assertRestored(page, link, prepare = () => {}) {
  const expected = await looks(page);
  await freshPage(async other => {
    await other.goto(link);
    await prepare(other);
    await reaches(other, 'ready');
    await other.locator('.frame').nth(expected.pixels.length - 1).waitFor();
    const { pixels, ...rest } = await looks(other);
    assert.deepEqual(rest, { text: expected.text, inputs: expected.inputs });
    assert.ok(pixels.every((own, index) => own === expected.pixels[index]), 'the timelines differ');
  });
}

async function explore(page) {
  await show(page, 0.01, 0.03);
  await page.getByLabel('Filter lanes').fill('2-11');
  await page.getByLabel('Search functions').fill('eos_table');
  await settle(page);
  await press(page, 'Longest');
  await press(page, 'Messages');
}

pageTest('a copied link restores the range, lanes, search, pick and panel, and so does a reload', async page => {
  await press(page, 'Try a demo');
  await explore(page);
  const link = await copiedLink(page);
  assert.match(link, /\/course\/viewer\/\?trace=demos\/stencil\.tar\.gz#v=1&from=/);
  await assertRestored(page, link);
  await page.waitForURL(link);
}, options);

pageTest('a link to a local trace names it, refuses another, and restores the view on the drop', async page => {
  await open(page, demo);
  await explore(page);
  await assertRestored(page, await copiedLink(page), async other => {
    assert.match(await other.getByRole('status').innerText(), /stencil\.tar\.gz\/stencil\/traces\.otf2/);
    await open(other, fixture('paje-syntax'));
    await other.locator('.remark', { hasText: 'another trace' }).waitFor();
    assert.equal(await other.getByLabel('Search functions').inputValue(), '');
    await drop(other, demo);
    await other.locator('.trace-name', { hasText: 'traces.otf2' }).waitFor();
  });
}, options);

pageTest('a link restores a prediction with its pick, and the machine of a replay', async page => {
  await visit(page, `${site}?trace=demos/network.tdrop`);
  await press(page, 'Diagnosis');
  await press(page, 'Other');
  await page.getByLabel('Latency, in steps').fill('8');
  await press(page, 'Show the predicted timeline');
  await page.getByText('All views show a prediction').waitFor();
  await page.getByLabel('Search functions').fill('Recv');
  await settle(page);
  await press(page, 'Longest');
  await assertRestored(page, await copiedLink(page));

  await open(page, fixture('dimemas-tasks'));
  await page.getByLabel('Latency, in steps').fill('8');
  await assertRestored(page, await copiedLink(page), async other => {
    await reaches(other, 'empty');
    await drop(other, fixture('dimemas-tasks'));
  });
}, options);

pageTest('a link restores the second trace of a comparison', async page => {
  await visit(page, `${site}?trace=demos/before.tdrop`);
  await press(page, 'Compare');
  await page.evaluate(() => tracedrop.open('demos/after.tdrop'));
  await page.getByText('Differences by function').waitFor();
  await assertRestored(page, await copiedLink(page), other => other.getByText('Differences by function').waitFor());
}, options);

pageTest('a new fragment is followed in place, and one that does not fit says so', async page => {
  const address = `${site}?trace=demos/imbalance.tdrop`;
  await visit(page, address);
  await page.goto(`${address}#v=1&search=Allreduce&pin=nobody`);
  assert.match(await page.locator('.remark').innerText(), /left out: pin/);
  assert.equal(await page.getByLabel('Search functions').inputValue(), 'Allreduce');
  await page.goBack();
  await page.waitForFunction(() => document.querySelector('.search input').value === '');
  await page.goto(`${address}#v=2&search=Allreduce`);
  assert.match(await page.locator('.remark').innerText(), /newer tracedrop/);
});

pageTest('notes and a tour travel as text, in a link and in a packed file', async page => {
  await press(page, 'Try a demo');
  for (const [number, from_s] of [[1, 0.01], [2, 0.02]]) {
    await show(page, from_s, from_s + 0.01);
    await press(page, 'Notes and tour');
    await press(page, 'Pin a note');
    await page.getByLabel(`Note ${number}`, { exact: true }).fill(`${number} ${MARKUP}`);
    await press(page, 'Add this view as a step');
    await page.getByLabel(`Step ${number}`, { exact: true }).fill(`See ${number}\n${MARKUP}`);
    await press(page, 'Close');
  }
  const link = await copiedLink(page), file = path.join(scratch, 'guided.tdrop');
  await press(page, 'Save as');
  await page.getByLabel('Format').selectOption({ label: 'Packed (.tdrop)' });
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save')]);
  await download.saveAs(file);
  for (const arrive of [other => visit(other, link), async other => (await other.goto(site), await reaches(other, 'empty'), open(other, file))]) {
    await freshPage(async other => {
      await arrive(other);
      for (const [number, button] of [[1, 'Start the tour'], [2, 'Next']]) {
        await press(other, button);
        await other.getByRole('note').filter({ hasText: `${number} ${MARKUP}` }).waitFor();
        assert.equal(await other.getByRole('note').count(), 1);
        assert.equal(await other.locator('.tour p').innerText(), `See ${number}\n${MARKUP}`);
      }
      assert.equal(await other.locator('#app img').count(), 0);
    });
  }
}, options);

for (const { title, steps } of JSON.parse(fs.readFileSync(path.join(root, 'demos/gallery.json'))).traces) {
  pageTest(`the gallery opens “${title}”, and each step of its tour fits it`, async page => {
    const card = page.getByRole('link', { name: title });
    assert.ok(await card.locator('img').evaluate(async image => (await image.decode(), image.naturalWidth)) > 0);
    await card.click();
    for (let step = 1; step <= steps; step++) {
      await page.getByText(`Step ${step} of ${steps}`).waitFor();
      await page.evaluate(() => tracedrop.summary());
      await settle(page);
      assert.equal(await page.locator('.remark, .stage .note, .notice.grave').count(), 0);
      if (step === steps) assert.match(await page.locator('.tour small').innerText(), /^Recorded with/);
      await press(page, step < steps ? 'Next' : 'Finish');
    }
    assert.equal(await page.locator('.tour').count(), 0);
  });
}

pageTest('an embedded view is bare, leads to the full page, and leaves the history alone', async page => {
  await visit(page, `${site}?trace=demos/serialised.tdrop&embed#v=1&tour=2`);
  assert.equal(await page.locator('header:visible, aside:visible, .toolbar:visible').count(), 0);
  assert.ok((await page.locator('.stage').boundingBox()).width > 500);
  const entries = await page.evaluate(() => history.length);
  await press(page, 'Next');
  const full = page.locator('a[href*="step=3"]', { hasText: 'Open in tracedrop' });
  assert.match(await full.getAttribute('href'), /\?trace=demos\/serialised\.tdrop#v=1&from=0\.0075/);
  assert.equal(await page.evaluate(() => history.length), entries);
}, { viewport: { width: 700, height: 400 } });

pageTest('a packed file on disk gives its trace’s figures, and says when it is damaged', async page => {
  const file = path.join(scratch, 'run.tdrop');
  cli('convert', demo, '-o', file);
  await open(page, file);
  assert.deepEqual(await page.evaluate(() => tracedrop.summary()), { ...JSON.parse(cli('summary', demo, '--json')), format: 'tdrop' });
  const bytes = fs.readFileSync(file);
  bytes[bytes.length - 2000] ^= 1;
  fs.writeFileSync(path.join(scratch, 'damaged.tdrop'), bytes);
  await drop(page, path.join(scratch, 'damaged.tdrop'));
  await page.getByRole('alert').filter({ hasText: /damaged\.tdrop is damaged/ }).waitFor();
});
