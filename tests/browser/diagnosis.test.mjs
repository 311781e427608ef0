// Findings, waits, what-if and comparison, against the command line.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { cli, cliJson, demo, drop, fixture, open, pageTest, press, saved, settle, show, writeTrace } from './support.mjs';

const csv = async (page, title) => String(await saved(page, title, 'CSV'));
const pixels = page => page.locator('.stage canvas').first().evaluate(canvas => canvas.toDataURL());
const end = page => page.getByLabel('to', { exact: true }).inputValue();

pageTest('the first screen names the cause, and “show me” leads to its worst instance', async page => {
  const [finding] = cliJson('diagnose', demo).findings;
  await open(page, demo);
  await page.getByRole('region', { name: 'Main findings' }).getByText(finding.text).waitFor();
  await press(page, 'Show me');
  const [from, to] = (await page.locator('input.time').evaluateAll(inputs => inputs.map(input => input.value))).map(text => parseFloat(text) / 1000);
  assert.ok(from < finding.worst_s[0] && finding.worst_s[1] < to && to - from < 0.005);
  assert.equal(await page.locator('.panel .highlighted th').textContent(), finding.region);
  assert.ok(await page.getByRole('checkbox', { name: 'Waits' }).isChecked());
});

pageTest('the diagnosis has the command line’s figures, for the run and for a marked range', async page => {
  await open(page, demo);
  await press(page, 'Diagnosis');
  for (const [title, by] of [['Waits by kind', 'kind'], ['Waits by call path', 'site'], ['Waits by lane', 'lane'],
    ['Who waits for whom', 'cause'], ['Critical path', 'path']]) {
    assert.equal(await csv(page, title), cli('diagnose', demo, '--by', by, '--csv'));
  }
  const parallel = () => page.locator('.factors b').first().innerText();
  const percent = (...options) => `${(100 * cliJson('diagnose', demo, ...options).efficiency.parallel).toFixed(1)}%`;
  assert.equal(await parallel(), percent());
  await show(page, 0, 0.01);
  const { x, y, width } = await page.locator('.axis').boundingBox();
  await page.mouse.move(x, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + width + 9, y + 5, { steps: 3 });
  await page.mouse.up();
  await settle(page);
  assert.equal(await parallel(), percent('--to', 0.01));
});

pageTest('waits and the critical path are drawn on request', async page => {
  await open(page, demo);
  const seen = new Set([await pixels(page)]);
  for (const name of ['Waits', 'Critical path']) {
    await page.getByRole('checkbox', { name }).check();
    await show(page);
    seen.add(await pixels(page));
  }
  assert.equal(seen.size, 3);
});

pageTest('a what-if gives a run time and a timeline, and the summary stays as recorded', async page => {
  const { duration_s } = cliJson('replay', demo, '--faster', 'eos_table=2');
  await open(page, demo);
  await press(page, 'Diagnosis');
  await page.getByLabel('Faster functions').fill('eos_table');
  await page.keyboard.press('Enter');
  assert.equal(await page.locator('.forecast b').innerText(), `${(1000 * duration_s).toFixed(1)} ms`);
  await press(page, 'Show the predicted timeline');
  await page.getByText('All views show a prediction').waitFor();
  assert.ok(Math.abs(parseFloat(await end(page)) / 1000 - duration_s) < 1e-4);
  assert.deepEqual(await page.evaluate(() => tracedrop.summary()), cliJson('summary', demo));
  await press(page, 'Back to the recorded times');
  await show(page);
  assert.equal(await end(page), '38.73 ms');
});

pageTest('clocks that disagree are corrected, and the timeline can show either', async page => {
  const barriers = skew => [0, 1, 2].map(step => ['MPI_Barrier', skew + 1e6 * step + 9e5, skew + 1e6 * (step + 1)]);
  await open(page, writeTrace('skewed', [0, 0, 5e6].map(skew => [['main', skew, skew + 4e6], ...barriers(skew)])));
  await press(page, 'Diagnosis');
  assert.match(await page.locator('.panel .notice').first().innerText(), /clocks are up to 5\.00\sms apart/);
  assert.equal(await end(page), '9 ms');
  await press(page, 'Show the timeline on corrected clocks');
  await show(page);
  assert.equal(await end(page), '4 ms');
});

pageTest('a second trace is compared, with a timeline that zooms with the first', async page => {
  const other = fixture('otf2-every-record');
  await open(page, demo);
  await press(page, 'Compare');
  await drop(page, other);
  await page.getByRole('region', { name: 'Scaling, as a table' }).waitFor();
  assert.equal(await csv(page, 'Differences by function'), cli('compare', demo, other, '--csv'));
  await page.locator('.stage').last().hover();
  await page.mouse.wheel(0, -200);
  await settle(page);
  const axes = await page.locator('.axis canvas').evaluateAll(all => all.map(axis => axis.ariaLabel));
  assert.ok(axes.length === 2 && axes[0] === axes[1] && !axes[0].includes('38.7'), String(axes));
  await page.getByRole('button', { name: /^Remove/ }).click();
  await settle(page);
  assert.equal(await page.locator('.stage').count(), 1);
});

const corpus = process.env.TRACEDROP_CORPORA?.split(':').find(folder => folder.endsWith('otf2'));

test('corpus: the planted faults are found', { skip: !corpus }, () => {
  assert.equal(cliJson('diagnose', path.join(corpus, 'eztrace-late-sender')).waits_s.late_sender.toFixed(3), '1.008');
  const [{ lanes, region }] = cliJson('diagnose', path.join(corpus, 'eztrace-halo-imbalance')).findings;
  assert.deepEqual([lanes, region], [['rank 2'], 'compute']);
});
