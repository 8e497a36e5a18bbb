#!/bin/sh
# Tests the adapters against the real packages, each group in its own environment under .build/.
# Usage: scripts/test-adapters.sh [harnesses] [trainers]    (default: both)
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- harnesses trainers
unset PYTHONDONTWRITEBYTECODE  # These packages are large, so only what is imported is compiled.

install() {
    "$folder/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile "$@"
}

harnesses() {
    # pip takes too long to resolve these three together.
    install 'uv>=0.9,<1'
    "$folder/bin/uv" pip install --quiet --python "$folder/bin/python" \
        'pytest>=9,<10' 'hypothesis>=6.100,<7' --editable '.[autojudge,inspect,evalscope]'
}

trainers() {
    install 'torch==2.13.0' 'trl>=1.16,<1.17' 'transformers>=5,<6' 'ray>=2.41,<3' \
        'tensordict>=0.10,<0.11' 'hydra-core>=1.3,<2' 'codetiming>=1.4,<2' 'pillow>=11,<14' \
        'pytest>=9,<10' 'hypothesis>=6.100,<7' --editable .
    # Its reward code needs only the packages above.
    install --no-deps 'verl>=0.9.1,<0.10'
}

for group in "$@"; do
    case $group in
        harnesses) tests="autojudge inspect evalscope" ;;
        trainers) tests="trl verl" ;;
        *) echo "There is no group '$group'. Choose harnesses or trainers." >&2; exit 2 ;;
    esac
    folder=.build/$group
    wanted=$(cat pyproject.toml scripts/test-adapters.sh | cksum)
    if [ "$(cat "$folder/installed" 2>/dev/null)" != "$wanted" ]; then
        "${PYTHON:-python3}" -m venv "$folder"
        "$group"
        echo "$wanted" > "$folder/installed"
    fi
    # shellcheck disable=SC2046,SC2086
    NUGGETJUDGE_REQUIRE_ADAPTERS=1 "$folder/bin/python" -m pytest \
        $(printf 'tests/adapters/test_%s.py ' $tests)
done
