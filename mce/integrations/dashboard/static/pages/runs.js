// Past runs with their diffs, and undo.

import { get, post } from "../api.js";
import { capital, count, fill, h, prose, when } from "../dom.js";
import { ask, badge, browser, button, diff, empty, heading, notice, paged, path, toast } from "../ui.js";

const ACTION_TONES = { edit: "info", create: "good", archive: "warning" };

function state(run) {
  if (!run.finished) return badge("cut off", "error");
  if (run.undone) return badge(run.standing ? "partly undone" : "undone");
  return run.standing ? badge("applied", "good") : badge("nothing to undo");
}

const summary = (run) => `${capital(run.command)}: ${count(run.files, "file")} changed`;
const problem = (label) => (each) => notice("warning", h("span", `${label} `, h("code", each.file), ": ", prose(each.reason)));

const change = (each) =>
  h("section.change",
    h("header", badge(each.action, ACTION_TONES[each.action]), path(each.file), each.undone_by && badge("undone")),
    each.fixes.length > 0 && h("ul", paged([...new Set(each.fixes)], (text) => h("li", prose(capital(text))), 4, 100)),
    each.forgotten ? h("p.placeholder", prose("`mce forget` purged our copy.")) : diff(each.diff, { named: false }));

export async function render(view) {
  const title = heading("Runs", "Every change to a note, newest first. An undo keeps the edits made since.");
  let keys, shown;

  async function draw(left = []) {
    const { runs } = await get("runs");
    if (!runs.length) {
      const about = "Once fixes are applied, each run is here with its diffs, and can be taken back.";
      fill(view, title, h("div.card", empty("runs", "No note has been changed", about, "mce dream --apply")));
      return;
    }
    const row = (run) => [h("span.meta", state(run), h("span", when(run.started))), h("strong", summary(run))];
    const list = browser(runs, row, load);
    keys = list.keys;
    fill(view, title, h("div.next", left.map(problem("Left as it is:"))), list.element);
  }

  async function load({ id }) {
    shown = { id };
    const run = await get("run", { id });
    if (shown.id === id) shown = run;
    return [
      h("div.body", { tabindex: 0 },
        h("div.meta", state(run), h("code", run.id), run.undoes && h("span", `takes back ${run.undoes}`)),
        h("h2.title", summary(run)),
        run.skipped.map(problem("Skipped")),
        paged(run.changes, change, 30)),
      run.standing > 0 && h("footer.actions", button("Undo this run", "u", () => undo(run), "danger")),
    ];
  }

  async function undo(run) {
    const about = `This puts back ${count(run.standing, "file")}, and keeps later edits. The undo can be undone, too.`;
    if (!(await ask(`Undo run ${run.id}?`, h("p", about), "Undo the run"))) return;
    const result = await post("undo", { id: run.id });
    const left = result.left.length ? `, and left ${result.left.length}` : "";
    toast([`Put back ${count(result.files, "file")}${left}`, ...result.warnings].join("; "), { failed: Boolean(left) });
    await draw(result.left);
  }

  await draw();
  return { j: () => keys?.j(), k: () => keys?.k(), u: () => shown?.standing && undo(shown) };
}
