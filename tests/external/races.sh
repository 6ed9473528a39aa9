#!/usr/bin/env bash
# Runs the threaded parts under ThreadSanitizer, and fails if it reports anything. Needs GCC.
#
#   tests/external/races.sh [BUILD_FOLDER]
#
# Only Plug's own code is instrumented, so a race inside GLib or GStreamer goes unseen.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath -m "${1:-$root/build-tsan}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

[[ -d $build ]] || meson setup "$build" "$root" -Db_sanitize=thread -Dbuildtype=debug -Db_lundef=false
suites=(plumemux plugcurvefit plugdec plugaudiosync every-element)
suites=("${suites[@]/#/tests/elements/}")
tools=tests/external
ninja -C "$build" plugins/libgstplug.so pipelines/cli/plug "${suites[@]}" \
  $tools/libglib-locks.so $tools/planted-race tests/pipelines/libstall.so

# Address randomisation can leave no room for the sanitizer's shadow memory.
watch() {
  meson devenv -C "$build" -w "$work" setarch -R env \
    LD_PRELOAD="$(gcc -print-file-name=libtsan.so) $build/$tools/libglib-locks.so" \
    TSAN_OPTIONS="log_path=$work/report exitcode=0 ignore_noninstrumented_modules=1" \
    G_SLICE=always-malloc CK_TIMEOUT_MULTIPLIER=10 "$@"
}

has_reports() {
  compgen -G "$work/report.*" >/dev/null
}

watch "$build/$tools/planted-race" locked
has_reports && { echo "a GMutex is taken for a race" >&2 && exit 1; }
watch "$build/$tools/planted-race"
has_reports || { echo "a planted race goes unseen" >&2 && exit 1; }
rm "$work"/report.*

status=0
for suite in "${suites[@]}"; do
  watch "$build/$suite" || status=1
done
watch /usr/bin/python3 -m pytest -q -n 3 -p no:cacheprovider \
  "$root"/tests/pipelines/test_{network,record,record_losses,senders,container,archive}.py || status=1

if has_reports; then
  cat "$work"/report.*
  status=1
fi
exit $status
