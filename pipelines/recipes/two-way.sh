#!/usr/bin/env bash
# Two-way sync on a local network. Each player runs this with an id of their own, and sees the
# other. Neither names an address: both broadcast, and both ignore what they sent themselves.
#
#   [PORT=8080] [INTERFACE=eth0] [SOURCE='PIPELINE'] [VIEW='PIPELINE'] two-way.sh PLAYER_ID
#
# SOURCE gives this player's raw frames, and VIEW takes the other's. Ctrl-C ends it.
set -euo pipefail

id=${1:?give a player id from 1 to 255}
read -ra source <<<"${SOURCE:-plugtestsrc is-live=true}"
read -ra view <<<"${VIEW:-plugrender ! videoconvert ! autovideosink}"
network=("port=${PORT:-8080}" ${INTERFACE:+"interface=$INTERFACE"})

# Without async=false neither would send until its own view had had a frame from the other.
exec gst-launch-1.0 -q -e \
  "${source[@]}" ! plugdelta \
  ! plugudpsink broadcast=true player-id="$id" "${network[@]}" async=false \
  plugudpsrc reuse=true ignore-player-id="$id" "${network[@]}" ! plugdec ! "${view[@]}"
