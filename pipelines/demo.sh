#!/usr/bin/env bash
# Installs what is missing, builds Plug, and shows what it does: on the given files, which are one
# take (.bvh, .csv, .json, .plm, audio), or else on test sources. It sends only on loopback.
#
#   [BUILD=build] [OUT=build/demo] pipelines/demo.sh [FILE...]
#
# With BUILD=none it uses the plug and the elements that are installed.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD:-build}
[[ $build == /* || $build == none ]] || build=$root/$build
out=${OUT:-$root/build/demo}
preview_seconds=20

heading() {
  printf '\n== %s\n' "$1"
}

show() {
  printf '$'
  printf ' %q' "$@"
  printf '\n'
  "$@"
}

build_plug() {
  heading "Building"
  "$root/scripts/packages.sh" build
  [[ -f $build/build.ninja ]] || meson setup "$build" "$root" >/dev/null
  meson compile -C "$build" gstplug pipelines/cli/plug >"$out/build.log" || {
    cat "$out/build.log" >&2
    exit 1
  }
  export PATH=$build/pipelines/cli:$PATH
  export GST_PLUGIN_PATH=$build/plugins GST_REGISTRY=$build/registry.bin
}

make_test_files() {
  heading "Making a body, a face and a voice from test sources"
  gst-launch-1.0 -q \
    plugtestsrc num-buffers=180 ! plugbvhenc ! filesink location=body.bvh \
    plugtestsrc num-buffers=180 pattern=face ! plugcsvenc dialect=livelink \
    ! filesink location=face.csv \
    audiotestsrc num-buffers=60 samplesperbuffer=4800 wave=ticks volume=0.3 \
    ! audio/x-raw,format=S16LE,rate=48000,channels=1 ! wavenc ! filesink location=voice.wav
}

make_take() {
  heading "Into one file"
  show plug convert "$@" -o take.plm --force
  show plug info take.plm
}

# Each file that holds one stream comes back in its own format, and is compared with what went in.
take_apart() {
  local file name back
  local -A seen=()

  heading "And back"
  mkdir -p back
  for file in "$@"; do
    name=$(basename "${file%.*}")
    seen[$name]=x${seen[$name]:-}
    ((${#seen[$name]} == 1)) || name+="#${#seen[$name]}"
    case ${file,,} in
      *.bvh | *.csv | *.json | *.wav | *.flac | *.opus) back=back/$(basename "$file") ;;
      *) back=take.plm ;;
    esac
    [[ $back == take.plm ]] || show plug convert take.plm --stream "$name" -o "$back" --force
    show plug compare "$file" "$back"
  done
}

record_live() {
  local messages line port

  heading "Recording a body (VMC), a face (Live Link Face) and a test tone over loopback"
  exec {messages}< <(exec plug record -o live.plm --force --listen 127.0.0.1:0 \
    --audio 'audiotestsrc is-live=true wave=ticks volume=0.3' 2>&1)
  recorder=$!
  trap 'kill "$recorder"' EXIT

  # Once it is recording, it says which port it was given.
  while [[ -z ${port:-} ]] && read -r -u "$messages" line; do
    echo "$line"
    [[ $line =~ 127\.0\.0\.1\ port\ ([0-9]+) ]] && port=${BASH_REMATCH[1]}
  done
  gst-launch-1.0 -q \
    plugtestsrc is-live=true num-buffers=60 \
    ! plugudpsink protocol=vmc host=127.0.0.1 port="${port:?the recorder did not start}" \
    plugtestsrc is-live=true num-buffers=60 pattern=face \
    ! plugudpsink protocol=livelink host=127.0.0.1 port="$port"

  trap - EXIT
  kill "$recorder"
  cat <&"$messages"
  wait "$recorder"
}

export_take() {
  heading "Something to look at"
  show plug convert take.plm --end "$preview_seconds" -o preview.webm --force
  show plug convert take.plm -o take.glb --force
}

# The user's files may hold neither a humanoid nor a face, which Plug then says.
perform_take() {
  heading "On a character"
  show python3 "$root/pipelines/make-character.py" me.vrm
  show plug convert take.plm --character me.vrm -o performed.glb --force &&
    show plug convert take.plm -o take.vrma --force
}

files=()
for file in "$@"; do
  [[ -f $file ]] || { echo "$0: $file: no such file" >&2 && exit 1; }
  [[ $file == /* ]] || file=$PWD/$file
  files+=("$file")
done

mkdir -p "$out"
out=$(cd "$out" && pwd)
[[ $build == none ]] || build_plug
cd "$out"

if ((${#files[@]} == 0)); then
  make_test_files
  files=(body.bvh face.csv voice.wav)
fi
make_take "${files[@]}"
take_apart "${files[@]}"
record_live

made=("The take:" take.plm "The live recording:" live.plm)
if plug info take.plm --json | grep '"kind" : "plug"' >/dev/null; then
  export_take
  made+=("A preview video:" preview.webm "As a bare skeleton:" take.glb)
  if perform_take; then
    made+=("On a character:" performed.glb "For any VRM:" take.vrma)
  elif (($# == 0)); then
    exit 1
  fi
fi

heading "Done"
for ((i = 0; i < ${#made[@]}; i += 2)); do
  printf '%-24s%s\n' "${made[i]}" "$out/${made[i + 1]}"
done
