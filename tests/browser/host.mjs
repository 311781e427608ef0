// A static host under a sub-path, which notes what it sends.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

const SUB_PATH = '/course/viewer/';
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.wasm': 'application/wasm' };

// The members of the result can be changed while it runs. `intercept` returns whether it has answered.
export async function serve(folder, { ranges = true, headers = {}, create = http.createServer } = {}) {
  const host = { folder, ranges, headers, sent: [], intercept: () => false };
  const server = create((request, response) => {
    if (host.intercept(request, response)) return;
    const { pathname } = new URL(request.url, 'http://host');
    const name = decodeURIComponent(pathname.slice(SUB_PATH.length)) || 'index.html', file = path.join(host.folder, name);
    if (!pathname.startsWith(SUB_PATH) || !fs.existsSync(file)) return response.writeHead(404, host.headers).end();
    const { size } = fs.statSync(file), range = host.ranges && request.headers.range?.match(/^bytes=(\d+)-(\d+)$/);
    const [start, end] = range ? [Number(range[1]), Math.min(Number(range[2]), size - 1)] : [0, size - 1];
    if (range && start > end) return response.writeHead(416, host.headers).end();
    response.writeHead(range ? 206 : 200, {
      'content-type': TYPES[path.extname(file)] ?? 'application/octet-stream',
      'content-length': end + 1 - start,
      ...range && { 'content-range': `bytes ${start}-${end}/${size}` },
      ...host.headers,
    });
    host.sent.push({ name, bytes: end + 1 - start });
    fs.createReadStream(file, { start, end: Math.max(end, 0) }).pipe(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(host, {
    url: `${create === http.createServer ? 'http' : 'https'}://127.0.0.1:${server.address().port}${SUB_PATH}`,
    bytesOf: name => host.sent.filter(own => own.name === name).reduce((sum, own) => sum + own.bytes, 0),
    close: () => (server.close(), server.closeAllConnections()),
  });
}
