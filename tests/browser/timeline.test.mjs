// Moving about in the timeline, and arranging its lanes.
import assert from 'node:assert/strict';
import { cliJson, demo, fixture, open, pageTest, press, reaches, settle, show, writeTrace } from './support.mjs';

// Three lanes of a millisecond each.
const simple = () => writeTrace('simple', [1, 2, 3].map(rank =>
  [['main', 0, 1e6], ['solve', 1e5, 2e5 * rank], ['MPI_Barrier', 7e5, 9e5]]));

const laneNames = page => page.locator('.labels .name').allInnerTexts();

// The visible range, in microseconds.
async function visible(page) {
  await settle(page);
  const texts = await page.locator('input.time').evaluateAll(inputs => inputs.map(input => input.value));
  return texts.map(text => Math.round(parseFloat(text) * { s: 1e6, ms: 1e3, µs: 1, ns: 1e-3 }[text.split(/\s/)[1]]));
}

function assertNear(actual, expected) {
  assert.ok(actual.every((value, index) => Math.abs(value - expected[index]) <= 3), `${actual} is not near ${expected}`);
}

// The point that is a share of the way across an element, and some pixels down.
async function pointIn(page, selector, across, down = 10) {
  const { x, y, width } = await page.locator(selector).boundingBox();
  return [x + across * width, y + down];
}

// The reddish part of the lanes' pixels.
const paintedMpiShare = page => page.locator('.stage canvas').evaluate(canvas => {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const count = holds => data.reduce((sum, red, at) => sum + (at % 4 === 0 && holds(red, data[at + 2])), 0);
  return count((red, blue) => red > blue + 80) / count((red, blue) => red < 255 || blue < 255);
});

async function drag(page, selector, from, to) {
  await page.mouse.move(...await pointIn(page, selector, from));
  await page.mouse.down();
  await page.mouse.move(...await pointIn(page, selector, to), { steps: 4 });
  await page.mouse.up();
  await settle(page);
}

pageTest('the wheel zooms at the pointer, and a drag pans', async page => {
  await open(page, simple());
  await page.mouse.move(...await pointIn(page, '.stage', 0.25));
  await page.mouse.wheel(0, -Math.LN2 / 0.0025);
  assertNear(await visible(page), [125, 625]);
  await drag(page, '.stage', 0.6, 0.4);
  assertNear(await visible(page), [225, 725]);
});

pageTest('a pinch zooms', async page => {
  await open(page, simple());
  const session = await page.context().newCDPSession(page);
  for (const [type, right] of [['touchStart', 0.7], ['touchMove', 0.8], ['touchMove', 0.9]]) {
    const points = [await pointIn(page, '.stage', 0.5), await pointIn(page, '.stage', right)];
    await session.send('Input.dispatchTouchEvent', { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
  }
  assertNear(await visible(page), [250, 750]);
}, { hasTouch: true });

pageTest('keys zoom and pan, and ? lists them', async page => {
  await open(page, simple());
  for (const [key, range] of [['w', [150, 850]], ['d', [255, 955]], ['ArrowLeft', [150, 850]], ['s', [0, 1000]]]) {
    await page.keyboard.press(key);
    assertNear(await visible(page), range);
  }
  await page.keyboard.press('?');
  assert.match(await page.getByRole('dialog').innerText(), /Zoom in, zoom out/);
});

pageTest('the overview draws and moves the window', async page => {
  await open(page, simple());
  await drag(page, '.overview', 0.2, 0.4);
  assertNear(await visible(page), [200, 400]);
  await drag(page, '.overview', 0.3, 0.6);
  assertNear(await visible(page), [500, 700]);
});

pageTest('a marked range has a ruler and its own summaries; back and forward undo and redo', async page => {
  await open(page, simple());
  await drag(page, '.axis', 0.72, 0.88);
  assert.match(await page.locator('.marked').innerText(), /^(159|160|161)\sµs$/);
  assert.deepEqual(await page.locator('.panel tbody th').allInnerTexts(), ['MPI_Barrier', 'main']);
  await page.keyboard.press('f');
  assertNear(await visible(page), [720, 880]);
  await page.goBack();
  assertNear(await visible(page), [0, 1000]);
  await page.goForward();
  assertNear(await visible(page), [720, 880]);
});

pageTest('start-up can be skipped', async page => {
  await open(page, writeTrace('start', [[['MPI_Init', 0, 6e5], ['MPI_Finalize', 8e5, 1e6]], [['MPI_Init', 0, 7e5], ['MPI_Finalize', 9e5, 1e6]]]));
  await press(page, 'Skip start-up');
  assertNear(await visible(page), [700, 900]);
});

pageTest('a call has a tooltip and details', async page => {
  await open(page, simple());
  const point = await pointIn(page, '.stage', 0.3, 120);
  await page.mouse.move(...point);
  await page.locator('#tooltip', { hasText: /solve\s300\sµs from 100\sµs\srank 1/ }).waitFor();
  await page.mouse.click(...point);
  await page.locator('.dock', { hasText: 'main › solve' }).waitFor();
  assert.equal(await page.locator('.panel .highlighted th').innerText(), 'solve');
});

pageTest('a message leads to its other end', async page => {
  await open(page, demo);
  await page.getByLabel('Search functions').fill('MPI_Send');
  await press(page, 'Longest');
  const partner = page.locator('.dock').getByRole('button', { name: /^MPI_Recv on rank/ });
  const lane = (await partner.innerText()).replace('MPI_Recv on ', '');
  await partner.click();
  await page.locator('.dock h2', { hasText: 'MPI_Recv' }).waitFor();
  assert.equal(await page.locator('.dock dd').first().innerText(), lane);
  await page.locator('.dock dd').getByRole('button', { name: /B$/ }).click();
  await page.locator('.dock h2', { hasText: new RegExp(`^Message from rank \\d+ to ${lane}$`) }).waitFor();
});

pageTest('search counts and steps through the matches of a regular expression', async page => {
  const trace = simple();
  await open(page, trace);
  await page.getByLabel('Search functions').fill('^so.ve$');
  await settle(page);
  assert.equal(await page.getByRole('search').locator('output').innerText(), '3 calls');
  for (const { lane } of cliJson('find', trace, '^so.ve$')) {
    await press(page, 'Next match');
    await page.locator('.dock dd', { hasText: lane }).waitFor();
  }
});

pageTest('a call of 1 ns in an hour is found and zoomed to', async page => {
  await open(page, writeTrace('hour', [[['main', 0, 3600e9], ['MPI_Test', 2345e9, 2345e9 + 1]]]));
  await page.getByLabel('Search functions').fill('MPI_Test');
  await press(page, 'Longest');
  await page.locator('.dock dd', { hasText: /^1(\.0+)?\sns$/ }).waitFor();
  await settle(page);
  const reddish = await paintedMpiShare(page);
  assert.ok(Math.abs(reddish - 0.2) < 0.02, `the call takes ${reddish} of the width`);
});

pageTest('lanes are sorted, pinned, hidden, filtered and expanded', async page => {
  await open(page, simple());
  const onLane = async (lane, button) => (await page.locator('.labels li', { hasText: lane }).hover(), press(page, button));
  await press(page, 'solve');
  await page.getByLabel('Order of the lanes').selectOption('Most highlighted first');
  await settle(page);
  assert.deepEqual(await laneNames(page), ['rank 2', 'rank 1', 'rank 0']);
  await onLane('rank 0', 'Pin rank 0');
  await onLane('rank 2', 'Hide rank 2');
  assert.deepEqual(await laneNames(page), ['rank 0', 'rank 1']);
  await press(page, 'Show 1 hidden');
  await page.getByLabel('Filter lanes').fill('rank 2');
  await press(page, 'Call stack and counters of rank 2');
  assert.deepEqual(await laneNames(page), ['rank 2', 'calls']);
});

pageTest('the lane tree folds, and a counter becomes a heat map', async page => {
  await open(page, fixture('otf2-every-record'));
  const flat = await laneNames(page);
  await page.getByLabel('Nesting of the lanes').selectOption('Tree, folded at level 1');
  await settle(page);
  assert.ok((await laneNames(page)).length < flat.length);
  await page.getByLabel('Colours').selectOption({ index: 1 });
  await page.locator('.legend').getByRole('img', { name: /from .* to / }).waitFor();
});

pageTest('with more lanes than pixel rows the whole run is still shown', async page => {
  const lanes = Array.from({ length: 3000 }, (_, lane) => [[lane < 2250 ? 'solve' : 'MPI_Wait', 0, 1000]]);
  await open(page, writeTrace('crowd', lanes));
  await show(page, 1e-7, 9e-7);
  const reddish = await paintedMpiShare(page);
  assert.ok(Math.abs(reddish - 0.25) < 0.03, `MPI takes ${reddish} of the height`);
});

pageTest('at every zoom the painted share of a category is its true share', async page => {
  // A strict period invites aliasing, and MPI's one long call in it would win a vote against the many short ones.
  const period = start => [['MPI_Wait', start, start + 24], ...[24, 43, 62, 81].map((at, f) => [`f${f}`, start + at, start + at + 19])];
  const calls = Array.from({ length: 40_000 }, (_, index) => period(100 * index)).flat();
  for (const trace of [writeTrace('periodic', [calls, calls]), demo]) {
    await page.reload();
    await reaches(page, 'empty');
    await open(page, trace);
    await page.getByRole('checkbox', { name: 'Messages' }).uncheck();
    const { duration_s } = await page.evaluate(() => tracedrop.summary());
    for (const part of [1, 0.3, 0.03, 0.003]) {
      const window = { from_s: 0.4 * duration_s * (1 - part), to_s: duration_s * (0.4 + 0.6 * part) };
      await show(page, window.from_s, window.to_s);
      const { locations, categories } = await page.evaluate(window => tracedrop.summary(window), window);
      const [painted, truth] = [await paintedMpiShare(page), (categories.mpi ?? 0) / (locations * part * duration_s)];
      assert.ok(Math.abs(painted - truth) < 0.03, `of ${part} of the run, ${painted} is painted and ${truth} is true`);
    }
  }
});
