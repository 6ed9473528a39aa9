#!/usr/bin/env bash
# Converts an archive in shards with GNU parallel. Run it again to resume.
#
#   [SHARDS=16] archive-parallel.sh FOLDER OUT [OPTION OF PLUG CONVERT...]
#
# On one machine `plug convert FOLDER --out-dir OUT` uses every core by itself. This is for several
# that share a file system: set PARALLEL='--sshloginfile hosts --workdir .'
set -euo pipefail

folder=$1 out=$2
shift 2
shards=${SHARDS:-16}

seq 0 $((shards - 1)) | parallel --quote \
  plug convert --shard "{}/$shards" --jobs 1 --out-dir "$out" "$@" -- "$folder"
