// What a host loads at the start of a session, with the line where it stops.

import { get } from "../api.js";
import { count, fill, h, number, percent, prose } from "../dom.js";
import { badge, browser, empty, heading, notice, paged, path } from "../ui.js";

export async function render(view) {
  const { windows, nearly_full: nearlyFull } = await get("windows");
  const title = heading("Load window", "A host loads only so much of a file. What lies past the cut is never seen.");
  if (!windows.length) {
    const about = "Claude Code cuts its `MEMORY.md`, and Codex its `AGENTS.md`. This project has neither. To see what it has:";
    fill(view, title, h("div.card", empty("window", "No file is loaded through a window", about, "mce status")));
    return {};
  }
  const tone = (share) => (share > 1 ? "error" : share >= nearlyFull ? "warning" : "good");
  const meter = (share) => h("div.meter", h(`i.${tone(share)}`, { style: { width: percent(Math.min(share, 1)) } }));
  const row = (each) => [
    h("span.meta", badge(`${percent(each.fullness)} full`, tone(each.fullness)), h("span", each.host)),
    path(each.file),
    meter(each.fullness),
  ];
  const gauge = ({ used, limit, unit }) =>
    h("div", h("p", h("strong", number(used)), ` of ${number(limit)} ${unit}`), meter(used / limit));

  async function load({ id }) {
    const file = await get("window", { id });
    const loaded = file.cut_line ? file.cut_line - 1 : file.lines.length;
    const line = (first) => (text, at) => h("div.line", h("span.number", first + at), h("span", text));
    const lost = file.lines.slice(loaded).map(line(loaded + 1));
    const advice = file.host === "Codex" ? "Move detail to files that it points at." : "`mce dream --apply` folds the index, and loses no link.";
    return [
      h("header.top", h("h2.title", path(file.file)), h("div.gauges", file.limits.map(gauge)),
        file.cut_line && notice("warning", h("span", prose(advice)))),
      h("div.body.flush", { tabindex: 0 }, h("div.lines",
        file.lines.slice(0, loaded).map(line(1)),
        file.cut_line
          ? h("div.cut", `${file.host} stops here, and misses ${count(lost.length, "line")}`)
          : h("div.fits", `${file.host} loads all of it`),
        h("div.unloaded", paged(lost, (each) => each, 300)))),
    ];
  }

  const { element, keys } = browser(windows, row, load);
  fill(view, title, element);
  return keys;
}
