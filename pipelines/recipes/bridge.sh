#!/usr/bin/env bash
# Lets unchanged apps that use the 649-byte avatar packet talk to those at another site, in Plug's
# far smaller datagrams. Run it at both sites, with the two lists exchanged.
#
#   bridge.sh LOCAL_PLAYERS REMOTE_PLAYERS OTHER_SITE       as in: bridge.sh 1,2 3 studio.example
#
# The lists keep the bridge from sending back what it has just delivered. Settings:
#   APP_PORT (8080)    where the apps send       APP_LISTEN_PORT (APP_PORT)  where they listen
#   APP_HOST           one machine to send to, in place of a broadcast
#   PORT (8090)        this end of the link      OTHER_PORT (PORT)           the other end
#   ADDRESS            to listen on, if not all  KEY_FILE, or KEY            signs the link
#   TOLERANCE (0.001), DISTANCE_TOLERANCE (0.001 m)   with both 0, every bit of a pose is kept
set -euo pipefail

(($# == 3)) || { echo "usage: $0 LOCAL_PLAYERS REMOTE_PLAYERS OTHER_SITE" >&2 && exit 2; }
app_port=${APP_PORT:-8080}
port=${PORT:-8090}
listen=(${ADDRESS:+"address=$ADDRESS"})
key=(${KEY_FILE:+"key-file=$KEY_FILE"})
if [[ -n ${KEY:-} ]]; then
  # A private file with no name keeps the key off the command line, which other users can read.
  file=$(mktemp)
  exec 3>"$file"
  rm "$file"
  printf %s "$KEY" >&3
  key=(key-file=/proc/self/fd/3)
fi
to_apps=(protocol=avatar "port=${APP_LISTEN_PORT:-$app_port}" broadcast=true)
[[ -z ${APP_HOST:-} ]] || to_apps[2]="host=$APP_HOST"

pipeline=(
  plugroomsrc name=apps protocol=avatar "players=$1" "port=$app_port" reuse=true "${listen[@]}"
  plugroomsrc name=link protocol=plug "players=$2" "port=$port" "${listen[@]}" "${key[@]}"
)
# The sources keep the pace, and a player who is not there yet must not hold up the others.
for id in ${1//,/ }; do
  pipeline+=("apps.plug_$id" ! plugdelta "tolerance=${TOLERANCE:-0.001}"
    "distance-tolerance=${DISTANCE_TOLERANCE:-0.001}"
    ! plugudpsink "host=$3" "port=${OTHER_PORT:-$port}" "${key[@]}" sync=false async=false)
done
for id in ${2//,/ }; do
  pipeline+=("link.plug_$id" ! plugdec ! plugudpsink "${to_apps[@]}" sync=false async=false)
done
exec gst-launch-1.0 -q -e "${pipeline[@]}"
