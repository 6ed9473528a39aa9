#!/usr/bin/env bash
# Fuzzes the given targets, or all of them, one after another under ASan and UBSan.
# Needs Debian's clang and libclang-rt-dev. Logs and findings stay in build-fuzz/.
#
#   [FUZZ_SECONDS=300] [JOBS=N] tests/fuzz/run.sh [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/../.."

build="build-fuzz"
if [[ ! -f $build/build.ninja ]]; then
  CC=clang meson setup "$build" -Dbuildtype=debug -Doptimization=1 -Db_lundef=false \
    -Db_sanitize=address,undefined -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
fi
ninja -C "$build" -j "${JOBS:-$(nproc)}" tests/fuzz/fuzzer tests/fuzz/replay

# GLib's own allocator would hide faults from ASan.
export G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1

targets=("$@")
((${#targets[@]} > 0)) || mapfile -t targets < <("$build/tests/fuzz/replay" --list)

status=0
for target in "${targets[@]}"; do
  inputs=$build/inputs/$target
  log=$build/$target.log
  mkdir -p "$inputs"
  "$build/tests/fuzz/replay" --seeds "$target" "$inputs"
  [[ ! -d tests/fuzz/corpus/$target ]] || cp "tests/fuzz/corpus/$target"/* "$inputs"

  if PLUG_FUZZ_TARGET=$target "$build/tests/fuzz/fuzzer" "$inputs" \
    -max_total_time="${FUZZ_SECONDS:-300}" -timeout=20 -malloc_limit_mb=600 \
    -artifact_prefix="$build/$target-" >"$log" 2>&1; then
    echo "$target: $(tail -n 1 "$log")"
  else
    echo "$target: FAILED, see $log"
    status=1
  fi
done
exit "$status"
