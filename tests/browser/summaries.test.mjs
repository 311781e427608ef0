// Each view beside the timeline, against the command line.
import assert from 'node:assert/strict';
import { cli, cliJson, demo, fixture, open, pageTest, press, saved, settle, show, writeTrace } from './support.mjs';

const WINDOW = ['--from', 0.01, '--to', 0.025];
const csv = async (page, title) => String(await saved(page, title, 'CSV'));
const rowsOf = (page, title) => page.getByRole('region', { name: `${title}, as a table` }).locator('tbody tr');

async function openWindow(page) {
  await open(page, demo);
  await show(page, 0.01, 0.025);
}

pageTest('the profile follows the range and the lanes, in each grouping', async page => {
  await openWindow(page);
  await page.getByLabel('Filter lanes').fill('8-11');
  for (const [button, by] of [['Function', 'region'], ['Group', 'group'], ['Category', 'category']]) {
    await press(page, button);
    assert.equal(await csv(page, 'Profile'), cli('profile', demo, ...WINDOW, '--lanes', '8-11', '--by', by, '--csv'));
  }
});

pageTest('the rows on the screen are those of the command line, and sort by any column', async page => {
  await open(page, demo);
  const profile = cliJson('profile', demo), firstRow = () => rowsOf(page, 'Profile').first().locator('> *').allTextContents();
  const printed = cli('profile', demo).split('\n')[1].trim().split(/ {2,}/);
  for (const [figures, from, to] of [['Per lane', 8, 12], ['Per call', 4, 8], ['Totals', 1, 5]]) {
    await press(page, figures);
    assert.deepEqual(await firstRow(), [printed[0], ...printed.slice(from, to)]);
  }
  await press(page, 'Calls');
  assert.equal((await firstRow())[4].replace(/\D/g, ''), String(Math.max(...profile.map(row => row.calls))));
});

pageTest('shares count the time outside calls', async page => {
  await open(page, writeTrace('sparse', [[['MPI_Send', 0, 100], ['MPI_Recv', 900, 1000]]]));
  assert.match(await csv(page, 'Time by category'), /^MPI,[\d.]+,0\.2\d*\nOutside calls,[\d.]+,0\.8/m);
});

pageTest('time by lane', async page => {
  await openWindow(page);
  await press(page, 'Lanes');
  assert.equal(await csv(page, 'Lanes'), cli('lanes', demo, ...WINDOW, '--csv'));
  await rowsOf(page, 'Lanes').nth(9).click();
  assert.equal(await page.locator('.labels .name[aria-pressed=true]').innerText(), 'rank 9');
});

pageTest('the call tree, in both directions', async page => {
  await openWindow(page);
  await press(page, 'Call tree');
  assert.equal(await csv(page, 'Call tree'), cli('tree', demo, ...WINDOW, '--csv'));
  await press(page, 'Bottom-up');
  assert.equal(await csv(page, 'Call tree'), cli('tree', demo, ...WINDOW, '--bottom-up', '--csv'));
  const before = await rowsOf(page, 'Call tree').count();
  await press(page, 'Branches of MPI_Allreduce');
  assert.ok(await rowsOf(page, 'Call tree').count() > before);
});

pageTest('messages and collectives', async page => {
  await openWindow(page);
  await press(page, 'Messages');
  for (const [title, by] of [['Senders and receivers', 'pair'], ['Message sizes', 'size'], ['Traffic over time', 'time']]) {
    assert.equal(await csv(page, title), cli('messages', demo, ...WINDOW, '--by', by, '--csv'));
  }
  assert.equal(await csv(page, 'Collective operations'), cli('collectives', demo, ...WINDOW, '--csv'));
});

pageTest('a duration histogram’s bars lead to the calls', async page => {
  await openWindow(page);
  await press(page, 'eos_table_lookup');
  assert.equal(await csv(page, 'Durations of the highlighted calls'), cli('durations', demo, 'eos_table_lookup', ...WINDOW, '--csv'));
  const chart = page.locator('.dock .chart'), { width } = await chart.boundingBox();
  await chart.click({ position: { x: width - 6, y: 60 } });
  await rowsOf(page, 'First calls of that bar').first().click();
  await page.locator('.dock dd', { hasText: /^rank 9$/ }).waitFor();
});

pageTest('records are counted, filtered and read on as they scroll', async page => {
  await open(page, demo);
  await press(page, 'Records');
  assert.equal(await csv(page, 'Records by name'), cli('counts', demo, '--csv'));
  const records = page.getByRole('region', { name: 'Raw records' });
  await records.locator('.scroller').evaluate(list => list.scrollTo(0, list.scrollHeight));
  await records.locator('tbody tr').nth(150).waitFor();
  await page.getByLabel('Filter records').fill('MPI_COLLECTIVE_END');
  await settle(page);
  const [listed, dumped] = [await csv(page, 'Listed records'), cli('dump', demo, '--kind', 'MPI_COLLECTIVE_END', '--csv')];
  assert.deepEqual(listed.split('\n').slice(0, 20), dumped.split('\n').slice(0, 20));
});

pageTest('about the trace', async page => {
  await open(page, fixture('otf2-every-record'));
  await press(page, 'About');
  const withoutMemory = table => table.replace(/Size in memory.*/, '');
  assert.equal(withoutMemory(await csv(page, 'About')), withoutMemory(cli('about', fixture('otf2-every-record'), '--csv')));
  assert.equal(await page.locator('.notice').count(), cliJson('summary', fixture('otf2-every-record')).notices.length);
});

pageTest('a view says why it is empty', async page => {
  await open(page, writeTrace('serial', [[['main', 0, 100]]]));
  await press(page, 'Messages');
  assert.match(await page.locator('.panel').innerText(), /point-to-point messages[^]*collective/);
});

pageTest('pictures save as PNG and SVG', async page => {
  await open(page, demo);
  assert.equal((await saved(page, 'Timeline', 'PNG')).subarray(1, 4).toString(), 'PNG');
  assert.match(String(await saved(page, 'Timeline', 'SVG')), /data:image\/png[^]*rank 15/);
  await press(page, 'Messages');
  assert.match(String(await saved(page, 'Who sends to whom', 'SVG')), /Receiver[^]*Sender/);
});

pageTest('names stay text, and mangled ones are shown demangled', async page => {
  const markup = '<img src=x onerror=alert(1)>';
  await open(page, writeTrace('names', [[[markup, 0, 50], ['=1+1', 50, 80], ['_ZN4mesh6refineEi', 80, 100]]]));
  assert.deepEqual(await rowsOf(page, 'Profile').locator('th').allTextContents(), [markup, '=1+1', 'mesh::refine(int)']);
  assert.equal(await page.locator('img').count(), 0);
  assert.match(await csv(page, 'Profile'), /^'=1\+1,/m);
  assert.match(String(await saved(page, 'Timeline', 'SVG')), /&lt;img src/);
});
