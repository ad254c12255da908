// The review queue: the list, the selection and decisions.

import { get, getSlowly, post } from "../api.js";
import { baseName, count, fill, h, number, prose } from "../dom.js";
import { ask, badge, button, command, empty, guarded, heading, notice, toast } from "../ui.js";
import { askSide, askWords, KIND_TONES, proposalView } from "./proposal.js";

const TABS = {
  Waiting: ["new"],
  Approved: ["approved"],
  Monitored: ["monitor"],
  Rejected: ["rejected"],
  Applied: ["applied", "verified", "regressed"],
};
const DONE = { approved: "Approved", monitor: "Monitoring", rejected: "Rejected", new: "Reopened" };
const VERBS = { approved: "Approve", monitor: "Monitor", rejected: "Reject", new: "Reopen" };
const PAGE_SIZE = 100;

/** Bring a row up to date. Its version never moves on without the rest, or a decision could go unseen. */
const learn = (row, { version, status, reason, kind, title }) => Object.assign(row, { version, status, reason, kind, title });

export async function render(view) {
  const { proposals } = await get("proposals");
  const selected = new Set();
  const commands = new Set();
  let [tab, listed, limit] = ["Waiting", [], PAGE_SIZE];
  let current, inFull, takeBack, busy, asking;

  const search = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: () => draw() });
  const all = h("input", { type: "checkbox", "aria-label": "Select all", onchange: () => select(listed, all.checked) });
  const [tabs, next, rows, bulk] = [h("div.tabs"), h("div.next"), h("div.rows"), h("div.bulk")];
  const detail = h("section.detail");
  const split = h("div.split", h("div.list", h("div.bar", all, search), rows, bulk), detail);
  fill(view, heading("Review", "What only a reader can decide. Each decision is saved at once.", tabs), next, split);

  const inTab = (name) => proposals.filter((each) => TABS[name].includes(each.status));

  /** Draw everything. If the current proposal has left the list, the one in its place takes over. */
  function draw() {
    const [place, words] = [Math.max(listed.indexOf(current), 0), search.value.toLowerCase().split(/\s+/)];
    const text = (each) => [each.id, each.kind, each.title, each.quote, ...each.files].join(" ").toLowerCase();
    listed = inTab(tab).filter((each) => words.every((word) => text(each).includes(word)));
    for (const each of selected) if (!listed.includes(each)) selected.delete(each);
    fill(tabs, Object.keys(TABS).map((name) =>
      h("button", { "aria-pressed": name === tab, onclick: () => showTab(name) },
        name, h("span", number(inTab(name).length)))));
    split.classList.toggle("bare", !inTab(tab).length);
    return open(listed.includes(current) ? current : listed[Math.min(place, listed.length - 1)]);
  }

  function showTab(name) {
    [tab, current, limit] = [name, undefined, PAGE_SIZE];
    draw();
    tabs.querySelector("[aria-pressed=true]").focus();
  }

  function drawRows() {
    limit = Math.max(limit, listed.indexOf(current) + 1);
    const focused = rows.contains(document.activeElement) && document.activeElement;
    const showMore = () => {
      limit += PAGE_SIZE;
      drawRows();
    };
    fill(rows, listed.slice(0, limit).map(row),
      listed.length > limit && h("button.more", { onclick: showMore }, `Show more (${listed.length - limit} left)`));
    if (focused) rows.querySelector(`[data-id="${current?.id}"] ${focused.tagName}`)?.focus();
    drawSelection();
  }

  function drawSelection() {
    all.checked = selected.size > 0 && selected.size === listed.length;
    all.indeterminate = selected.size > 0 && !all.checked;
    listed.slice(0, limit).forEach((each, at) => (rows.children[at].firstChild.checked = selected.has(each)));
    fill(bulk, selected.size > 0 && [h("strong", `${number(selected.size)} selected`), actions([...selected], true)]);
    detail.classList.toggle("yields", selected.size > 0);
  }

  function row(each) {
    const isCurrent = each === current;
    const tabindex = isCurrent ? 0 : -1;
    return h("div.row", { "aria-current": isCurrent || null, "data-id": each.id },
      h("input", { type: "checkbox", tabindex, "aria-label": `Select ${each.title}`, onchange: () => select([each]) }),
      h("button", { tabindex, onclick: () => open(each) },
        h("span.meta", badge(each.kind, KIND_TONES[each.kind]), h("span", [...new Set(each.files)].map(baseName).join(" · "))),
        h("strong", prose(each.title)),
        h("span.about", each.quote)));
  }

  function select(some, on = !selected.has(some[0])) {
    for (const each of some) selected[on ? "add" : "delete"](each);
    drawSelection();
  }

  function actions(some, hinted) {
    const styles = { approved: "primary", rejected: "danger" };
    const keys = { approved: "a", monitor: "m", rejected: "r" };
    return Object.keys(VERBS)
      .filter((status) => some.some((each) => each.status !== status && !TABS.Applied.includes(each.status)))
      .map((status) => button(VERBS[status], hinted ? keys[status] : null, () => decide(status, some), styles[status]));
  }

  const open = guarded(async (each) => {
    [current, inFull] = [each, undefined];
    drawRows();
    rows.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    if (!each) return fill(detail, nothing());
    detail.inert = true;
    const answer = await get("proposal", { id: each.id });
    if (each === current) show(answer);
  });

  function show(answer) {
    const wasDecidedElsewhere = answer.status !== current.status;
    learn(current, answer);
    if (wasDecidedElsewhere) {
      toast(`Proposal ${answer.id} has changed since it was listed: it is ${answer.status}`);
      dispatchEvent(new Event("ledger-changed"));
      return draw();
    }
    inFull = answer;
    fill(detail, proposalView(answer, { keep, edit }, actions([current], true))).inert = false;
  }

  function nothing() {
    detail.inert = false;
    if (inTab(tab).length) return empty("review", "Nothing matches", "Try fewer words in the filter.");
    if (tab !== "Waiting") return empty("review", `Nothing is ${tab.toLowerCase()}`, "Proposals move here as they are decided.");
    const about = "A dream adds conflicts, near-duplicates and stale statuses. Patterns, skills and repeated failures come here too.";
    return empty("check", "Nothing waits for a decision", about, "mce dream");
  }

  /** One change at a time, so that a double click cannot decide a proposal that nobody has seen. */
  const alone = (action) => async (...given) => {
    if (busy) return;
    busy = true;
    try {
      await action(...given);
    } finally {
      busy = false;
    }
  };

  const decide = alone(async (status, some = selected.size ? [...selected] : inFull ? [current] : []) => {
    if (!some.length || tab === "Applied") return;
    const reason = h("input", { type: "text", maxlength: 2000, placeholder: "For whoever meets it again" });
    if (selected.has(some[0]) || status === "monitor" || status === "rejected") {
      const title = `${VERBS[status]} ${count(some.length, "proposal")}`;
      if (!(await ask(title, h("label", "Reason (optional)", reason), VERBS[status]))) return;
    }
    const before = some[0].status;
    const byReason = Map.groupBy(some, (each) => each.reason);
    await mark(some, status, reason.value);
    takeBack = alone(async () => {
      takeBack = undefined;
      current = some[0];
      for (const [earlier, group] of byReason) await mark(group, before, earlier);
      toast("The decision was taken back");
    });
    toast(`${DONE[status]} ${count(some.length, "proposal")}`, { undo: () => takeBack?.() });
  });

  async function mark(some, status, reason) {
    const seen = Object.fromEntries(some.map((each) => [each.id, each.version]));
    try {
      const answer = await post("mark", { seen, status, reason });
      some.forEach((each, at) => Object.assign(each, answer.proposals[at]));
    } catch (error) {
      await reread(some);
      throw error;
    } finally {
      draw();
    }
    changed();
  }

  /** After a refusal, which may mean that somebody else has decided. */
  async function reread(some) {
    const latest = new Map((await get("proposals")).proposals.map((each) => [each.id, each]));
    // Other rows that were decided move too. If one were opened next, its toast would replace the refusal.
    const moved = proposals.filter((each) => latest.get(each.id)?.status !== each.status);
    for (const each of [...some, ...moved]) Object.assign(each, latest.get(each.id) ?? { status: "gone" });
    dispatchEvent(new Event("ledger-changed"));
  }

  const change = (question) => alone(async (...given) => {
    const [each, shown] = [current, inFull];
    const fields = shown && (await question(shown, ...given));
    if (!fields) return;
    try {
      learn(each, await post("update", { id: shown.id, version: shown.version, change: fields }));
    } catch (error) {
      await reread([each]);
      draw();
      throw error;
    }
    if (each.status !== shown.status) tab = "Waiting";
    await draw();
    changed();
  });
  const [keep, edit] = [change(askSide), change(askWords)];

  const changed = guarded(async (which = {}) => {
    dispatchEvent(new Event("ledger-changed"));
    // This call replaces one that still waits, so it asks for that one's commands too.
    const fields = asking ? { all: true } : which;
    const turn = (asking = Symbol());
    const steps = await getSlowly("next", fields, (step) => {
      if (asking !== turn || !view.isConnected) return false;
      if (step) fill(next, notice("info", `Your decisions are saved. The commands that carry them out follow the code map. ${step}…`));
      return true;
    });
    if (asking !== turn || !steps) return;
    asking = undefined;
    // A clash may have withdrawn a change whose command is still on show.
    if (steps.warnings.length && !fields.all) return changed({ all: true });
    if (fields.all) commands.clear();
    for (const text of steps.commands) commands.add(text);
    if (!inTab("Approved").length) commands.clear();
    fill(next,
      steps.warnings.map((text) => notice("warning", prose(text))),
      commands.size > 0 && notice("info", h("span", "To make the approved changes, run this in the project's folder:"), [...commands].map(command)));
  });

  const step = (by) => () => {
    const each = listed[listed.indexOf(current) + by];
    if (each) open(each);
  };
  draw();
  if (inTab("Approved").length) changed({ all: true });
  return {
    j: step(1),
    k: step(-1),
    a: () => decide("approved"),
    m: () => decide("monitor"),
    r: () => decide("rejected"),
    1: () => keep(0),
    2: () => keep(1),
    e: () => edit(),
    x: () => current && select([current]),
    z: () => takeBack?.(),
  };
}
