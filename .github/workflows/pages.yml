# Builds the site, adds the traces under course/ to its gallery, and publishes it on GitHub Pages.
name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/tracedrop
            ~/.cargo/registry
            target
          key: site-${{ hashFiles('Cargo.lock', 'dev') }}
          restore-keys: site-
      - name: Build
        run: |
          rustup update stable --no-self-update
          ./dev build
      - name: Add the course's traces
        if: hashFiles('course/**') != ''
        run: target/release/tracedrop publish course/* --into dist
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
