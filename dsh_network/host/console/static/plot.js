// Calls a second as bars, and their mean latency as a line, over the same minutes.
import { svg } from "../static/dom.js";
import { duration, number, t } from "../static/language.js";

export const WINDOW_MS = 120_000;
// The time axis starts short, so that the first seconds are not a sliver.
const FIRST_WINDOWS_MS = [30_000, 60_000];
const HEIGHT = 170;
const MARGIN = { top: 8, right: 56, bottom: 22, left: 36 };

/** A sample is {from, to, rate, failedRate, meanMs}; `meanMs` is missing where no call ended. */
export function plot(samples, now, width) {
  const [left, right, floor] = [MARGIN.left, width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const spanMs = FIRST_WINDOWS_MS.find((span) => now - (samples[0]?.from ?? now) <= span) ?? WINDOW_MS;
  const topRate = roundUp(Math.max(2, ...samples.map(({ rate }) => rate)));
  const topMs = roundUp(Math.max(10, ...samples.map(({ meanMs }) => meanMs ?? 0)));
  const x = (time) => Math.max(left, right - ((now - time) / spanMs) * (right - left));
  const y = (share) => floor - share * (floor - MARGIN.top);
  const label = (text, at, height, anchor) => svg("text", { "x": at, "y": height, "text-anchor": anchor }, text);

  const grid = [0, 0.5, 1].map((share) => [
    svg("path", { class: "grid", d: `M${left} ${y(share)}H${right}` }),
    label(number(share * topRate), left - 8, y(share) + 4, "end"),
    label(duration(share * topMs), right + 8, y(share) + 4, "start"),
  ]);
  const bar = ({ from, to }, rate, kind) => {
    const top = y(rate / topRate);
    return (
      rate > 0 && svg("rect", { class: kind, x: x(from), y: top, width: (x(to) - x(from)) * 0.8, height: floor - top })
    );
  };
  // The line breaks where nothing was measured, and "h0" leaves a dot at a lone sample.
  const line = samples.map(({ from, to, meanMs }, index) => {
    const before = samples[index - 1];
    const pen = before?.to === from && before.meanMs !== undefined ? "L" : "M";
    return meanMs === undefined ? "" : `${pen}${x(from + (to - from) * 0.4)} ${y(meanMs / topMs)}h0`;
  });
  return svg(
    "svg",
    { "class": "plot", width, "height": HEIGHT, "role": "img", "aria-label": t("Throughput and latency") },
    grid,
    samples.map((sample) => [bar(sample, sample.rate, "calls"), bar(sample, sample.failedRate, "failed")]),
    svg("path", { class: "latency", d: line.join("") }),
    label(t("{time} ago", { time: duration(spanMs) }), left, HEIGHT - 4, "start"),
    label(t("now"), right, HEIGHT - 4, "end"),
  );
}

/** Up to a number whose half is round too. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 8, 10].find((step) => step * power >= value);
}
