#!/bin/sh
# Runs `mce llm`.
exec sh "$(dirname "$(realpath "$0" 2>/dev/null || printf %s "$0")")/mce" llm "$@"
