#!/usr/bin/env bash
#SBATCH --job-name=plug-archive
#SBATCH --array=0-15
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=02:00:00
#SBATCH --requeue
#
# Converts an archive as a Slurm job array, one shard to a task. Submit it again to resume, or to
# retry the files that failed. The array has to be one range, with no step.
#
#   sbatch [--array=0-99] archive-slurm.sh FOLDER OUT [OPTION OF PLUG CONVERT...]
set -euo pipefail

folder=$1 out=$2
shift 2

exec plug convert --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))/$SLURM_ARRAY_TASK_COUNT" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --out-dir "$out" "$@" -- "$folder"
