#!/bin/sh
# Audits a small repository's memory in a temporary folder. The answers that an agent would give are scripted here.
# Your own memory is not touched. MCE names the command to run, if not this clone's.
set -eu
. "$(dirname "$0")/shop.sh"

say() { printf '\n# %s\n' "$1"; }
# The first group of the pattern $2, in the text $1.
pick() { printf '%s\n' "$1" | sed -n "s|$2|\\1|p"; }

cat > CLAUDE.md <<'END'
- A charge is tried 5 times (`MAX_TRIES`).
- Prices are summed in `src/cart.py`.
END
cat > $notes/plan.md <<'END'
# Plan: move payments into billing
- [x] Move the module
- [x] Update the imports
END
let_time_pass

batch=$(show mce audit)
printf '%s\n' "$batch"
rules=$(pick "$batch" '^== \([a-z]*\) CLAUDE.md$')
plan=$(pick "$batch" '^\([0-9a-f]*\) .*/plan.md: .*')

say "These answers are scripted. In a real audit, your agent writes them."
cat > "$work/answers.json" <<END
{"verdicts": [
  {"id": "$rules:1", "verdict": "reword", "old": "5 times", "text": "3 times", "reason": "MAX_TRIES is 3"},
  {"id": "$rules:2", "verdict": "holds"},
  {"id": "$plan", "verdict": "archive", "reason": "The plan was carried out"}]}
END
cat "$work/answers.json"
show mce review add - < "$work/answers.json"

say "Once the agent has answered, you see one diff."
diff=$(show mce review diff)
printf '%s\n' "$diff"
show mce review take "$(pick "$diff" '^To decide: mce review take \([0-9a-f]*\) all$')" all
show mce dream --apply --fix
commit 2026-05-04 "Audit the memory"
show mce audit

say "A later commit changes the code. Only the line that describes it is asked about again."
sed 's/MAX_TRIES = 3/MAX_TRIES = 4/' src/billing/charge.py > charge.tmp && mv charge.tmp src/billing/charge.py
commit 2026-06-01 "Try harder"
show mce audit
