// Writes a Pablo I/O trace as SDDF text: each processor opens a file of its own and writes to it.
import fs from 'node:fs';
import path from 'node:path';

const descriptor = (number, name, last) =>
  `#${number}:\n"${name}" { double "Seconds"; int "Processor Number"; double "Duration"; int "File ID"; ${last}; };;\n`;

export function writePabloRun(folder, processors, records) {
  const head = `SDDFA\n${descriptor(1, 'Open', 'char "Filename"[]')}${descriptor(2, 'Write', 'int "Number Bytes"')}`;
  for (let processor = 0; processor < processors; processor++) {
    const write = (_, nth) => `"Write" { ${(1 + nth / 1000).toFixed(6)}, ${processor}, 0.000${100 + nth * nth % 797}, 3, 4096 };;\n`;
    const writes = Array.from({ length: Math.ceil(records / processors) }, write).join('');
    const name = `run.nd${String(processor).padStart(4, '0')}`;
    fs.writeFileSync(path.join(folder, name), `${head}"Open" { 0, ${processor}, 0.5, 3, "part${processor}" };;\n${writes}`);
  }
}
