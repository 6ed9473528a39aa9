#!/usr/bin/env bash
# Installs the packages of package.json in build-npm/, once, and prints the folder that holds them.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
folder=${here%/*/*}/build-npm

if ! cmp -s "$here/package.json" "$folder/installed.json"; then
  mkdir -p "$folder"
  cp "$here/package.json" "$folder"
  npm install --silent --ignore-scripts --prefix "$folder" >&2
  cp "$here/package.json" "$folder/installed.json"
fi
echo "$folder/node_modules"
