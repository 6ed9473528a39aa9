#!/usr/bin/env bash
# Builds Plug against conda-forge's GStreamer, and runs the tests on it. Needs micromamba, and the
# packages of tests/run.sh for all but GStreamer. Everything stays in the build folder.
#
#   [BUILD=build-conda] [JOBS=N] tests/external/conda.sh [VERSION]
set -euo pipefail
cd "$(dirname "$0")/../.."

version=${1:-1.28}
build=${BUILD:-build-conda}
jobs=${JOBS:-$(nproc)}
prefix=$(realpath -m "$build/conda-$version")

if [[ ! -d $prefix ]]; then
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge --override-channels \
    {gstreamer,gst-plugins-base,gst-plugins-good}="$version" \
    glib cairo pango assimp expat lz4-c zlib pygobject pytest pytest-xdist numpy lz4
fi

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig
# Programs that the tests build must find the same GLib as Plug does.
export LD_RUN_PATH=$prefix/lib
if [[ ! -f $build/build.ninja ]]; then
  LDFLAGS=-Wl,-rpath,$prefix/lib meson setup "$build" -Dtests=enabled
fi
meson compile -C "$build" --jobs "$jobs"

in_build() {
  # shellcheck disable=SC2016
  meson devenv -C "$build" --workdir "$PWD" sh -c 'PATH=$0/bin:$PATH exec "$@"' "$prefix" "$@"
}

in_build gst-launch-1.0 --version
in_build gst-inspect-1.0 plug >/dev/null

status=0
meson test -C "$build" --num-processes "$jobs" --print-errorlogs || status=1
in_build python -B -m pytest -q --numprocesses "$jobs" || status=1
exit "$status"
