// StarPU's traces and counts, Paje's colours, and the Tasks view.
import assert from 'node:assert/strict';
import { cli, cliJson, demo, fixture, open, pageTest, press, saved, settle, show } from './support.mjs';

const cholesky = fixture('fxt-cholesky');

const rows = (page, title) => page.locator(`section[aria-label="${title}, as a table"] tbody tr`);
const legend = page => page.locator('.legend .entry').allInnerTexts();
const picture = page => page.locator('.stage canvas').evaluate(canvas => canvas.toDataURL());
const fact = (page, label) => page.locator(`.dock dt:text-is("${label}") + dd`).first().innerText();

async function toggle(page, label) {
  await page.getByRole('checkbox', { name: label, exact: true }).click();
  await settle(page);
}

async function openTasks(page) {
  await open(page, cholesky);
  await press(page, 'Tasks');
}

pageTest('the Tasks view has the figures of the command line, and follows the range', async page => {
  await openTasks(page);
  assert.equal(await page.locator('.panel .total').innerText(), '120 tasks on 4 workers, 8 outliers');
  for (const [title, by] of [['Kernels', 'kernel'], ['Idleness by worker', 'worker'], ['Critical path', 'path']]) {
    assert.equal(String(await saved(page, title, 'CSV')), cli('tasks', cholesky, '--by', by, '--csv'));
  }
  const { area_bound_s, critical_path_s } = cliJson('tasks', cholesky);
  const bounds = String(await saved(page, 'The run and its lower bounds', 'CSV'));
  assert.ok(bounds.includes(`Area bound,${area_bound_s},`) && bounds.includes(`Critical path,${critical_path_s},`), bounds);

  await show(page, 1, 1.5);
  const { count } = cliJson('tasks', cholesky, '--from', 1, '--to', 1.5);
  assert.match(await page.locator('.panel .total').innerText(), new RegExp(`^${count} tasks`));
});

pageTest('a trace without tasks has no Tasks view', async page => {
  await open(page, demo);
  assert.equal(await page.getByRole('button', { name: 'Tasks', exact: true }).count(), 0);
});

pageTest('outliers and the critical path are marked on the timeline, and can be switched off', async page => {
  await open(page, cholesky);
  const marked = await picture(page);
  assert.deepEqual((await legend(page)).slice(0, 5).sort(), ['gemm', 'potrf', 'syrk', 'trsm', '◆ Outlier']);
  await toggle(page, 'Critical path');
  assert.notEqual(await picture(page), marked);
  await toggle(page, 'Critical path');
  assert.equal(await picture(page), marked);
  await toggle(page, 'Outliers');
  assert.notEqual(await picture(page), marked);
  assert.ok(!(await legend(page)).includes('◆ Outlier'));
});

pageTest('a picked task shows its data and its neighbours, which lead on', async page => {
  await openTasks(page);
  await rows(page, 'Critical path').first().click();
  await settle(page);
  assert.equal(await page.locator('.dock h2').first().innerText(), 'potrf');
  assert.equal(await fact(page, 'updates'), 'A[0, 0], 16384 bytes');
  // The first diagonal tile is needed by the seven below it, on both ranks.
  assert.match(await page.locator('.neighbours').innerText(), /^0 predecessors, 7 successors, on the critical path/);

  const graph = page.locator('.dock .chart');
  await graph.click({ position: { x: (await graph.boundingBox()).width / 2 + 20, y: 50 } });
  await settle(page);
  assert.equal(await page.locator('.dock h2').first().innerText(), 'trsm');
  assert.match(await page.locator('.neighbours').innerText(), /^1 predecessor,/);
});

pageTest('event counts are a sortable table with a total and a chart', async page => {
  await open(page, `${fixture('starpu-counts')}/number_events.data`);
  const { records, total } = cliJson('counts', fixture('starpu-counts'));
  const names = () => rows(page, 'Events by name').locator('th').allInnerTexts();
  assert.equal(await page.locator('.total').innerText(), `${total.toLocaleString('en')} events in all`);
  assert.equal(records[(await names())[0]], Math.max(...Object.values(records)));
  await press(page, 'Record');
  assert.equal((await names())[0], '0x320');
  assert.equal((await names()).length, Object.keys(records).length);
  assert.match(String(await saved(page, 'The most frequent events', 'SVG')), /_STARPU_FUT_TASK_DEPS/);
});

pageTest('a Paje file is painted in its own colours, or by category', async page => {
  await open(page, `${fixture('paje-syntax')}/syntax.paje`);
  assert.ok((await legend(page)).includes('turbo'));
  const own = await picture(page);
  await toggle(page, 'Trace’s colours');
  assert.notEqual(await picture(page), own);
  assert.deepEqual(await legend(page), ['Computation', 'Outside calls']);
});
