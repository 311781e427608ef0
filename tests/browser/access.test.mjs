// Screen readers, the keyboard and small screens.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import { demo, open, pageTest, press, settle } from './support.mjs';

const TABS = ['Profile', 'Diagnosis', 'Compare', 'Lanes', 'Call tree', 'Messages', 'Records', 'About'];

async function assertAccessible(page) {
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
  assert.deepEqual(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
}

for (const colorScheme of ['light', 'dark']) {
  pageTest(`axe finds nothing serious in the ${colorScheme} theme`, async page => {
    await page.evaluate(axe.source);
    await assertAccessible(page);
    await open(page, demo);
    await page.getByLabel('Search functions').fill('MPI_Recv');
    for (const tab of TABS) {
      await press(page, tab);
      await assertAccessible(page);
    }
    await press(page, 'Longest');
    await assertAccessible(page);
  }, { colorScheme });
}

pageTest('the keyboard alone reaches the longest call of a function', async page => {
  await open(page, demo);
  await page.keyboard.press('/');
  await page.keyboard.type('eos_table');
  await settle(page);
  for (const key of ['Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await page.locator('.dock dd', { hasText: /^rank 9$/ }).waitFor();
});

for (const viewport of [{ width: 1280, height: 720 }, { width: 390, height: 844 }]) {
  pageTest(`nothing overflows a screen ${viewport.width} pixels wide`, async page => {
    await open(page, demo);
    for (const tab of TABS) {
      await press(page, tab);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width, tab);
    }
    const { width, height } = await page.locator('.stage').boundingBox();
    assert.ok(width > viewport.width / 2 && height > viewport.height / 3);
  }, { viewport });
}

pageTest('canvases have a pixel for each of the screen’s', async page => {
  await open(page, demo);
  const ratios = await page.locator('canvas').evaluateAll(all => all.map(canvas => canvas.width / canvas.clientWidth));
  assert.deepEqual(new Set(ratios), new Set([2]));
}, { deviceScaleFactor: 2 });
