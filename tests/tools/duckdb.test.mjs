// The manual's queries run on our Parquet tables, and agree with our own figures.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { DuckDBInstance } from '@duckdb/node-api';
import { cli, cliJson, demo, fixture, root, scratch } from '../program.mjs';
import { assertProfile } from './support.mjs';

const manual = fs.readFileSync(path.join(root, 'docs/converting.md'), 'utf8');
const [profile, traffic, files] = [...manual.matchAll(/```sql\n(.*?)```/gs)].map(([, query]) => query);
const database = await (await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' })).connect();
process.chdir(scratch);

async function ask(trace, query) {
  cli('convert', trace, '-o', 'run.parquet', '--force');
  const rows = (await database.runAndReadAll(query)).getRowObjects();
  const plain = ([column, value]) => [column, typeof value === 'bigint' ? Number(value) : value];
  return rows.map(row => Object.fromEntries(Object.entries(row).map(plain)));
}
const total = (rows, column) => rows.reduce((sum, row) => sum + row[column], 0);

test('a table of many rows is split, and a later output leaves none of its files', async () => {
  const calls = 2 ** 20 + 5, events = Array.from({ length: calls }, (_, time) => `{"ph":"X","name":"f","ts":${time},"dur":1}`);
  fs.writeFileSync('many.json', `[${events}]`);
  assert.deepEqual(await ask('many.json', 'SELECT count(*) AS calls, sum(duration_ns) AS ns FROM "run.parquet/calls/*.parquet"'), [{ calls, ns: 1000 * calls }]);
  assert.equal(fs.readdirSync('run.parquet/calls').length, 2);
  assert.deepEqual(await ask(demo, files), []);
  assert.equal(fs.readdirSync('run.parquet/calls').length, 1);
});

test('the profile', async () => {
  assertProfile(new Map((await ask(demo, profile)).map(row => [row.region, row])), cliJson('summary', demo));
});

test('the traffic', async () => {
  const trace = fixture('otf2-every-record'), rows = await ask(trace, traffic), { sent, sent_bytes } = cliJson('summary', trace).messages;
  assert.deepEqual([total(rows, 'messages'), total(rows, 'bytes')], [sent, sent_bytes]);
});

test('the files', async () => {
  const trace = fixture('otf2-posix-io'), { io } = cliJson('summary', trace);
  const writes = (await ask(trace, files)).filter(({ operation }) => operation === 'write');
  assert.deepEqual([total(writes, 'operations'), total(writes, 'bytes')], [io.writes, io.bytes_written]);
});

test('counters and collectives', async () => {
  const trace = fixture('otf-every-record'), { records } = cliJson('summary', trace);
  const count = table => `(SELECT count(*) FROM "run.parquet/${table}/*.parquet") AS ${table}`;
  assert.deepEqual(await ask(trace, `SELECT ${count('counters')}, ${count('collectives')}`),
    [{ counters: records.Counter, collectives: records.CollectiveOperation + records.BeginCollectiveOperation }]);
});
