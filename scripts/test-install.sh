#!/bin/sh
# Installs a wheel, and then the last commit from a git URL, and scores the demo with each.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
uv=$root/.venv/bin/uv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root/examples/demo" .
"$uv" build --quiet --wheel --out-dir dist "$root"

check() {
  "$uv" venv --quiet --clear --python "$root/.venv/bin/python" env
  "$uv" pip install --quiet --python env "$@"
  env/bin/nuggetjudge score demo/runs --nuggets demo/nuggets.csv --passages demo/passages.jsonl \
    --cache-dir cache --out out
  rm -r cache
}

check dist/*.whl 'transformers==4.57.*'
check "git+file://$root"
