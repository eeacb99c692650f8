# Makes build/FOLDER/ID/ for every toolchain, architecture and level, and names them in LIST.
#
# This file only says what goes into each build. Every rule always runs: compile.sh and assemble.sh
# decide by content whether there is work to do.
#
# A folder kernels/GROUP/ of .cu files becomes libGROUP.so. Its group.mk, if any, may set:
#     GPU_ONLY := 1              not in the host build
#     FULL_ONLY := 1             only with PROFILE=full
#     NEEDS_HEADER := name.h     left out where the toolchain lacks this header
#     LIBRARIES := -lname        more to link with
#     FLAGS := -flag             more for nvcc

include kernels/make/common.mk
.PHONY: all FORCE
all:

ALL_GROUPS := $(filter-out common host include, \
    $(sort $(patsubst kernels/%/,%,$(dir $(wildcard kernels/*/*.cu)))))
REPROS := $(if $(PLANTED),,$(sort $(patsubst repros/%/right.txt,%,$(wildcard repros/*/right.txt))))
# MODULE_MAKER is the program, which names the sets of modules and compiles them. Builds made
# without it have none, and pass over those names.
MODULE_SETS := $(if $(MODULE_MAKER),$(sort $(shell $(MODULE_MAKER) modules $(if $(PLANTED),--planted))))
SPARED_SETS := $(if $(and $(MODULE_MAKER),$(NOTHING_RUNS)),$(shell $(MODULE_MAKER) modules --costly))
DECLINED_SETS := $(if $(filter 0,$(CORPUS)),corpus)
KERNEL_GROUPS ?= $(ALL_GROUPS) repros $(filter-out $(SPARED_SETS) $(DECLINED_SETS),$(MODULE_SETS))

ifneq ($(filter-out $(ALL_GROUPS) repros $(MODULE_SETS) corpus entries instructions,$(KERNEL_GROUPS)),)
$(error KERNEL_GROUPS is "$(KERNEL_GROUPS)"; the groups are: $(ALL_GROUPS) repros $(MODULE_SETS))
endif
ifneq ($(filter-out 0 1,$(CORPUS)),)
$(error CORPUS is "$(CORPUS)"; it must be 0 or 1)
endif
ifneq ($(words $(wildcard $(SUBJECT_SOURCE))),$(words $(SUBJECT_SOURCE)))
$(error SUBJECT_SOURCE is "$(SUBJECT_SOURCE)"; each word must name a file. make cannot take a path \
    with a space in it: give a symbolic link to its folder)
endif
ifneq ($(words $(sort $(basename $(notdir $(SUBJECT_SOURCE))))),$(words $(SUBJECT_SOURCE)))
$(error SUBJECT_SOURCE has two files of one name; each names a library, so rename one)
endif

GROUP_SETTINGS := GPU_ONLY FULL_ONLY NEEDS_HEADER LIBRARIES FLAGS
$(foreach group,$(ALL_GROUPS), \
    $(foreach setting,$(GROUP_SETTINGS),$(eval override undefine $(setting))) \
    $(eval -include kernels/$(group)/group.mk) \
    $(foreach setting,$(GROUP_SETTINGS),$(eval $(group).$(setting) := $$($(setting)))))

# build.json records what these match now, so that a run can tell when a source has been added.
SOURCE_PATTERNS := kernels/*/*.cu kernels/host/*.cpp kernels/*/group.mk repros/*/right.txt
INVENTORY := $(foreach pattern,$(SOURCE_PATTERNS), \
        searched '$(pattern)' '$(sort $(wildcard $(pattern)))') \
    $(foreach file,$(wildcard kernels/*/group.mk),read $(shell sha256sum $(file)))

ifdef PLANTED
ALL_GROUPS := $(foreach group,$(ALL_GROUPS), \
    $(if $(shell grep -rlw PLANT kernels/$(group)),$(group)))
override SUBJECT_SOURCE :=
endif

PLANT_FLAGS := $(if $(PLANTED),-DPLANT_FAULTS)
HOST_COMPILE += $(PLANT_FLAGS) $(if $(SANITIZED),$(SANITIZERS))
HOST_LINK += $(if $(SANITIZED),$(SANITIZERS),-Xlinker --no-undefined)
CUDA_COMPILE := $(KERNEL_LANGUAGE) $(PLANT_FLAGS) -Xcompiler -O1,-fPIC,-fvisibility=hidden
SHARED := -shared -Xlinker --exclude-libs=ALL -Xlinker --no-undefined

# Below, $t is the toolchain and $a the architecture; both are `host` for the host build.
is_host = $(filter host,$t)
levels = $(if $(is_host),host,$(sort $(LEVELS)))
build_folder = build/$(FOLDER)/$(if $(is_host),host,$t-$a-O$(level))
target_flags = $(if $(is_host),,-gencode arch=$(a:sm_%=compute_%)$(comma)code=$a $(NVCCFLAGS))
kernel_flags = $(if $(is_host),$(HOST_COMPILE),$(CUDA_COMPILE) $(target_flags))

# A pair of toolchain and architecture that cannot exist is left out, and the other builds record it.
$(foreach t,$(filter-out host,$(TOOLCHAINS)), \
    $(eval supported := $(shell cat build/toolchains/$t/archs 2>/dev/null)) \
    $(eval unsupported.$t := $(if $(supported),$(filter-out $(supported),$(ARCHS)))) \
    $(foreach a,$(unsupported.$t),$(info gpuconform: CUDA $t cannot build for $a; that pair is left out.)))

# Wherever the repros are built for sm_90, lane1, which was reported there, is also built for sm_90a.
# The others join it in the full profile alone, since each program costs a run half a second.
archs = $(if $(is_host),host,$(filter-out $(unsupported.$t), \
    $(sort $(ARCHS) $(if $(chosen_repros),$(if $(filter sm_90,$(ARCHS)),sm_90a)))))
repros_alone = $(filter-out host $(ARCHS),$a)
chosen_repros = $(if $(is_host),,$(if $(filter repros,$(KERNEL_GROUPS)),$(REPROS)))

# Why repro or group $1 is not in this build; empty if it is. The first word is the cause, which
# harness/core/build_facts.c reads; the rest is for people.
repro_reason = $(strip $(if $(chosen_repros), \
    $(if $(and $(repros_alone),$(filter-out lane1,$1),$(filter-out full,$(PROFILE))), \
        profile built for $a only with PROFILE=full), \
    groups not in KERNEL_GROUPS))
reason = $(strip $(or \
    $(if $(filter $1,$(KERNEL_GROUPS)),,groups not in KERNEL_GROUPS), \
    $(if $(and $(is_host),$($1.GPU_ONLY)),unbuildable it needs nvcc and a GPU), \
    $(if $(and $($1.FULL_ONLY),$(filter-out full,$(PROFILE))),profile built only with PROFILE=full), \
    $(if $(and $(if $(is_host),,1),$($1.NEEDS_HEADER)), \
        $(if $(wildcard build/toolchains/$t/include-*/$($1.NEEDS_HEADER)),, \
            unbuildable this toolchain has no $($1.NEEDS_HEADER)))))

# $(call compiled,SOURCE,FLAGS) gives the folder of a source's objects, and makes its rule.
object_folder = build/objects/$(FOLDER).$t.$a/$(subst /,_,$1)
compiled = $(object_folder)$(if $(made.$(object_folder)),,$(eval $(compile_rule)))
define compile_rule
made.$(object_folder) := 1
objects.$t.$a += $(object_folder)
$(object_folder): FORCE
	@kernels/make/compile.sh $t $$@ $1 '$(levels)' $(subst $$,$$$$,$2)
endef

# $(call packed,SET) does the same for a set of modules.
packed = $(object_folder).modules$(eval $(pack_rule))
define pack_rule
objects.$t.$a += $(object_folder).modules
$(object_folder).modules: FORCE
	@kernels/make/pack.sh $t $$@ $(MODULE_MAKER) $1 $a '$(levels)' $(filter full,$(PROFILE))
endef

# These give assemble.sh's arguments.
left_out = left-out $1 $(firstword $2) '$(wordlist 2,$(words $2),$2)'
group_objects = $(foreach source,$(sort $(wildcard kernels/$1/*.cu)), \
        $(call compiled,$(source),$(kernel_flags) $(if $(is_host),,$($1.FLAGS)))) \
    $(foreach source,$(if $(is_host),$(sort $(wildcard kernels/host/*.cpp))), \
        $(call compiled,$(source),$(kernel_flags)))
group_library = $(if $(reason),$(call left_out,lib$1.so,$(reason)),library lib$1.so \
    '$(strip $(group_objects))' '$(if $(is_host),$(HOST_LINK),$(SHARED) $($1.LIBRARIES))')
user_library = user libuser-$(basename $(notdir $1)).so '$(call compiled,$1,$(kernel_flags))' \
    $(call quote,$(SHARED) $(SUBJECT_LIBRARIES))
repro_program = $(if $(repro_reason),$(call left_out,repros/$1,$(repro_reason)),repro repros/$1 \
    '$(strip $(foreach source,$(wildcard repros/$1/$1.cu),$(call compiled,$(source),$(target_flags))))' '')
module_pack = $(if $(filter $1,$(KERNEL_GROUPS)), \
    modules modules/$1.pack '$(call packed,$1)' '', \
    $(call left_out,modules/$1.pack,$(if $(filter $1,$(DECLINED_SETS)), \
        unbuildable not wanted with CORPUS=0, groups $(if $(filter $1,$(SPARED_SETS)), \
        make found no GPU; make bundle builds it anyway and so does make install with ARCH, \
        not in KERNEL_GROUPS))))
contents = $(INVENTORY) $(foreach arch,$(unsupported.$t),unsupported $(arch) '') $(if $(repros_alone),, \
        $(foreach group,$(ALL_GROUPS),$(call group_library,$(group))) \
        $(foreach set,$(if $(is_host),,$(MODULE_SETS)),$(call module_pack,$(set))) \
        $(foreach source,$(if $(is_host),,$(SUBJECT_SOURCE)),$(call user_library,$(source)))) \
    $(foreach repro,$(if $(is_host),,$(REPROS)),$(call repro_program,$(repro)))

define build_rule
BUILDS += $(build_folder)
$(build_folder): $(objects.$t.$a) FORCE
	@kernels/make/assemble.sh $t $a $(level) $$@ $(call quote,$(strip $(kernel_flags))) $$(contents.$t.$a)
endef

BUILDS :=
$(foreach t,$(TOOLCHAINS),$(foreach a,$(archs), \
    $(eval objects.$t.$a :=) \
    $(eval contents.$t.$a := $$(strip $$(contents))) \
    $(foreach level,$(levels),$(eval $(build_rule)))))

ifeq ($(BUILDS),)
$(error None of these toolchains can build for $(ARCHS). Name a newer or older one, or another ARCH \
    of the same major version: code for sm_100 also runs on sm_103)
endif

all: $(BUILDS)
	@printf '%s\n' $(BUILDS) > $(LIST)
