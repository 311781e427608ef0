// Saving a trace, or a part of it, in other formats.
import assert from 'node:assert/strict';
import path from 'node:path';
import { cliJson, demo, open, pageTest, press, scratch, settle, show } from './support.mjs';

async function save(page, button, format) {
  await press(page, button);
  await page.getByLabel('Format', { exact: true }).selectOption(format);
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save')]);
  const file = path.join(scratch, download.suggestedFilename());
  await download.saveAs(file);
  const report = await page.locator('.save-as [role=status]').innerText();
  await page.keyboard.press('Escape');
  return { file, report };
}

function assertSameTimes(actual, expected) {
  assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort());
  for (const [name, { inclusive_s, exclusive_s }] of Object.entries(expected)) {
    assert.ok(Math.abs(actual[name].inclusive_s - inclusive_s) + Math.abs(actual[name].exclusive_s - exclusive_s) < 1e-6, name);
  }
}

pageTest('each format saves as one file, which holds the same run', async page => {
  await open(page, demo);
  const whole = cliJson('summary', demo);
  for (const [format, ending] of Object.entries({ OTF2: 'otf2.zip', OTF: 'otf.zip', Paje: 'paje', Paraver: 'prv.zip', 'Chrome JSON': 'json' })) {
    const { file } = await save(page, 'Save as', format), { regions, messages } = cliJson('summary', file);
    assert.ok(file.endsWith(`.${ending}`), file);
    assertSameTimes(regions, whole.regions);
    assert.deepEqual(messages, whole.messages);
  }
});

pageTest('a selection saves the visible range of the shown lanes, and says what it dropped', async page => {
  await open(page, demo);
  assert.ok(await page.getByRole('button', { name: 'Save selection' }).isDisabled());
  const { duration_s } = cliJson('summary', demo), [from_s, to_s] = [0.4 * duration_s, 0.6 * duration_s];
  await show(page, from_s, to_s);
  await page.getByLabel('Filter lanes').fill('4-7');
  await settle(page);
  const { file, report } = await save(page, 'Save selection', 'OTF2');
  const [part, window] = [cliJson('summary', file), cliJson('summary', demo, '--from', from_s, '--to', to_s, '--lanes', '4-7')];
  assertSameTimes(part.regions, window.regions);
  assert.equal(part.locations, 4);
  assert.match(report, /one end is outside the part: \d+/);

  await press(page, 'Save selection');
  await page.getByLabel('Drop functions').fill('^MPI_');
  await page.keyboard.press('Escape');
  const kept = Object.keys(cliJson('summary', (await save(page, 'Save selection', 'Paje')).file).regions);
  assert.deepEqual(kept.sort(), Object.keys(window.regions).filter(name => !name.startsWith('MPI_')).sort());
});
