// Memory's health after each dream, and the scorecard of `mce reflect`.

import { get } from "../api.js";
import { chart } from "../chart.js";
import { count, fill, h, number, percent, when } from "../dom.js";
import { card, empty, heading } from "../ui.js";

const series = (name, tone, key) => ({ name, tone, value: (point) => point[key] });

export async function render(view) {
  const { dreams, scores, severities } = await get("health");
  const latest = dreams.at(-1);
  const about = latest ? `As the last dream left it, on ${when(latest.date)}.` : "How memory fares from dream to dream.";
  const first = empty("health", "No dream has run yet", "Each dream adds a point here. A dry run changes no note.", "mce dream");
  fill(view, heading("Health", about), latest ? health(dreams, severities) : h("div.card", first), scorecard(scores));
}

function health(dreams, severities) {
  const [latest, before] = [dreams.at(-1), dreams.at(-2)];
  const tile = (name, key, lessIsBetter) => {
    const change = before ? latest[key] - before[key] : 0;
    const tone = change && lessIsBetter ? (change < 0 ? "good" : "error") : "plain";
    const text = change ? `${change < 0 ? "↓" : "↑"} ${number(Math.abs(change))} since the dream before` : before ? "No change" : "First dream";
    return h("div.card.stat", h("span", name), h("strong", number(latest[key])), h(`small.${tone}`, text));
  };
  const kinds = Object.entries(latest.kinds).sort((a, b) => b[1] - a[1]);
  const bar = ([kind, found]) => [
    h("span", kind),
    h("div.meter", h(`i.${severities[kind]}`, { style: { width: percent(found / kinds[0][1]) } })),
    h("b", number(found)),
  ];
  return [
    h("div.stats", tile("Notes", "notes"), tile("Errors", "errors", true), tile("Warnings", "warnings", true),
      tile("Waiting for review", "waiting", true)),
    h("div.cards",
      card("Findings", "What each dream left open, and what it fixed", chart(dreams, [
        series("Errors", "error", "errors"), series("Warnings", "warning", "warnings"), series("Fixed", "good", "fixed")])),
      card("Open findings by kind",
        latest.planned ? `The plan would change ${count(latest.planned, "file")}` : "After the last dream",
        kinds.length ? h("div.bars", kinds.map(bar)) : empty("check", "Nothing is wrong", "Every claim that could be checked holds."))),
  ];
}

function scorecard(scores) {
  if (!scores.some((score) => score.total)) {
    const about = "Each reflection counts how much of your agents' work passed, and which failures repeat.";
    return h("div.card", empty("runs", scores.length ? "Nothing to count yet" : "No scorecard yet", about, "mce reflect"));
  }
  const rates = [["transcripts", "info"], ["events", "good"]]
    .filter(([source]) => scores.some((score) => score.source === source))
    .map(([source, tone]) => ({ name: `From ${source}`, tone, value: (each) => (each.source === source ? each.pass_rate : null) }));
  return h("div.cards",
    card("Scorecard: pass rate", "At each reflection", chart(scores, rates, { format: percent, top: 1 })),
    card("Scorecard: repeated failures", "Clusters found, and what became of them", chart(scores, [
      series("Clusters", "error", "clusters"), series("Proposed", "info", "proposals"), series("Approved", "good", "approvals")])));
}
