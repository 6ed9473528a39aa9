#!/usr/bin/env bash
# Installs what is missing, builds Plug and runs its tests. Arguments go to `meson setup`.
#
#   [BUILD=build] tests/run.sh [--sanitize] [MESON OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."
build=${BUILD:-build}
options=(-Dtests=enabled)
preload=()

scripts/packages.sh build test

if [[ ${1:-} == --sanitize ]]; then
  shift
  build=${BUILD:-build-sanitize}
  options+=("-Db_sanitize=address,undefined" -Db_lundef=false -Doptimization=1)
  export G_SLICE=always-malloc
  export LSAN_OPTIONS=suppressions=$PWD/tests/leaks.supp:print_suppressions=0
  export UBSAN_OPTIONS=halt_on_error=1:abort_on_error=1:print_stacktrace=1
  # Programs that were built without the sanitizer need it to load the plugin, and they leak.
  preload=(env "LD_PRELOAD=$(cc -print-file-name=libasan.so)"
    ASAN_OPTIONS=detect_leaks=0:abort_on_error=1 PLUG_TEST_SANITIZED=1)
fi

# The distribution's Python is the one that has the distribution's modules.
python=/usr/bin/python3
[[ -x $python ]] || python=python3

in_build() {
  meson devenv -C "$build" --workdir "$PWD" "${preload[@]}" "$@"
}

if [[ -f $build/build.ninja ]]; then
  meson configure "$build" "${options[@]}" "$@"
else
  meson setup "$build" "${options[@]}" "$@"
fi
meson compile -C "$build"

# This fills GStreamer's registry, which the tests would otherwise race to do.
in_build gst-inspect-1.0 plug >/dev/null

meson test -C "$build" --print-errorlogs
if grep -Eq '^Ok: +0' "$build/meson-logs/testlog.txt"; then
  echo "No test was run." >&2
  exit 1
fi
in_build "$python" -B -m pytest -q --numprocesses auto
