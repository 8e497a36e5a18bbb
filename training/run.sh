#!/bin/sh
# Trains the local judge in the folder $1. A finished step is skipped, and the others resume.
set -e
work=$1 trained=nuggetjudge/engines/local/trained
export OMP_NUM_THREADS=1  # The order of sums, and so the weights, would depend on the cores.
for family in english multilingual; do
    [ -f "$work/$family.json" ] || $PYTHON -m training.examples "$work/$family.json"
    $PYTHON -m training.train "$work/$family.json" "$work/$family.safetensors"
    cp "$work/$family.safetensors" $trained
    $PYTHON -m training.measure "$work/$family.readings"
done
$PYTHON -m training.heads "$work"
$PYTHON -m training.grades "$work"
