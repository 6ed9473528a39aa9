#!/usr/bin/env bash
# Builds one Debian package with all of Plug, and prints its path.
#
#   [DEBFULLNAME=NAME DEBEMAIL=ADDRESS] scripts/deb.sh [FOLDER]
set -euo pipefail
umask 022

folder=$(realpath -m "${1:-.}")
source=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/plug

if ! command -v dpkg-shlibdeps >/dev/null; then
  echo "$0: this needs the package dpkg-dev" >&2
  exit 1
fi

{
  meson setup "$work/build" "$source" --prefix=/usr --strip -Dtests=disabled \
    --libdir="lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
  meson install -C "$work/build" --destdir "$root"
} >&2

version=$(sed -n 's/^Version: //p' "$root"/usr/lib/*/pkgconfig/plug.pc)
architecture=$(dpkg-architecture -qDEB_HOST_ARCH)
install -D -m 644 "$source/LICENSE" "$root/usr/share/doc/plug/copyright"
find "$root/usr/share/man" -type f -exec gzip -9n {} +

cd "$work"
mkdir "$root/DEBIAN"
echo "libplug 0 plug (>= $version)" >"$root/DEBIAN/shlibs"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums)

# dpkg-shlibdeps insists on a source package around it.
printf 'Source: plug\n\nPackage: plug\nArchitecture: any\n' >debian/control
libraries=$(find "$root" -type f \( -name '*.so*' -o -path '*/bin/*' \) \
  -exec dpkg-shlibdeps -O -xplug {} + | sed 's/^shlibs:Depends=//')

# assimp is loaded only when an FBX file is read, so dpkg-shlibdeps does not see it.
assimp=$(sed -n 's/.*"libassimp\.so\.\(.*\)"/libassimp\1/p' \
  "$work/build/lib/formats/fbx/assimp-config.h")

cat >"$root/DEBIAN/control" <<CONTROL
Package: plug
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The Plug contributors} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: $libraries, gstreamer1.0-plugins-base (>= 1.22), gstreamer1.0-plugins-good
Recommends: ${assimp:+$assimp, }gstreamer1.0-tools, gstreamer1.0-plugins-base-apps
Suggests: fonts-noto-core, fonts-noto-cjk, fonts-noto-color-emoji, libglib2.0-dev, libgstreamer1.0-dev, pkg-config
Section: video
Priority: optional
Description: capture, compress, record and play avatar animation
 Plug handles animation as GStreamer handles video, in step with its audio.
 This package has the command, the GStreamer elements, and the C library with
 its headers.
CONTROL

package=$folder/plug_${version}_$architecture.deb
mkdir -p "$folder"
dpkg-deb --root-owner-group --build "$root" "$package" >&2
echo "$package"
