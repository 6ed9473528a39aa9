#!/usr/bin/env bash
# Carries a stream over GStreamer's own RTP elements, in place of Plug's datagrams.
#
#   rtp.sh receive ADDRESS PORT OUT.plm     until Ctrl-C
#   rtp.sh send TAKE.plm HOST PORT
#
# rtpgstpay sends the caps, and so the header, in the stream. It repeats them each second for a
# receiver that joins late.
set -euo pipefail -o noclobber

case $#:${1-} in
  4:receive)
    exec gst-launch-1.0 -e 3>"$4" \
      udpsrc address="$2" port="$3" reuse=false \
      caps=application/x-rtp,media=application,encoding-name=X-GST,clock-rate=90000 \
      ! rtpjitterbuffer latency=50 ! rtpgstdepay ! plumemux ! filesink location=/dev/fd/3
    ;;
  4:send)
    exec gst-launch-1.0 -q 3<"$2" \
      filesrc location=/dev/fd/3 ! plumedemux name=demux \
      demux.plug_0 ! plugdec ! plugdelta ! rtpgstpay config-interval=1 \
      ! udpsink host="$3" port="$4"
    ;;
  *)
    echo "usage: $0 receive ADDRESS PORT OUT.plm | send TAKE.plm HOST PORT" >&2
    exit 2
    ;;
esac
