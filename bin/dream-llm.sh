#!/bin/sh
# Runs `mce llm`.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
exec /bin/sh "${self%/*}/mce" llm "$@"
