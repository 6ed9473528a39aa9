#!/usr/bin/env bash
# Installs what is missing, builds Plug and runs its tests. Arguments go to `meson setup`.
#
#   [BUILD=build] tests/run.sh [MESON OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD:-build}

scripts/packages.sh build test

# The distribution's Python is the one that has the distribution's modules.
python=/usr/bin/python3
[[ -x $python ]] || python=python3

if [[ -f $build/build.ninja ]]; then
  meson configure "$build" -Dtests=enabled "$@"
else
  meson setup "$build" -Dtests=enabled "$@"
fi
meson compile -C "$build"
meson test -C "$build" --print-errorlogs
meson devenv -C "$build" --workdir "$PWD" "$python" -B -m pytest -q --numprocesses auto
