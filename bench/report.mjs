// The rows of the benchmark's tables, as Markdown.
export const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function heading(...titles) {
  console.log();
  row(...titles);
  row(...titles.map(() => '---'));
}

const rounded = value => value.toLocaleString('en', { maximumSignificantDigits: 3 });
export const time = seconds => seconds < 1 ? `${rounded(1000 * seconds)} ms` : `${rounded(seconds)} s`;
export const memory = mib => `${Math.round(mib)} MiB`;
export const megabytes = bytes => `${rounded(bytes / 1e6)} MB`;
export const count = number => number.toLocaleString('en', { notation: 'compact' });
export const cost = ({ seconds, mib }) => `${time(seconds)}, ${memory(mib)}`;

const judged = (value, goal, unit, isMet) => [`${rounded(value)}${unit}`, `${goal}${unit}${isMet ? '' : ', **missed**'}`];
export const atLeast = (value, target, unit) => judged(value, `≥ ${target}`, unit, value >= target);
export const atMost = (value, target, unit) => judged(value, `≤ ${target}`, unit, value <= target);
export const timesAsFast = (own, peer, target) => atLeast(peer.seconds / own.seconds, target, 'x as fast');
