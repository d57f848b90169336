#!/usr/bin/env bash
# A folder of src/ includes only itself and the folders before it, and three libraries each stay in
# their own folders.
set -euo pipefail
cd "$(dirname "$0")/../src"

layers=(base kernel nn channel input estimator reference trial plan store run cli)
faults=$(
    allowed=''
    for layer in "${layers[@]}"; do
        allowed+=${allowed:+|}$layer
        grep -rsn '^#include "' "$layer" | grep -Ev "#include \"($allowed)/" || true
    done
    for folder in */; do
        [[ " ${layers[*]} " == *" ${folder%/} "* ]] || echo "$folder has no place in the layers"
    done
    grep -rn '^#include <yaml' --exclude-dir=plan . || true
    grep -rn '^#include <hdf5' --exclude-dir=store . || true
    grep -rn '^#include <mpi' --exclude-dir=store --exclude-dir=run . || true
)
if [ -n "$faults" ]; then
    printf 'These break the folder layers:\n%s\n' "$faults" >&2
    exit 1
fi
