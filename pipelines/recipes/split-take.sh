#!/usr/bin/env bash
# Takes apart what make-take.sh made.
#
#   split-take.sh TAKE.plm BODY.bvh FACE.csv VOICE.wav
#
# Pads are numbered in the order in which `plug info` lists the streams. Every branch needs its
# queue, and a branch for a pad that the file lacks waits for ever.
set -euo pipefail -o noclobber

gst-launch-1.0 -q 3<"$1" 4>"$2" 5>"$3" 6>"$4" \
  filesrc location=/dev/fd/3 ! plumedemux name=demux \
  demux.plug_0 ! queue ! plugdec ! plugbvhenc ! filesink location=/dev/fd/4 \
  demux.plug_1 ! queue ! plugdec ! plugcsvenc ! filesink location=/dev/fd/5 \
  demux.audio_0 ! queue ! plugaudiotranscode codec=pcm ! plugaudiofill ! plugwavenc \
  ! filesink location=/dev/fd/6
