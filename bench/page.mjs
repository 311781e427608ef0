// Drives tracedrop's page for the benchmark. Times are in seconds, and are taken inside the page.
import { browse } from './measure.mjs';
import { site } from './setting.mjs';

// Gives the page `window.bench`, whose `load` settles with the times of the next load.
function install() {
  const frame = () => new Promise(requestAnimationFrame), pause = ms => new Promise(resolve => setTimeout(resolve, ms));
  const since = start => (performance.now() - start) / 1000, { body } = document;
  async function rest() {
    do await frame(); while (document.querySelector('[aria-busy=true]'));
  }
  async function timeLoad() {
    const { timeStamp: start } = await new Promise(resolve => addEventListener('change', resolve, { capture: true, once: true }));
    const tasks = new PerformanceObserver(list => list.getEntries().forEach(note));
    let longestTask = 0;
    const note = ({ startTime, duration }) => longestTask = Math.max(longestTask, startTime >= start ? duration / 1000 : 0);
    const isOver = () => ['ready', 'error'].includes(body.dataset.state);
    const picture = (async () => {
      while (!document.querySelector('.frame canvas') && !isOver()) await pause(20);
      return since(start);
    })();
    tasks.observe({ type: 'longtask' });
    while (!isOver()) await new Promise(resolve => new MutationObserver(resolve).observe(body, { attributes: true }));
    if (body.dataset.state === 'error') throw new Error(document.querySelector('[role=alert]').innerText);
    await frame();
    const seconds = since(start), firstPicture = Math.min(seconds, await picture);
    tasks.takeRecords().forEach(note);
    tasks.disconnect();
    return { seconds, firstPicture, longestTask };
  }
  window.bench = { frame, pause, since, rest, load: timeLoad() };
}

// Runs `body` on the empty page.
export const inPage = (body, folder = site) => browse(folder, async ({ page, host, followMemory }) => {
  await page.goto(host.url);
  await page.locator('body[data-state=empty] .gallery').waitFor({ state: 'attached' });
  await page.evaluate(install);
  // Like Perfetto, it gets a second for the browser to finish starting.
  await page.evaluate(() => bench.pause(1000));
  return body(page, await followMemory(), host);
});

// A contestant. What `then` returns is added to its figures.
export const loading = ({ folder }, then = () => {}) => () => inPage(async (page, peak) => {
  await page.setInputFiles('#open-folder', folder);
  const load = await page.evaluate(() => bench.load);
  return { ...load, mib: peak(), ...await then(page, peak) };
});

export const summary = page => page.evaluate(() => tracedrop.summary());
export const button = (page, name) => page.getByRole('button', { name, exact: true });

// From a click until all that it shows is there.
export const clickTime = (page, name) => button(page, name).evaluate(async button => {
  const start = performance.now();
  button.click();
  await bench.rest();
  return bench.since(start);
});

// From the end of the load until the first findings stand, and the longest that a frame took meanwhile.
export const diagnosisTime = page => page.evaluate(async () => {
  const start = performance.now(), to_s = Number.MAX_VALUE, findings = () => document.querySelector('.first-findings[data-is-current=true]');
  let slowestFrame = 0;
  for (let step = 0; !findings(); step++) {
    const asked = performance.now();
    if (step % 20 === 19) await tracedrop.show({ from_s: step % 40 * 1e-5, to_s });
    slowestFrame = Math.max(slowestFrame, bench.since(asked));
    await bench.pause(20);
  }
  return { seconds: bench.since(start), slowestFrame, first: findings().innerText };
});

// From setting an input to each value until the page shows the outcome. Gives the worst.
export async function changeTime(page, label, eventName, values) {
  const times = [];
  for (const value of values) {
    times.push(await page.getByLabel(label).evaluate(async (input, [eventName, value]) => {
      await bench.pause(1000);
      await bench.rest();
      const start = performance.now();
      input.value = value;
      input.dispatchEvent(new Event(eventName, { bubbles: true }));
      await bench.pause(0);
      await (input.type === 'range' ? tracedrop.show() : bench.rest());
      return bench.since(start);
    }, [eventName, value]));
  }
  return Math.max(...times);
}

// Shows a range off the middle of the run, `share` of it long, on a page at rest. Gives the time until the browser
// starts the frame that has the final picture, and the time until the summaries have followed.
const show = (page, duration, share) => page.evaluate(async range => {
  await bench.pause(400);
  const start = performance.now();
  await tracedrop.show(range);
  await bench.frame();
  const frame = bench.since(start);
  while (document.querySelector('[aria-busy=true]')) await bench.frame();
  return { frame, summaries: bench.since(start) };
}, { from_s: 0.37 * duration * (1 - share), to_s: duration * (0.37 + 0.63 * share) });

async function showAll(page, duration, shares) {
  const times = [];
  for (const share of shares) times.push(await show(page, duration, share));
  return times;
}

// From the whole run down to a microsecond, by halves.
export async function zoomTimes(page, duration) {
  const shares = Array.from({ length: Math.ceil(Math.log2(duration / 1e-6)) }, (_, level) => 0.99 / 2 ** level);
  return (await showAll(page, duration, shares)).map(({ frame }) => frame);
}

export async function followTimes(page, duration, tab) {
  await clickTime(page, tab);
  return (await showAll(page, duration, [0.99, 0.9, 0.5, 0.1, 0.01, 1e-4])).map(({ summaries }) => summaries);
}

// Turns the wheel sideways in each frame for two seconds, and gives the frame rate at each of several zoom levels.
export async function panRates(page, duration) {
  const rates = [];
  for (const share of [0.3, 0.03, 3e-3, 3e-4, 3e-5]) {
    await show(page, duration, share);
    rates.push(await page.evaluate(async () => {
      const stage = document.querySelector('.stage'), start = await bench.frame();
      let frames = 0, now = start;
      for (; now - start < 2000; frames++) {
        stage.dispatchEvent(new WheelEvent('wheel', { deltaX: 8, cancelable: true }));
        now = await bench.frame();
      }
      return Math.round(1000 * frames / (now - start));
    }));
  }
  return rates;
}
