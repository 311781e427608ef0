// Drives the page for the benchmark. Times are taken inside the page, in milliseconds.
import path from 'node:path';

export const tracedropPage = (root, folder) => ({
  root: path.join(root, 'dist'),
  ready: page => page.waitForSelector('body[data-state=empty]', { state: 'attached' }),
  // Waiting for a selector would add its polling, of up to half a second.
  async open(page) {
    await page.setInputFiles('#open-folder', folder);
    return page.evaluate(async () => {
      const { body } = document;
      while (!['ready', 'error'].includes(body.dataset.state)) {
        await new Promise(resolve => new MutationObserver(resolve).observe(body, { attributes: true }));
      }
      if (body.dataset.state === 'error') throw new Error(document.querySelector('[role=alert]').innerText);
      await new Promise(requestAnimationFrame);
      return Date.now();
    });
  },
});

// From the first picture of a trace until its Tasks view is filled.
export async function tasksTime(page) {
  const start = Date.now();
  await page.getByRole('button', { name: 'Tasks', exact: true }).click();
  const headline = await page.locator('.panel .total').innerText();
  return { seconds: (Date.now() - start) / 1000, headline };
}

// From the first picture of a trace until its first findings stand, in seconds, and the longest that a frame took meanwhile.
export const diagnosisTime = page => page.evaluate(async () => {
  const start = performance.now(), to_s = Number.MAX_VALUE;
  let longestFrame = 0;
  for (let step = 0; !document.querySelector('.first-findings[data-is-current=true]'); step++) {
    const asked = performance.now();
    await tracedrop.show({ from_s: step % 2 * 1e-3, to_s });
    longestFrame = Math.max(longestFrame, performance.now() - asked);
    await new Promise(resolve => setTimeout(resolve, 400));
  }
  return { seconds: (performance.now() - start) / 1000, longestFrame, first: document.querySelector('.findings li').innerText };
});

// From each change of the latency until the timeline shows the new run.
export async function replayTimes(page) {
  const times = [];
  for (const step of [2, 4, 6, 8, 3]) {
    times.push(await page.getByLabel('Latency, in steps').evaluate(async (slider, step) => {
      await new Promise(resolve => setTimeout(resolve, 1500));
      const start = performance.now();
      slider.value = step;
      slider.dispatchEvent(new InputEvent('input', { bubbles: true }));
      await new Promise(resolve => setTimeout(resolve));
      await tracedrop.show();
      return performance.now() - start;
    }, step));
  }
  return times;
}

// A range off the middle of the run, `share` of it long.
const rangeOf = (duration, share) => ({ from_s: 0.37 * duration * (1 - share), to_s: duration * (0.37 + 0.63 * share) });

// From the whole run down to a microsecond, by halves.
function zoomLevels(duration) {
  const levels = Math.ceil(Math.log2(duration / 1e-6));
  return Array.from({ length: levels }, (_, level) => rangeOf(duration, 0.99 / 2 ** level));
}

// Shows a range on a page at rest. Gives the time until the browser starts the frame that has the final picture, and
// the time until the summaries have followed.
const show = (page, range) => page.evaluate(async range => {
  await new Promise(resolve => setTimeout(resolve, 400));
  const start = performance.now();
  await tracedrop.show(range);
  await new Promise(requestAnimationFrame);
  const frame = performance.now() - start;
  while (document.querySelector('[aria-busy=true]')) await new Promise(requestAnimationFrame);
  return { frame, summaries: performance.now() - start };
}, range);

async function showAll(page, ranges) {
  const times = [];
  for (const range of ranges) times.push(await show(page, range));
  return times;
}

export const zoomTimes = async (page, duration) => (await showAll(page, zoomLevels(duration))).map(({ frame }) => frame);

export async function followTimes(page, duration, tab) {
  await page.getByRole('button', { name: tab, exact: true }).click();
  const ranges = [0.99, 0.9, 0.5, 0.1, 0.01, 1e-4].map(share => rangeOf(duration, share));
  return (await showAll(page, ranges)).map(({ summaries }) => summaries);
}

// Turns the wheel sideways in each frame for two seconds, and gives the lowest frame rate of several zoom levels.
export async function panRate(page, duration) {
  const rates = [];
  for (const share of [0.3, 0.03, 3e-3, 3e-4, 3e-5]) {
    await show(page, rangeOf(duration, share));
    rates.push(await page.evaluate(async () => {
      const stage = document.querySelector('.stage'), start = await new Promise(requestAnimationFrame);
      let frames = 0, now = start;
      for (; now - start < 2000; frames++) {
        stage.dispatchEvent(new WheelEvent('wheel', { deltaX: 8, cancelable: true }));
        now = await new Promise(requestAnimationFrame);
      }
      return 1000 * frames / (now - start);
    }));
  }
  return Math.min(...rates);
}
