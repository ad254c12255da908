#!/bin/sh
# Runs `mce nightly`. Cron's PATH lacks the folders where Python, git, uv and claude are often installed.
PATH=${PATH:-/usr/bin:/bin}:/usr/local/bin:/opt/homebrew/bin${HOME:+:$HOME/.local/bin:$HOME/.claude/local}
export PATH
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
exec /bin/sh "${self%/*}/mce" nightly "$@"
