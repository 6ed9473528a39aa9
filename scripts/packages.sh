#!/usr/bin/env bash
# Installs what Plug needs, on Debian or Ubuntu. Elsewhere it lists the packages and goes on.
#
#   scripts/packages.sh [build] [test] [lint]
set -euo pipefail

build=(
  gcc libc6-dev meson ninja-build pkg-config
  libglib2.0-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
  gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good
  gstreamer1.0-plugins-base-apps
  libprotobuf-c-dev protobuf-c-compiler liblz4-dev zlib1g-dev liblzma-dev libzstd-dev
  nettle-dev libflac-dev libassimp-dev libmeshoptimizer-dev
  libcairo2-dev libpango1.0-dev fonts-dejavu-core
)
test=(
  check lz4 zstd xz-utils flac locales iproute2 liblo-tools parallel strace gltfpack
  python3-pytest python3-pytest-xdist python3-numpy python3-lz4 python3-gi gir1.2-gstreamer-1.0
  gir1.2-gst-plugins-base-1.0 python3-zstandard
)
lint=(git clang-format clang-tidy shellcheck mypy flake8)

wanted=()
for group in "$@"; do
  case $group in
    build) wanted+=("${build[@]}") ;;
    test) wanted+=("${test[@]}") ;;
    lint) wanted+=("${lint[@]}") ;;
    *) echo "usage: $0 [build] [test] [lint]" >&2 && exit 2 ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. Install your system's versions of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
    missing+=("$package")
  fi
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")

echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
