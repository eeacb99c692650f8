# The unit tests, plain and under sanitizers.

SANITIZE ?= 1
AREAS ?= *

AREA_SOURCES := $(wildcard tests/unit/*.c $(AREAS:%=tests/unit/%/*.c))
# One area's tests may include another's helpers.
AREA_HEADERS := $(shell grep -sho 'tests/unit/[a-z_/]*\.h' /dev/null $(AREA_SOURCES))
UNIT_SOURCES := $(sort $(AREA_SOURCES) $(wildcard $(AREA_HEADERS:.h=.c)))
TEST_LIBRARIES = -lcheck -lmpfr -lgmp -lrt \
    $(shell $(CC) -L$(LIBRARIES_FOLDER)/lib -lsubunit -shared -o /dev/null 2>/dev/null && echo -lsubunit)
TEST_SUBJECTS := $(patsubst %,build/%.so,$(basename $(wildcard tests/subjects/*.c tests/subjects/*.cu)))

$(foreach area,$(AREAS),$(if $(wildcard tests/unit/$(area)/*.c tests/unit/$(area).c),, \
    $(error AREAS: tests/unit/$(area) has no tests)))

build/objects/unit-sources: FORCE
	$(call remember,$(UNIT_SOURCES) $(SHARED_SOURCES))

$(foreach kind,plain sanitized,$(call objects,$(kind),$(UNIT_SOURCES))): \
    | $(LIBRARIES_FOLDER)/tests.found

build/tests/unit build/tests/unit-sanitized: $(LIBRARIES_FOLDER)/program.found \
    $(LIBRARIES_FOLDER)/tests.found

build/tests/unit: $(call objects,plain,$(UNIT_SOURCES) $(SHARED_SOURCES)) build/objects/unit-sources
	$(call link_c,$(TEST_LIBRARIES))

build/tests/unit-sanitized: $(call objects,sanitized,$(UNIT_SOURCES) $(SHARED_SOURCES)) \
    build/objects/unit-sources
	$(call link_c,$(SANITIZERS) $(TEST_LIBRARIES))

build/tests/subjects/%.so: tests/subjects/%.c $(wildcard tests/subjects/*.h kernels/include/*/*.h) \
    build/objects/compiler
	@mkdir -p $(@D)
	@echo "  cc    $<"
	@$(COMPILE_C) -Wno-missing-field-initializers -fPIC -fvisibility=hidden -shared $< -ldl -lm -o $@

# A .cu subject is built as the host build's kernels are.
HOST_RUNTIME := $(patsubst %.cpp,build/objects/plain/%.o,$(wildcard kernels/host/*.cpp))
.SECONDARY: $(HOST_RUNTIME)

build/objects/plain/%.o: %.cpp | $(LIBRARIES_FOLDER)/host.found
	@mkdir -p $(@D)
	@$(CXX) $(HOST_COMPILE) -MMD -MP -c $< -o $@

build/tests/subjects/%.so: tests/subjects/%.cu $(HOST_RUNTIME)
	@mkdir -p $(@D) build/objects/plain/$(<D)
	@echo "  build $<"
	@$(CXX) $(HOST_COMPILE) -MMD -MP -MT $@ -MF build/objects/plain/$<.d -x c++ $< -x none \
	    $(HOST_RUNTIME) $(HOST_LINK) -o $@

.PHONY: test test-programs test-subjects unit unit-sanitized
test-subjects: $(TEST_SUBJECTS)

test-programs: $(PROGRAM) host-build test-subjects build/tests/unit \
    $(if $(filter 1,$(SANITIZE)),build/tests/unit-sanitized)

test: test-programs
	build/tests/unit $(SUITE)
	$(if $(filter 1,$(SANITIZE)),build/tests/unit-sanitized $(SUITE))

# For work on one area: these build neither the program, the kernels nor the test subjects.
unit unit-sanitized: %: build/tests/%
	$< $(SUITE)

# The real kernels and the whole program under sanitizers, on the suites with the most edges.
# Without guard zones, each buffer ends where the address checker can see it.
SANITIZED_SUITES := topk-shapes network atomic-contention knn

.PHONY: test-kernels-sanitized
test-kernels-sanitized: $(PROGRAM)-sanitized $(CHOSEN)/host-sanitized
	$(refuse_errors)
	$< run --builds-dir build/sanitized-builds --build host --no-guards \
	    $(SANITIZED_SUITES:%=--suite cases/%.json) --report build/tests/sanitized-kernels/report.json

.PHONY: test-toolchains
test-toolchains: $(CHOSEN)/toolchains
	@tests/shared-front-end.sh $(cuda_toolchains)
