// The code map: folders to zoom into, with the notes that hang on the chosen file or folder.

import { get, getSlowly } from "../api.js";
import { baseName, capital, count, fill, h, number, percent, prose } from "../dom.js";
import { badge, empty, guarded, heading, notice, paged, path } from "../ui.js";
import { drawTiles, label } from "./map-tiles.js";

const MOST_MATCHES = 50;

/** The tree of folders. A path that only a stale note names is in it too, with no files. */
function plant({ files, ties }) {
  const sprout = (name, path, parent) => ({ name, path, parent, files: 0, stale: 0, notes: new Set(), ties: [] });
  const nodes = new Map([["", sprout("All files", "")]]);
  function* upFrom(path) {
    for (let node = nodeAt(path); node; node = node.parent) yield node;
  }
  function nodeAt(path) {
    if (!nodes.has(path)) {
      const parent = nodeAt(path.slice(0, Math.max(path.lastIndexOf("/"), 0)));
      nodes.set(path, sprout(baseName(path), path, parent));
      (parent.children ??= new Map()).set(baseName(path), nodes.get(path));
    }
    return nodes.get(path);
  }
  for (const file of files) for (const node of upFrom(file)) node.files++;
  for (const tie of ties) {
    for (const node of upFrom(tie.file)) {
      node.ties.push(tie);
      node.notes.add(tie.note);
      if (tie.stale) node.stale++;
    }
  }
  return nodes;
}

export async function render(view) {
  fill(view, h("p.loading", "Reading the code…"));
  let data = await get("map", { quick: true });
  const about = "Which notes hang on which files, and which files change together.";
  const activity = h("p", { role: "status" }, "Reading the code…");
  const refresh = () => getSlowly("map", {}, (step) => fill(activity, `${step || "Reading the code"}…`) && view.isConnected);
  const isFirst = !data.files.length;
  if (isFirst) {
    const wait = empty("map", "Drawing the first map", "A large repository takes about a minute, once. The other pages work meanwhile.");
    wait.append(activity);
    fill(view, heading("Code map", about), h("div.card", wait));
    if (!(data = await refresh())) return {};
  }
  if (!data.files.length) {
    fill(view, heading("Code map", about), h("div.card", empty("map", "No files to map", "This folder has none that can be indexed.", "mce status")));
    return {};
  }
  let nodes = plant(data);
  let [folder, chosen, pairs] = [nodes.get(""), nodes.get(""), data.pairs];
  const status = h("div.next", !data.checked && notice("info", activity, "More stale references may follow."));
  const [crumbs, canvas, panel] = [h("div.crumbs"), h("div.canvas"), h("section.card.panel", { "aria-label": "Details" })];
  const search = h("input", { type: "search", placeholder: "Find a file", "aria-label": "Find a file", oninput: find });
  const key = h("div.legend",
    h("span", "Fewer notes", [0, 1, 2, 3].map((heat) => h(`i.swatch.heat${heat}`)), "more"),
    h("span", h("i.error"), "Stale reference"), h("span", h("i.link"), "Change together"));
  fill(view, heading("Code map", about, search), status,
    h("div.atlas", h("div.card.chartroom", h("div.bar", crumbs, key), canvas), panel));

  const draw = () => canvas.clientWidth && drawTiles(canvas, folder, chosen, pairs, choose);
  const link = (node, content) => h("button.link", { onclick: () => choose(node) }, content);

  const choose = guarded(async (node) => {
    const hadFocus = view.contains(document.activeElement) && document.activeElement !== search;
    const isShown = folder.isRest && folder.children.has(node.name) && folder.path === node.parent?.path;
    [chosen, folder] = [node, node.children ? node : isShown ? folder : node.parent];
    const found = node.children ? data.pairs : (await get("coupling", { file: node.path })).pairs;
    if (chosen !== node) return;
    pairs = found;
    const way = [];
    for (let each = folder; each; each = each.parent) way.unshift(each);
    fill(crumbs, way.map((each) => link(each, each.name)));
    draw();
    describe(node);
    if (hadFocus) (canvas.querySelector("[aria-current]") ?? crumbs.lastChild).focus();
  });

  function describe(node) {
    const isInside = (file) => !node.path || file === node.path || file.startsWith(`${node.path}/`);
    const together = pairs.filter(([file, other]) => !node.children || isInside(file) || isInside(other))
      .sort((a, b) => b[2] * b[3] - a[2] * a[3]);
    const stale = node.ties.filter((tie) => tie.stale);
    const sound = [...Map.groupBy(node.ties.filter((tie) => !tie.stale), (tie) => tie.note)].sort((a, b) => b[1].length - a[1].length);
    const section = (title, items, draw) => items.length > 0 && [h("h3", `${title} · ${number(items.length)}`), paged(items, draw, 3, 25)];
    // A note goes by its name alone, unless others share it, as each folder's CLAUDE.md does.
    const namesakes = Map.groupBy(Object.values(data.notes), baseName);
    const source = (note, line) => {
      const name = data.notes[note];
      return h(namesakes.get(baseName(name)).length > 1 ? "div.whole" : "div", path(name, line));
    };
    const file = (name) => (nodes.has(name) ? link(nodes.get(name), path(name)) : path(name));
    fill(panel,
      h("h2.title", node.parent ? label(node) : node.name),
      h("div.meta", badge(node.files ? count(node.files, "file") : "gone"), badge(count(node.notes.size, "note"), "info"),
        node.stale > 0 && badge(`${number(node.stale)} stale`, "error")),
      section("Stale references", stale, (tie) =>
        h("div.item.stale", source(tie.note, tie.line), h("p", prose(tie.message)), h("small", prose(capital(tie.proof))))),
      section("Notes", sound, ([note, ties]) =>
        h("div.item", source(note),
          h("small", "Cites ", h("code", ties[0].ref), ties.length > 1 && ` and ${count(ties.length - 1, "more file")}`))),
      !node.ties.length && h("p.placeholder", "No note cites this."),
      section("Change together", together, ([first, other, shared, jaccard]) =>
        h("div.item", node.children && file(first), file(other),
          h("small", `${count(shared, "commit")}, ${percent(jaccard)} of those that change either`))),
    ).scrollTop = 0;
  }

  function find() {
    const text = search.value.trim().toLowerCase();
    if (!text) return describe(chosen);
    const found = [...nodes.values()].filter((node) => node.path.toLowerCase().includes(text));
    found.sort((a, b) => b.notes.size - a.notes.size);
    return fill(panel, h("h2.title", count(found.length, "result")),
      paged(found, (node) => h("div.item", link(node, path(node.path))), MOST_MATCHES));
  }

  search.addEventListener("keydown", (event) => {
    const first = event.key === "Enter" && search.value && panel.querySelector(".link");
    if (!first) return;
    event.preventDefault();
    first.focus();
    first.click();
  });
  await choose(folder);
  new ResizeObserver(draw).observe(canvas);
  // What is known is drawn at once. Refreshing the index and checking every note can take seconds.
  guarded(async () => {
    const latest = isFirst ? data : await refresh();
    if (!latest) return;
    fill(status, latest.warnings.slice(0, 3).map((text) => notice("warning", text)));
    if (JSON.stringify(latest) === JSON.stringify(data)) return;
    [data, nodes] = [latest, plant(latest)];
    await choose(nodes.get(chosen.path) ?? nodes.get(""));
    if (document.activeElement === search) find();
  })();
  return { u: () => (chosen !== folder ? choose(folder) : folder.parent && choose(folder.parent)) };
}
