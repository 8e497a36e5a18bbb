#!/usr/bin/env bash
# Run a command while llama.cpp serves SmolLM2 on loopback, at $LLAMA_API_BASE.
set -euo pipefail
cd "$(dirname "$0")/.."
model=${LLAMA_MODEL:-HuggingFaceTB/SmolLM2-135M-Instruct}
python=.venv/bin/python
weights=.build/${model##*/}.q8.gguf
mkdir -p .build
export PATH=$PATH:$PWD/.build/llama/bin

if ! command -v llama-server >/dev/null; then
  command -v micromamba >/dev/null || { echo "Install llama.cpp, or micromamba." >&2; exit 2; }
  micromamba create --yes --quiet --prefix "$PWD/.build/llama" -c conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -f "$weights" ]; then
  $python -m pip install --quiet 'gguf<1' 'safetensors<1' 'ml_dtypes<1'
  $python scripts/smollm_gguf.py "$model" .build/f16.gguf
  llama-quantize .build/f16.gguf .build/q8.gguf Q8_0 >.build/quantize.log 2>&1
  mv .build/q8.gguf "$weights" && rm .build/f16.gguf
fi

port=$($python -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
llama-server -m "$weights" --host 127.0.0.1 --port "$port" -t "${LLAMA_THREADS:-2}" -c 4096 --jinja \
  >.build/server.log 2>&1 &
trap 'kill $!' EXIT
curl --silent --fail --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/health" >/dev/null
LLAMA_API_BASE=http://127.0.0.1:$port/v1 "$@"
