// How to start Chromium: with software rendering, and with none of its own traffic.
import { execFileSync } from 'node:child_process';

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync', '--disable-background-networking',
    '--disable-component-update'],
};
