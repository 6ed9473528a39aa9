#!/usr/bin/env bash
# A body, a face and a voice into one take, as `plug convert` does it.
#
#   [UNIT=0.01] make-take.sh BODY.bvh FACE.csv VOICE.wav TAKE.plm
#
# Files are passed as descriptors because gst-launch-1.0 would read a quote or a `!` in a name as
# part of the pipeline.
set -euo pipefail -o noclobber

gst-launch-1.0 -q 3<"$1" 4<"$2" 5<"$3" 6>"$4" \
  plumemux name=mux ! filesink location=/dev/fd/6 \
  filesrc location=/dev/fd/3 ! plugbvhdec stream-name=body unit="${UNIT:-0}" \
  ! plugcurvefit chunk-duration=30000000000 ! mux.plug_0 \
  filesrc location=/dev/fd/4 ! plugcsvdec stream-name=face \
  ! plugcurvefit chunk-duration=30000000000 ! mux.plug_1 \
  plugwavsrc location=/dev/fd/5 ! plugaudiotranscode ! mux.audio_0
