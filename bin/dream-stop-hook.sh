#!/bin/sh
# Runs `mce hook stop`. It exits 0 whatever happens, since exit 2 would force another turn.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
[ ! -f "${self%/*}/mce" ] || /bin/sh "${self%/*}/mce" hook stop "$@"
exit 0
