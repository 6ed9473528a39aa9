#!/usr/bin/env bash
# Records the listed players, with their voices, into one take. What they send is stored as it is.
# They may join late, leave and come back. Ctrl-C finishes the file.
#
#   [PORT=8080] [ADDRESS=...] [KEY=...] record-players.sh PLAYERS TAKE.plm     as in: 1,2 take.plm
set -euo pipefail -o noclobber

(($# == 2)) || { echo "usage: $0 PLAYERS TAKE.plm" >&2 && exit 2; }
pipeline=(
  plumemux name=mux ! filesink location=/dev/fd/3 async=false
  plugroomsrc name=room "players=$1" drop-late=false "port=${PORT:-8080}"
  ${ADDRESS:+"address=$ADDRESS"} ${KEY:+"key=$KEY"}
)
for id in ${1//,/ }; do
  pipeline+=("room.plug_$id" ! "mux.plug_$id" "room.audio_$id" ! "mux.audio_$id")
done
exec gst-launch-1.0 -q -e "${pipeline[@]}" 3>"$2"
