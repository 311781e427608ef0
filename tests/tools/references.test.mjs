// The formats' own tools read what we write, with the totals of the trace that it was written from.
import assert from 'node:assert/strict';
import path from 'node:path';
import { cli, cliJson, demo, fixture, run, scratch } from '../program.mjs';
import { assertProfile, toolTest } from './support.mjs';

const TRACES = { demo, io: fixture('otf2-posix-io'), records: fixture('otf-every-record'), tasks: fixture('fxt-cholesky') };

const matches = (text, pattern) => [...text.matchAll(pattern)].map(match => match.groups);
const sum = numbers => numbers.reduce((total, number) => total + Number(number), 0);

// From enters and leaves in order of time. A leave has no name.
function profile(steps, ticksPerSecond) {
  const [regions, stacks] = [new Map(), new Map()];
  for (const { lane, time, name } of steps) {
    const stack = stacks.get(lane) ?? stacks.set(lane, { open: [] }).get(lane);
    if (stack.open.length) regions.get(stack.open.at(-1)).exclusive_s += (time - stack.since) / ticksPerSecond;
    stack.since = time;
    if (name === undefined) {
      stack.open.pop();
    } else {
      stack.open.push(name);
      (regions.get(name) ?? regions.set(name, { calls: 0, exclusive_s: 0 }).get(name)).calls++;
    }
  }
  return regions;
}

// Each gives the profile, and the sizes of the messages and of the writes.
const READERS = {
  otf2: ['otf2-print', file => {
    const text = run('otf2-print', '--warnings-as-errors', '--show-all', file);
    const steps = matches(text, /^(?<kind>ENTER|LEAVE) +(?<lane>\d+) +(?<time>\d+) +Region: "(?<region>.*)" <\d+>$/gm);
    const writes = matches(text, /^IO_OPERATION_BEGIN .*Mode: WRITE.*Bytes Request: (?<bytes>\d+)/gm);
    return {
      regions: profile(steps.map(step => ({ ...step, name: step.kind === 'ENTER' ? step.region : undefined })), text.match(/Ticks per Seconds: (\d+)/)[1]),
      messages: matches(text, /^MPI_I?SEND .*Length: (?<bytes>\d+)/gm),
      writes,
      groups: matches(text, /^GROUP .*Name: "(?<name>\w+)".*Type: REGIONS/gm),
    };
  }],
  otf: ['otfprint', file => {
    const text = run('otfprint', file);
    const names = new Map(matches(text, /DefFunction: .*function (?<id>\d+), name "(?<name>.*)", group/g).map(({ id, name }) => [id, name]));
    const steps = matches(text, /(?<time>\d+) (?<kind>Enter|Leave): function (?<id>\d+), process (?<lane>\d+)/g);
    return {
      regions: profile(steps.map(step => ({ ...step, name: step.kind === 'Enter' ? names.get(step.id) : undefined })), text.match(/TicksPerSecond (\d+)/)[1]),
      messages: matches(text, /SendMessage: .*length (?<bytes>\d+)/g),
      writes: matches(text, /EndFileOperation: .*operation WRITE, .*bytes (?<bytes>\d+)/g),
      groups: matches(text, /DefFunctionGroup: .*name "(?<name>\w+)"/g),
    };
  }],
  paje: ['pj_dump', file => {
    const text = run('pj_dump', '--user-defined', '-l', 9, file), regions = new Map(), callers = new Map();
    // The states of a stack come by their start, each with its depth.
    const states = /^State, (?<stack>.*?), [\d.]+, [\d.]+, (?<seconds>[\d.]+), (?<depth>\d+)[.\d]*, (?<name>.*)$/gm;
    for (const { stack, seconds, depth, name } of matches(text, states)) {
      const region = regions.get(name) ?? regions.set(name, { calls: 0, exclusive_s: 0 }).get(name);
      region.calls++;
      region.exclusive_s += Number(seconds);
      if (depth > 0) callers.get(`${stack} ${depth - 1}`).exclusive_s -= Number(seconds);
      callers.set(`${stack} ${depth}`, region);
    }
    return { regions, links: matches(text, /^Link, .*, (?<bytes>\d+), \d+$/gm) };
  }],
};

for (const [ending, [tool, read]] of Object.entries(READERS)) {
  for (const [name, trace] of Object.entries(TRACES)) {
    toolTest(tool, `${tool} reads the ${name} trace as .${ending}`, () => {
      const file = path.join(scratch, `${name}.${ending}`), summary = cliJson('summary', trace);
      cli('convert', trace, '-o', file);
      const { regions, messages, links, writes, groups } = read(file), { sent = 0, sent_bytes = 0, matched = 0 } = summary.messages ?? {};
      assertProfile(regions, summary);
      assert.equal((messages ?? links).length, messages ? sent : matched);
      if (sent === matched) assert.equal(sum((messages ?? links).map(({ bytes }) => bytes)), sent_bytes);
      if (writes) assert.deepEqual([writes.length, sum(writes.map(({ bytes }) => bytes))], [summary.io?.writes ?? 0, summary.io?.bytes_written ?? 0]);
      for (const [category, group] of Object.entries(groups ? { mpi: 'MPI', posix: 'POSIX', compute: 'other' } : {})) {
        assert.ok(!(category in summary.categories) || groups.some(({ name }) => name === group), group);
      }
    });
  }

  toolTest(tool, `${tool} reads a cut as .${ending}`, () => {
    const file = path.join(scratch, `cut.${ending}`), { duration_s } = cliJson('summary', demo);
    cli('cut', demo, '--from', 0.31 * duration_s, '--to', 0.57 * duration_s, '--lanes', '3-9', '-o', file);
    const { regions, messages, links } = read(file), part = cliJson('summary', file);
    assertProfile(regions, part);
    assert.equal((messages ?? links).length, part.messages.matched);
  });
}
