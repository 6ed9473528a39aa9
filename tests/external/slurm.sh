#!/usr/bin/env bash
# Runs archive-slurm.sh as job arrays on a real Slurm, and compares with unsharded runs. Needs root,
# on Debian or Ubuntu.
#
#   meson devenv -C build -w . tests/external/slurm.sh
#
# Slurm's packages are unpacked in build-slurm/, so no service is set up or started. They are laid
# over /usr in a mount namespace, and the daemons have a network namespace with only loopback.
set -euo pipefail

script=$(realpath "$0")
repository=$(realpath "$(dirname "$script")/../..")
recipe=$repository/pipelines/recipes/archive-slurm.sh
packages=${BUILD:-$repository/build-slurm}

fail() {
  echo "$0: $*" >&2
  exit 1
}

unpack_slurm() {
  mkdir -p "$packages"/{debs/partial,root/usr}
  apt-get install -qq -y --download-only --no-install-recommends \
    -o Dir::Cache::archives="$packages/debs" -o APT::Sandbox::User=root \
    slurmctld slurmd slurm-client munge
  find "$packages/debs" -name '*.deb' -print0 | xargs -0 -r -I {} dpkg -x {} "$packages/root"
  # Installing would make these links.
  for program in "$packages"/root/usr/sbin/*-wlm; do
    [[ ! -e $program ]] || ln -sf "${program##*/}" "${program%-wlm}"
  done
  touch "$packages/unpacked"
}

if [[ ${1:-} != --inside ]]; then
  ((EUID == 0)) || fail "Slurm's daemons need root"
  command -v plug >/dev/null || fail "there is no plug command: run this inside meson devenv"
  packages=$(realpath -m "$packages")
  [[ -f $packages/unpacked ]] || unpack_slurm
  BUILD=$packages exec unshare --net --uts --mount "$script" --inside
fi

[[ $(ip -o link show up) == "" ]] || fail "--inside is only for a new network namespace"
work=$(mktemp -d)
daemons=()

wait_until() {
  local deadline=$((SECONDS + 60))

  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

has_no_jobs() {
  [[ $(squeue --noheader) == "" ]]
}

is_idle() {
  [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]
}

finish() {
  local status=$?
  set +e
  ((status == 0)) || tail -n 5 "$work"/slurm/*.log "$work"/slurm-*.out >&2
  # Jobs outlive the daemons unless they are cancelled.
  [[ ! -f $work/slurm/is-up ]] || { scancel --partition=all && wait_until has_no_jobs; }
  for pid in "${daemons[@]}"; do
    kill "$pid" && wait "$pid"
  done
  rm -rf "$work"
}
trap finish EXIT
trap "exit 1" INT TERM

# Newest first, which is the order to stop them in.
start() {
  "$@" >"$work/slurm/$1.log" 2>&1 &
  daemons=($! "${daemons[@]}")
}

start_slurm() {
  local state=$work/slurm

  # slurmd finds its helper only at the path that it was built with.
  mount -t overlay -o "ro,lowerdir=$packages/root/usr:/usr" overlay /usr
  hostname localhost
  ip link set lo up
  # Without a second address, getaddrinfo() takes IPv4 for unconfigured.
  ip address add 127.0.0.2/8 dev lo

  mkdir -p "$state"/{saved,spool}
  export SLURM_CONF=$state/slurm.conf PATH=$PATH:/usr/sbin
  # The node claims room for two of the recipe's tasks, whatever the machine has.
  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=8192
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
  mungekey --create --keyfile="$state/key"
  start munged --foreground --force --key-file="$state/key" --socket="$state/munge.socket" \
    --pid-file="$state/munged.pid" --seed-file="$state/seed"
  wait_until test -S "$state/munge.socket" || fail "munged did not start"
  start slurmctld -D
  start slurmd -D -N localhost
  wait_until is_idle || fail "Slurm did not start"
  touch "$state/is-up"
  sinfo --version
}

make_archive() {
  mkdir -p "my archive"/{monday,tuesday,empty}
  for n in 1 2 3 4 5; do
    gst-launch-1.0 -q \
      plugtestsrc num-buffers=$((n * 40)) ! plugbvhenc ! filesink location=body.bvh \
      audiotestsrc num-buffers=$((n * 10)) ! audio/x-raw,format=S16LE ! wavenc ! \
      filesink location=voice.wav
    mv body.bvh "my archive/monday/take $n.bvh"
    mv voice.wav "my archive/tuesday/voice $n.wav"
  done
  echo "Five takes." | tee "my archive/notes.txt" >"my archive/monday/.hidden"
  ln -s monday "my archive/first"
}

# The status is the worst of the array's tasks.
submit() {
  timeout 300 sbatch --quiet --wait "$@"
}

# Kinds, modes, times, link targets and names.
describe() {
  find "$1" -mindepth 1 -printf '%y %m %Ts %l %P\n' | sort
}

check_lossy() {
  plug convert "my archive" --out-dir lossy-whole --tolerance 0.01 &>/dev/null
  submit "$recipe" "my archive" lossy --tolerance 0.01
  diff -r lossy-whole lossy
  plug verify lossy >/dev/null
}

check_exact() {
  plug convert "my archive" --out-dir exact-whole --exact >/dev/null
  submit --array=1-3%2 "$recipe" "my archive" exact --exact
  diff -r --no-dereference exact-whole exact
  diff <(describe exact-whole) <(describe exact)

  plug verify exact --against "my archive" >/dev/null
  verify_in_shards
  plug restore exact --out-dir back >/dev/null
  diff -r --no-dereference "my archive" back
  diff <(describe "my archive") <(describe back)
}

verify_in_shards() {
  # shellcheck disable=SC2016
  submit --array=0-2 --wrap 'plug verify exact --against "my archive" --shard $SLURM_ARRAY_TASK_ID/3'
}

check_damage_and_resuming() {
  local lost="exact/monday/take 2.bvh.plm" kept="exact/monday/take 3.bvh.plm" inode

  truncate --size=-100 "$lost"
  ! verify_in_shards || fail "no shard of plug verify found the damage"
  rm "$lost"
  inode=$(stat --format=%i "$kept")
  submit --array=0-1 "$recipe" "my archive" exact --exact
  diff -r --no-dereference exact-whole exact
  [[ $(stat --format=%i "$kept") == "$inode" ]] || fail "resuming did finished work again"
}

check_refusals() {
  ! submit --array=0-4:2 "$recipe" "my archive" stepped || fail "an array with holes was accepted"
  ! submit --array=0-1 --chdir="my archive" "$recipe" . ../logged --exact ||
    fail "logs inside the archive were accepted"
  grep -q "one range" slurm-*.out || fail "an array with holes was refused with no reason"
  grep -q "logs are inside" "my archive"/slurm-*.out || fail "logs were refused with no reason"
  [[ ! -e stepped && ! -e logged ]] || fail "a refused array wrote something"
}

cd "$work"
start_slurm
make_archive
for check in lossy exact damage_and_resuming refusals; do
  "check_$check"
  echo "ok: ${check//_/ }"
done
