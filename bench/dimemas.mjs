// Writes a Dimemas trace of ranks in a ring, which compute, exchange halos and reduce.
import fs from 'node:fs';

const POINT_TO_POINT = 50000001, COLLECTIVE = 50000002, RECORDS_PER_STEP = 12;

// Returns how many records it wrote.
export function writeRingRun(folder, ranks, records) {
  const steps = Math.ceil(records / ranks / RECORDS_PER_STEP), all = [...Array(ranks).keys()];
  const lines = all.flatMap(rank => Array.from({ length: steps }, (_, step) => {
    const burst = weight => `1:${rank}:0:${(weight * (1 + (rank * 31 + step * 17) % 13)).toFixed(9)}`;
    const call = (type, value, record) => [`20:${rank}:0:${type}:${value}`, record, `20:${rank}:0:${type}:0`];
    return [
      burst(1e-5), ...call(POINT_TO_POINT, 1, `2:${rank}:0:${(rank + 1) % ranks}:8192:0:1:0`),
      burst(1e-6), ...call(POINT_TO_POINT, 2, `3:${rank}:0:${(rank + ranks - 1) % ranks}:8192:0:1:0`),
      burst(2e-5), ...call(COLLECTIVE, 10, `10:${rank}:0:11:1:0:0:8:8:1`),
    ].join('\n');
  }));
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(`${folder}/ring.dim`, `#DIMEMAS:"ring":0:${ranks}(${all.map(() => 1)}),1\nd:1:1:${ranks}:${all.join(':')}\n${lines.join('\n')}\n`);
  fs.writeFileSync(`${folder}/ring.pcf`, `EVENT_TYPE\n9 ${POINT_TO_POINT} MPI\n9 ${COLLECTIVE} MPI\nVALUES\n1 MPI_Send\n2 MPI_Recv\n10 MPI_Allreduce\n`);
  return ranks * steps * RECORDS_PER_STEP;
}
