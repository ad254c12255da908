#!/bin/sh
# Runs `mce install`: install-skill.sh [--target claude|codex|both] [--mode copy|symlink] [--scope user|project]
self=$(readlink -f -- "$0" 2>/dev/null) || self=$0
exec /bin/sh "$(dirname -- "$self")/mce" install "$@"
