#!/usr/bin/env bash
# Checks the style of the given files, or of the whole project. clang-tidy needs a finished build.
#
#   [BUILD=build] scripts/lint.sh [FILE...]
set -euo pipefail
cd "$(dirname "$0")/.."

files=("$@")
((${#files[@]} > 0)) || mapfile -t files < <(git ls-files)

matching() {
  printf '%s\n' "${files[@]}" | grep -E "$1" || true
}

matching '\.[ch]$' | xargs -r clang-format --dry-run --Werror
matching '\.[ch]$' | xargs -r scripts/layers.py --circles
matching '\.sh$|^\.ci/run$' | xargs -r shellcheck -x
matching '\.py$' | xargs -r flake8
# Tests need no annotations; every other Python program does.
matching '^(pipelines|scripts|tests/bench|tests/golden)/.*\.py$' | xargs -r mypy --no-error-summary
matching '\.c$' | xargs -r -n 1 -P "$(nproc)" clang-tidy --quiet -p "${BUILD:-build}" 2>&1 |
  { grep -Ev '^[0-9]+ warnings? generated' || true; }
