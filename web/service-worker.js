// Makes the site work offline after one visit. The network comes first, so an update shows at once.
// finish-site.sh fills in these two.
const BUILD = '__BUILD__';
const FILES = ['__FILES__'];

const { scope } = self.registration;
// Several copies of the site can share a host, and so its caches.
const APP = `tracedrop ${scope} app `, TRACES = `tracedrop ${scope} traces`;
// Up to this size the page would fetch a packed file whole.
const GALLERY_TRACE_BYTES = 256 << 10;
const OPENED_TRACE_BYTES = 16 << 20;

const isOfApp = url => FILES.some(file => new URL(file, scope).href === url);
const isPage = url => [scope, `${scope}index.html`].includes(url.split(/[?#]/)[0]);

async function keepGallery() {
  const cache = await caches.open(TRACES);
  await cache.add('gallery.json');
  const { traces } = await (await cache.match('gallery.json')).json();
  await Promise.all(traces.filter(({ bytes }) => bytes <= GALLERY_TRACE_BYTES).map(({ file }) => cache.add(file)));
}

// All of a build or nothing: the page names files that only its own build has.
async function install() {
  const cache = await caches.open(APP + BUILD);
  await cache.addAll([new Request(scope, { cache: 'no-cache' }), ...FILES]);
  await keepGallery().catch(() => {});
  await self.skipWaiting();
}

async function activate() {
  const earlier = (await caches.keys()).filter(name => name.startsWith(APP) && name !== APP + BUILD);
  await Promise.all(earlier.map(name => caches.delete(name)));
  await self.clients.claim();
}

// A response with all of a small file is kept. Any other shows that a kept copy is out of date.
async function keep(url, response) {
  const cache = await caches.open(TRACES), bytes = Number(response.headers.get('content-length'));
  const isWhole = response.status === 200 || response.headers.get('content-range') === `bytes 0-${bytes - 1}/${bytes}`;
  if (isWhole && bytes > 0 && bytes <= OPENED_TRACE_BYTES) {
    await cache.put(url, new Response(response.body, { headers: { 'content-type': response.headers.get('content-type') } }));
  } else {
    await Promise.all([response.body?.cancel(), response.status < 500 && cache.delete(url)]);
  }
}

async function respond(event) {
  const { request } = event, { url } = request;
  if (isOfApp(url) && !url.endsWith('/boot.js')) return await caches.match(url, { cacheName: APP + BUILD, ignoreVary: true }) ?? fetch(request);
  try {
    const response = await fetch(request);
    if (!isPage(url) && !isOfApp(url)) event.waitUntil(keep(url, response.clone()).catch(() => {}));
    return response;
  } catch {
    const cacheName = isPage(url) || isOfApp(url) ? APP + BUILD : TRACES;
    return await caches.match(isPage(url) ? scope : url, { cacheName, ignoreVary: true }) ?? Response.error();
  }
}

self.addEventListener('install', event => event.waitUntil(install()));
self.addEventListener('activate', event => event.waitUntil(activate()));
self.addEventListener('fetch', event => {
  const { url, method, mode, headers } = event.request;
  const isLaterRange = !/^bytes=0-/.test(headers.get('range') ?? 'bytes=0-');
  const isOurs = url.startsWith(scope) && (mode !== 'navigate' || isPage(url));
  if (method === 'GET' && isOurs && !isLaterRange) event.respondWith(respond(event));
});
