# Is it safe to move from one CUDA toolchain to another? An ordinary runner builds a bundle, and a
# runner with a GPU, which needs only the driver, runs it. See docs/reference/ci.md to adapt this.
name: Upgrade gate

on:
  workflow_dispatch:
    inputs:
      from:
        description: The toolchain in use, such as 12.4 or 12.4.131
        required: true
      to:
        description: The toolchain to move to
        required: true
      arch:
        description: The GPU runner's architecture
        default: sm_90
      accept:
        description: Known miscompiles to take on purpose, separated by spaces
        default: ""
  workflow_call:
    inputs:
      repository:
        description: Where gpuconform is, as OWNER/NAME
        type: string
        required: true
      ref:
        description: Its commit or tag; the one that `uses` names
        type: string
        required: true
      from:
        description: The toolchain in use, such as 12.4 or 12.4.131
        type: string
        required: true
      to:
        description: The toolchain to move to
        type: string
        required: true
      arch:
        description: The GPU runner's architecture
        type: string
        default: sm_90
      accept:
        description: Known miscompiles to take on purpose, separated by spaces
        type: string
        default: ""
      subject-source:
        description: Your own subjects, as paths in your repository, separated by spaces
        type: string
        default: ""
      gpu-runner:
        description: The GPU runner's labels, as a JSON list
        type: string
        default: '["self-hosted", "linux", "gpu"]'

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    # The bundle runs on this image's glibc or a later one, and CUDA 12.0 to 12.2 accept its gcc.
    container: buildpack-deps:jammy
    outputs:
      from: ${{ steps.bundle.outputs.from }}
      to: ${{ steps.bundle.outputs.to }}
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ inputs.repository || github.repository }}
          ref: ${{ inputs.ref || github.sha }}
      - uses: actions/checkout@v4
        if: ${{ inputs.subject-source }}
        with:
          path: caller
      - run: apt-get update && apt-get install -y python3-pip libcjson-dev zlib1g-dev
      # The container's user does not own the checkout, and the report should name its commit.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
      - id: bundle
        env:
          FROM: ${{ inputs.from }}
          TO: ${{ inputs.to }}
          ARCH: ${{ inputs.arch }}
          OWN: ${{ inputs.subject-source }}
        run: |
          sources=()
          for file in $OWN; do sources+=("caller/$file"); done
          make bundle WITH=cuda FROM="$FROM" TO="$TO" ARCH="$ARCH" SUBJECT_SOURCE="${sources[*]}"
          # Each line has a full version, then the name by which it was asked for.
          awk 'NR == 1 { print "from=" $1 } NR == 2 { print "to=" $1 }' build/chosen/toolchains \
            >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: bundle
          path: build/gpuconform.tar.xz
          compression-level: 0

  run:
    needs: build
    runs-on: ${{ fromJSON(inputs.gpu-runner || '["self-hosted", "linux", "gpu"]') }}
    timeout-minutes: 30
    steps:
      - name: Clear what an earlier job left on this runner
        run: rm -rf gpuconform gpuconform.tar.xz results
      - uses: actions/download-artifact@v4
        with:
          name: bundle
      - run: tar -xf gpuconform.tar.xz
      - name: Run both toolchains' builds
        id: run
        env:
          FROM: ${{ needs.build.outputs.from }}
          TO: ${{ needs.build.outputs.to }}
        # The comparison decides which of the generated programs' findings are new.
        run: |
          gpuconform/bin/gpuconform run --allow-findings "$FROM" --allow-findings "$TO" \
            --report results/report.json
      - name: Compare them
        if: ${{ !cancelled() }}
        env:
          FROM: ${{ needs.build.outputs.from }}
          TO: ${{ needs.build.outputs.to }}
          ACCEPT: ${{ inputs.accept }}
        run: |
          flags=()
          for id in $ACCEPT; do flags+=(--accept "$id"); done
          gpuconform/bin/gpuconform diff results/report.json --from "$FROM" --to "$TO" "${flags[@]}" \
            --markdown results/upgrade.md --html results/upgrade.html \
            --junit results/upgrade.junit.xml --json results/upgrade.decision.json
      - name: Publish the decision
        if: ${{ !cancelled() }}
        env:
          RUN: ${{ steps.run.outcome }}
        run: |
          {
            [[ $RUN == success ]] ||
              printf '**The run itself did not pass.** See report.html in the artifact.\n\n'
            cat results/upgrade.md || echo "## The toolchains could not be compared; see the log"
          } >> "$GITHUB_STEP_SUMMARY"
          gpuconform/bin/gpuconform render results/report.json --html results/report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results
          path: results
