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

if ((SLURM_ARRAY_TASK_COUNT != SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1)); then
  echo "archive-slurm.sh: the array has to be one range with no step, as in --array=0-15" >&2
  exit 2
fi

# Slurm writes each task's log where the job was submitted. Logs that appear in the folder would be
# archived half written, and would give each shard a different list of files.
if [[ " $* " == *" --exact "* && $(readlink "/proc/$$/fd/1") == "$(realpath -- "$folder")"/* ]]; then
  echo "archive-slurm.sh: Slurm's logs are inside $folder: submit the job from another folder" >&2
  exit 2
fi

exec plug convert --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))/$SLURM_ARRAY_TASK_COUNT" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --out-dir "$out" "$@" -- "$folder"
