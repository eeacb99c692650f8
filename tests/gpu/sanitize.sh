#!/bin/bash
# On a machine with a GPU: compute-sanitizer finds no stray access and no race in our kernels, and
# does find the planted ones.
# Usage: tests/gpu/sanitize.sh, from the top of the checkout, after `make cuda-builds power-builds`.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# Leaves the tool's findings in $folder/log, and gives the exit code of the run.
run_under() { # TOOL FLAGS...
    compute-sanitizer --tool "$1" --target-processes all --log-file "$folder/log" \
        build/bin/gpuconform run --no-guards --build '*-O3' --shrink-seconds 0 \
        --report "$folder/report.json" "${@:2}" > "$folder/output" 2>&1
}

failed=0
fail() {
    failed=$((failed + 1))
    echo "FAILED  $1"
    head -n 40 "$folder/log" "$folder/output"
}

clean() { # TOOL FLAGS...
    if run_under "$@" && grep -Eq 'SUMMARY: 0 (errors|hazards)' "$folder/log" &&
        ! grep -Eq 'SUMMARY: [1-9]' "$folder/log"; then
        echo "ok      $1 is clean: $(tail -n 1 "$folder/output" | xargs)"
    else
        fail "$1 should be clean on ${*:2}"
    fi
}

finds() { # TOOL SUBJECT TEXT
    run_under "$1" --builds-dir build/power --subject "$2" \
        --shape topk/f32/random/n=1100,k=3,rows=2 || true
    if grep -q "$3" "$folder/log"; then
        echo "ok      $1 finds $2"
    else
        fail "$1 should find $2"
    fi
}

finds memcheck topk/fast+writes-whole-list 'Invalid __global__ write'
finds racecheck topk/fast+no-barrier-before-merge 'Race reported'
ranking=(--suite tests/gpu/every-path.json --subject 'key/*' --subject 'sort/*' --subject 'topk/*')
clean memcheck "${ranking[@]}"
clean memcheck --suite cases/knn.json --case 'knn/*,queries=1?,*'
clean memcheck --suite cases/atomic-origins.json --suite cases/atomic-contention.json
# racecheck takes two minutes over the ranking kernels alone, so the others get one case each.
clean racecheck "${ranking[@]}"
clean racecheck --subject knn/fused --subject knn/plain-two-pass \
    --shape knn/f32/repeated/n=300,k=10,queries=5,dim=33,tile=131
clean racecheck --shape atomic/f16/samples/op=add,n=256 --subject 'atomic/*/load64'
[ "$failed" -eq 0 ]
