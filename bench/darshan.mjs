// Writes a Darshan 3.41 log of a made-up run: each rank writes its own stripe of one file, and reads it back.
import fs from 'node:fs';
import zlib from 'node:zlib';

const HEADER_BYTES = 1328, MAGIC = 6567223, FILE_ID = 77, REQUEST_BYTES = 4096;
const POSIX = { slot: 1, version: 4 }, DXT_POSIX = { slot: 10, version: 1 }, HEATMAP = { slot: 15, version: 1 };

function integers(...values) {
  const bytes = Buffer.alloc(8 * values.length);
  values.forEach((value, at) => bytes.writeBigInt64LE(BigInt(value), 8 * at));
  return bytes;
}
const floats = values => Buffer.from(Float64Array.from(values).buffer);
const padded = (text, length) => Buffer.concat([Buffer.from(text)], length);
const packed = (...parts) => zlib.deflateSync(Buffer.concat(parts), { level: 1 });

function segments(rank, each) {
  const bytes = Buffer.alloc(64 * each), view = new DataView(bytes.buffer, bytes.byteOffset);
  for (let number = 0, noise = rank + 1; number < 2 * each; number++) {
    noise = noise * 48271 % 2147483647;
    const start = 1 + number * 1e-3 + noise % 1000 * 1e-7;
    view.setBigInt64(32 * number, BigInt((rank * each + number % each) * REQUEST_BYTES), true);
    view.setUint32(32 * number + 8, REQUEST_BYTES, true);
    view.setFloat64(32 * number + 16, start, true);
    view.setFloat64(32 * number + 24, start + 2e-4 + noise % 997 * 1e-7, true);
  }
  return packed(integers(FILE_ID, rank, -1), padded(`node${rank >> 4}`, 64), integers(each, each), bytes);
}

function counters(rank, each) {
  const counts = { 0: 1, 3: each, 4: each, 14: each * REQUEST_BYTES, 15: each * REQUEST_BYTES, 20: each, 21: each, 31: each, 41: each };
  const times = { 0: 0.5, 7: 1 + 2e-3 * each, 8: 2.5e-4 * each, 9: 2.5e-4 * each };
  const all = (length, values) => Array.from({ length }, (_, at) => values[at] ?? 0);
  return packed(integers(FILE_ID, rank, ...all(69, counts)), floats(all(17, times)));
}

const heatMap = (rank, each) => packed(integers(FILE_ID + 1, rank), floats([1 + 1e-3 * each]),
  integers(2, 0, 0, each * REQUEST_BYTES, 0, 0, each * REQUEST_BYTES));

// Every rank makes `each` writes and as many reads.
export function writeDarshanLog(file, ranks, each, { hasDxt = true, isPartial = false } = {}) {
  const header = Buffer.alloc(HEADER_BYTES), ofRanks = write => Array.from({ length: ranks }, (_, rank) => write(rank, each));
  const parts = [header, packed(integers(1000, 0, 0, 3 + Math.ceil(2e-3 * each), 0, ranks, 1), padded('lib_ver=3.4.0\n', 1024), Buffer.from('./stripes\0'))];
  const length = buffers => buffers.reduce((sum, buffer) => sum + buffer.length, 0);
  function addRegion(at, streams) {
    integers(length(parts), length(streams)).copy(header, at);
    parts.push(...streams);
  }
  header.write('3.41');
  integers(MAGIC, 0, isPartial ? 1 << POSIX.slot : 0).copy(header, 8);
  addRegion(32, [packed(integers(FILE_ID), Buffer.from('/scratch/stripes.dat\0'), integers(FILE_ID + 1), Buffer.from('heatmap:POSIX\0'))]);
  for (const [{ slot, version }, write] of [[POSIX, counters], ...hasDxt ? [[DXT_POSIX, segments]] : [], [HEATMAP, heatMap]]) {
    addRegion(48 + 16 * slot, ofRanks(write));
    header.writeUInt32LE(version, 1072 + 4 * slot);
  }
  fs.writeFileSync(file, Buffer.concat(parts));
}
