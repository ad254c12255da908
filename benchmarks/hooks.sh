#!/bin/sh
# Times the hooks as whole processes, through bin/mce: hooks.sh PROJECT
# It dreams in PROJECT, so give it a copy. Needs hyperfine, and the environment of `bin/mce --environment`.
set -eu
mce=$(cd "$(dirname "$0")/.." && pwd)/bin/mce
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export MCE_STATE_DIR="$scratch/state"
mkdir "$scratch/empty"
cd "$1"

measure() {
    name=$1 event=$2
    shift 2
    hyperfine -N --warmup 5 --runs 40 --style none --export-csv "$scratch/times" "$@" "'$mce' hook $event" 2>/dev/null
    awk -F, -v name="$name" 'NR == 2 { printf "%-22s median %.0f ms, most %.0f ms\n", name, $4 * 1000, $8 * 1000 }' "$scratch/times"
}

(cd "$scratch/empty" && measure "Stop, no memory" stop)
measure "Stop, sets the flag" stop --prepare "rm -f '$MCE_STATE_DIR/.dream-pending'"
"$mce" dream --print-report-path >/dev/null
measure "Stop, not due" stop
measure "SessionStart, $("$mce" hook session-start </dev/null | wc -c | tr -d ' ') B" session-start
