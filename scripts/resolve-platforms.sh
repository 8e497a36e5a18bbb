#!/bin/sh
# Fails unless every dependency has a wheel on users' platforms, and fits beside transformers 4.57.
set -eu
cd "$(dirname "$0")/.."

resolve() {
  echo "Resolving: $*"
  .venv/bin/uv pip compile --quiet --only-binary :all: pyproject.toml \
    --extra documents --extra fetch --extra serve --extra cluster "$@" >/dev/null
}

for platform in x86_64-apple-darwin aarch64-apple-darwin x86_64-manylinux_2_28 \
  aarch64-manylinux_2_28 x86_64-pc-windows-msvc; do
  for python in 3.11 3.13; do
    resolve --python-platform "$platform" --python-version "$python"
  done
done
echo 'transformers==4.57.*' | resolve -
