# gpuconform's entry points. The rules live beside what they build.

define HELP
make             Build the program, as build/bin/gpuconform
make conform     Build for this machine, run, and write reports/latest/report.json
    PROFILE=quick|full          how much to run
    FROM=12.4 TO=13.2           gate an upgrade: fail on what is worse in TO; or FROM=installed
    CORPUS=0                    leave out the fixed corpus of generated programs
    FUZZ=20000                  generated programs for each side of that upgrade
    BASELINE=report.json        fail on what is worse than in that report
    ACCEPT="ID ..."             known miscompiles that those two may bring in
    AUDIT=audit.json            an audit of your own code, for their page (upgrade.html)
    REQUIRE_GPU=0|1             1: no GPU is a failure (the default with a driver, or in CI)
    RUN_FLAGS="--device 1"      more flags for `gpuconform run`
make install     PREFIX=/usr/local [DESTDIR=]: program, builds, suites, header, man page
make bundle      BUNDLE=build/gpuconform.tar.xz: the same, for a machine with only a driver
    WITH="host cuda power"      which builds these two hold
    CUDA_LICENCE=EULA.txt       a toolkit's licence to ship with them, if make does not find it
make power       Plant faults in the kernels, and show that the suites catch each
make bench       [TOPICS="quick fuzz"] [PUBLISH=folder]: measure speed
make score       [KERNELS=folder]: count the faulty plain-C kernels that the profiles catch
make disassembler    Fetch cuobjdump and nvdisasm for `gpuconform scan`

What is built:
    CUDA="12.4.131 13.2"        toolchains, fetched if need be; 13.2 is its newest build
    NVCC=path                   installed toolchains (default: the nvcc on PATH)
    PTXAS=path                  a bare ptxas, behind that nvcc; FROM and TO take one too
    ARCH="sm_80 sm_90"          default: the GPU's, else sm_90
    LEVELS="3 0"                ptxas optimisation levels
    NVCCFLAGS=...  CUDAHOSTCXX=g++-12        more flags for nvcc; its host compiler
    SUBJECT_SOURCE=mine.cu [SUBJECT_LIBRARIES=-lname]    your own subjects, in every nvcc build
    FETCH_LIBRARIES=1           fetch cJSON and the other C libraries even if the system has them

For work on gpuconform:
make test [SUITE=name] [SANITIZE=0]     make unit [AREAS="base scan"] [SUITE=name]
make lint [FILES=...]    make format [FILES=...]    make clean
make test-python    make test-packages    make docs    make test-docs    make test-guides
make test-promises   check that what worked with earlier releases still does
make fuzz-readers    fuzz our own readers of files; `make fuzz` is the same
make python    make host-build    make cuda-builds [KERNEL_GROUPS="ranking repros"]
endef

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
.DEFAULT_GOAL := program
.PHONY: help clean FORCE

include kernels/make/common.mk
include harness/gate/report.mk
include harness/program.mk
include kernels/make/matrix.mk
include harness/gate/gate.mk
include harness/install/install.mk
include tests/tests.mk
include tests/fuzz/fuzz.mk
include python/python.mk
include tests/promises/promises.mk
include tests/bench/bench.mk
include tests/score/score.mk
include tests/manual/manual.mk
include tests/lint.mk

help:
	@:$(info $(HELP))

clean:
	rm -rf build
