# shellcheck shell=sh
# Sourced by the demos: builds a small repository in a temporary folder, and enters it.
MCE=${MCE:-$(cd "$(dirname "$0")/.." && pwd)/bin/mce}
work=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$work"' EXIT
export CLAUDE_CONFIG_DIR="$work/claude" CLAUDE_CODE_PROJECT_DIR_NAME=shop CODEX_HOME="$work/codex"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=demo GIT_AUTHOR_EMAIL=demo@example.invalid
export GIT_COMMITTER_NAME=demo GIT_COMMITTER_EMAIL=demo@example.invalid
unset MCE_STATE_DIR MCE_MEMORY_DIR GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE

commit() {
  git add -A
  GIT_AUTHOR_DATE="$1T12:00:00Z" GIT_COMMITTER_DATE="$1T12:00:00Z" git commit -qm "$2"
}
show() {
  printf '\n$ %s\n' "$*"
  if [ "$1" = mce ]; then shift; "$MCE" "$@"; else "$@"; fi
}

notes=.claude/agent-memory/dev
mkdir -p "$work/shop/src" "$work/shop/$notes"
cd "$work/shop"
git init -q -b main

cat > src/pay.py <<'END'
MAX_TRIES = 3


def charge(order):
    return send_with_retry(order.total)


def send_with_retry(cents):
    return {"cents": cents, "tries": MAX_TRIES}
END
cat > src/cart.py <<'END'
def total(items):
    return sum(item.cents for item in items)


def apply_coupon(cents, coupon):
    return cents - coupon.cents
END

# Commits the shop with its memory, and then changes the code under it.
let_time_pass() {
  commit 2026-03-02 "Add the shop"
  mkdir src/billing
  git mv src/pay.py src/billing/charge.py
  commit 2026-04-14 "Move payments into billing"
  head -n 2 src/cart.py > cart.tmp && mv cart.tmp src/cart.py
  commit 2026-05-03 "Drop coupons"
}
