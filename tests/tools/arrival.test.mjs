// However a trace was packed, named or saved on its way, it gives the same figures.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { cliJson, fixture, run, scratch, traceFiles } from '../program.mjs';
import { toolTest } from './support.mjs';

const FOLDER = 'Mes données/run (2)';
const APPLE_DOUBLE = Buffer.from('\0\x05\x16\x07\0\x02\0\0Mac OS X        ', 'latin1');
const LONGEST_TEXT_BYTES = 4 << 20;
const SAVINGS = {
  CRLF: text => text.replace(/\r?\n/g, '\r\n'),
  'a byte-order mark': text => `\xef\xbb\xbf${text}`,
  'blank lines': text => text.replaceAll('\n', '\n\n'),
  'trailing spaces': text => text.replace(/\r?\n/g, '  $&'),
  'no final newline': text => text.trimEnd(),
};

const cases = [fixture(''), ...process.env.TRACEDROP_CORPORA?.split(':') ?? []]
  .flatMap(parent => fs.globSync(`${parent}/*/expected.json`))
  .map(file => ({ folder: path.dirname(file), ...JSON.parse(fs.readFileSync(file)) }))
  .filter(own => !own.error);

const isText = content => content.length < LONGEST_TEXT_BYTES && !content.includes(0) && /^[\t\n\r -~]{4}/.test(content.latin1Slice(0, 4));
const fromMac = files => files.flatMap(([name, content]) =>
  [[name, content], [path.join(path.dirname(name), `._${path.basename(name)}`), APPLE_DOUBLE], [`../../__MACOSX/._${path.basename(name)}`, APPLE_DOUBLE]]);

// `pack` turns the folder into what is opened. `main` tells the trace from others that lie beside it.
function figures(files, main, pack = folder => folder) {
  using place = fs.mkdtempDisposableSync(path.join(scratch, 'arrived-'));
  const top = path.join(place.path, 'top');
  for (const [name, content] of files) {
    const file = path.join(top, FOLDER, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
  const { notices = [], ...rest } = cliJson('summary', pack(top), ...main ? ['--trace', `${FOLDER}/${main}`] : []);
  return { ...rest, notices: notices.map(({ kind, count }) => [kind, count]) };
}

const asTar = folder => (run('tar', '-I', 'gzip -1', '-cf', `${folder}.TAR.GZ`, '-C', folder, '.'), `${folder}.TAR.GZ`);
const asZip = folder => (run('sh', '-c', 'cd "$0" && zip -1qr "$0.ZIP" .', folder), `${folder}.ZIP`);

for (const { folder, open } of cases) {
  toolTest('zip', `${path.basename(path.dirname(folder))}/${path.basename(folder)} gives the same figures however it arrives`, () => {
    const files = traceFiles(folder), main = open?.match(/^.+\.(trf|dim)(?=\.gz$|$)/)?.[0], clean = figures(files, main);
    const upperCase = name => name?.replace(/\.\w+$/, ending => ending.toUpperCase());
    const arrivals = {
      '.tar.gz': () => figures(fromMac(files), main, asTar),
      '.zip': () => figures(fromMac(files), main, asZip),
      'upper-case endings': () => figures(files.map(([name, content]) => [upperCase(name), content]), upperCase(main)),
      gzipped: () => figures(files.map(([name, content]) => [`${name}.gz`, gzipSync(content, { level: 1 })]), main),
      ...files.length === 1 && { renamed: () => figures([['téléchargement 1', files[0][1]]]) },
    };
    for (const [how, save] of files.some(([, content]) => isText(content)) ? Object.entries(SAVINGS) : []) {
      // In OTF, a last line without its end is the sign of a killed run.
      if (clean.format === 'otf' && how === 'no final newline') continue;
      const saved = content => isText(content) ? Buffer.from(save(content.latin1Slice()), 'latin1') : content;
      arrivals[how] = () => figures(files.map(([name, content]) => [name, saved(content)]), main);
    }
    for (const [how, arrive] of Object.entries(arrivals)) assert.deepEqual({ [how]: arrive() }, { [how]: clean });
  });
}
