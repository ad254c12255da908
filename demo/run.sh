#!/bin/sh
# Builds a small repository with a rotten memory in a temporary folder, then cleans it.
# Your own memory is not touched. MCE names the command to run, if not this clone's.
set -eu
. "$(dirname "$0")/shop.sh"

show mce dream
show mce dream --apply
show git --no-pager diff --diff-filter=M -U0 -- $notes
show git apply "$CLAUDE_CONFIG_DIR/projects/shop/mce/inbox/claude-md.proposed.patch"
show cat CLAUDE.md
# Only a reader can say what a line should be once its function is gone.
echo 'There are no discounts.' > $notes/coupons.md
show cat $notes/coupons.md
show mce dream --apply
