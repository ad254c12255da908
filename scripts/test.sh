#!/bin/sh
# Runs the tests, with nothing set up but Python and git. Arguments go to pytest.
set -eu
self=$0
while [ -L "$self" ]; do
    target=$(readlink "$self")
    case $target in /*) self=$target ;; *) self=$(dirname "$self")/$target ;; esac
done
CDPATH='' cd -P "$(dirname "$self")/.."
environment=$(sh bin/mce --environment dev)
exec "$environment/bin/python" -m pytest -n auto "$@"
