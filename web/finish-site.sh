#!/bin/sh
# Trunk runs this on each new site. It names the worker after its content, as Trunk does the page's own code, so that no
# cache can pair a page with the worker of another build. Then it tells the service worker what to keep.
set -eu
cd "$TRUNK_STAGING_DIR"

checksum() { cat "$@" | cksum | cut -d' ' -f1; }
fill() { sed "$1" "$2" > filled && mv filled "$2"; }

worker=worker-$(checksum worker.js worker_bg.wasm)
mv worker.js "$worker.js"
mv worker_bg.wasm "$worker.wasm"
fill "s|__WORKER__|$worker|" index.html

files=$(printf "'%s', " ./*.js ./*.css ./*.wasm | sed "s|'./service-worker.js', ||")
fill "s|__BUILD__|$(checksum index.html boot.js)|; s|'__FILES__'|$files|" service-worker.js
