#!/usr/bin/env bash
# Checks the three ways of installing Plug, each from a clone of the last commit and with its build
# folder gone. Each is a whole build. Nothing is installed outside a temporary folder.
#
#   tests/external/install.sh [prefix] [deb] [subproject]
set -euo pipefail

repository=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset GST_PLUGIN_PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH
export GST_REGISTRY=$work/registry.bin

quietly() {
  "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && false; }
}

clone() {
  git clone -q "file://$repository" "$1"
}

# Converts, plays and embeds a take, with nothing but what is installed under $1.
use_installed() (
  local prefix=$1 libdir
  libdir=$(dirname "$(find "$prefix" -name libplug.so)")
  cd "$(mktemp -d -p "$work")"
  export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$libdir/pkgconfig

  GST_PLUGIN_PATH=$libdir/gstreamer-1.0 gst-launch-1.0 -q \
    plugtestsrc num-buffers=60 ! plugbvhenc ! filesink location=body.bvh \
    audiotestsrc num-buffers=86 ! audio/x-raw,format=S16LE ! wavenc ! filesink location=voice.wav
  # The command needs no setting at all.
  quietly plug convert body.bvh voice.wav -o take.plm
  quietly plug convert take.plm -o back.bvh -o back.wav -o take.glb
  quietly plug compare body.bvh back.bvh
  ls "$prefix"/share/man/man1/plug.1* "$prefix"/share/plug/proto/{plug,plume}.proto >/dev/null

  export GST_PLUGIN_PATH=$libdir/gstreamer-1.0 LD_LIBRARY_PATH=$libdir
  compile() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs plug "${@:2}")
    cc -Wall -Werror "$work/embed/$1.c" -o "$1" "${flags[@]}" -lm
  }
  compile read
  compile record gstreamer-app-1.0
  compile play gstreamer-1.0
  ./record arm.plm
  [[ $(./read arm.plm 0) == *"node Hand at 0.6000"* ]]
  [[ $(./play arm.plm "fakesink sync=true") == *" s: "* ]]
)

check_prefix() {
  clone source
  quietly meson setup source/build source --prefix="$work/prefix" -Dtests=disabled
  quietly meson install -C source/build
  rm -rf source
  use_installed "$work/prefix"
}

check_deb() {
  clone source
  quietly source/scripts/deb.sh .
  rm -rf source
  dpkg-deb --field plug_*.deb Depends
  quietly apt-get install --simulate ./plug_*.deb
  dpkg-deb --extract plug_*.deb unpacked
  sed -i "s|^prefix=/usr$|prefix=$work/unpacked/usr|" unpacked/usr/lib/*/pkgconfig/plug.pc
  use_installed "$work/unpacked/usr"
}

check_subproject() {
  clone host/subprojects/plug
  cat >host/meson.build <<'MESON'
project('host', 'c')
plug = dependency('gstplug', fallback: 'plug', default_options: ['default_library=static'])
executable('host', 'host.c', dependencies: plug)
MESON
  cat >host/host.c <<'C'
#include <gst/gst.h>
#include <plug/plug.h>

GST_PLUGIN_STATIC_DECLARE (plug);

int
main (void)
{
  gst_init (NULL, NULL);
  GST_PLUGIN_STATIC_REGISTER (plug);

  GstElement *pipeline = gst_parse_launch (
      "plugtestsrc num-buffers=60 ! plugcurvefit ! plumemux ! filesink location=static.plm", NULL);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_bus_poll (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_EOS | GST_MESSAGE_ERROR, 60 * GST_SECOND);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  PlugTake *take = plug_take_open ("static.plm", NULL);

  return take == NULL || plug_take_get_duration (take) == 0;
}
C
  quietly meson setup host/build host
  quietly meson compile -C host/build host
  mv host/build/host static-host
  rm -rf host
  ./static-host
}

git -C "$repository" archive HEAD:pipelines embed | tar -x
(($# > 0)) || set -- prefix deb subproject
for way in "$@"; do
  "check_$way"
  echo "$way: passed"
done
