/* A compiler under test, at one level, and the GPU that runs what it makes. */
#ifndef HARNESS_FUZZING_TARGET_H
#define HARNESS_FUZZING_TARGET_H

#include "harness/compilers/compiler.h"
#include "harness/core/fate.h"
#include "harness/core/module_pack.h"
#include "harness/programs/emit.h"
#include "harness/worker/module.h"

#include <stdatomic.h>

typedef struct program_target program_target;

/* Some programs as one module. */
typedef struct target_module {
    const ptx_program *programs;
    program_module emitted;
    bool hasty;           /* the compiler gets less than its usual time, since a hang is expected */
    double usual_seconds; /* if not 0, it gets only a few times that */
    compile_result compiled;
} target_module;

/* Which of a module's kernels to launch. */
typedef struct target_launch {
    const size_t *kernels;
    size_t kernel_count;
    size_t *launches_done; /* as in module_job */
    bool patient;          /* a hang must be beyond doubt */
    uint8_t *outputs;      /* of emitted.output_size bytes */
} target_launch;

/* Several threads call these at once. Tests put a stand-in here. */
typedef struct target_calls {
    /* Fills module->compiled. */
    void (*compile)(const program_target *target, target_module *module);
    module_outcome (*run)(const program_target *target, const target_module *module,
                          const target_launch *launch, problem *why);
} target_calls;

extern const target_calls real_target_calls;

struct program_target {
    const char *build; /* its id in a report */
    compiler tool;     /* with no compiler, only its kind and version are set */
    bool has_compiler;
    source_language language; /* in which it is given programs */
    const char *arch;
    int level;
    bool triton_flags;
    bool has_gpu; /* without one, programs are only compiled */
    module_runner *runner;
    const module_pack *packs[2]; /* modules that were compiled earlier; each may be NULL */
    const target_calls *calls;
    const void *context; /* for those calls */
};

/* The PTX that every target compiles, and that packs hold. */
emit_options target_emit_options(const char *arch, size_t per_kernel);

/* Emits the programs, which must outlive the module. `answers` and `per_kernel` are as in
 * emit_options. */
target_module target_module_make(const program_target *target, const ptx_program *programs,
                                 const program_answer *answers, size_t count, size_t per_kernel);
void target_module_free(target_module *module);

/* The CPU time after which a compiler has hung on this much PTX. It takes 2 to 5 microseconds for
 * a byte, and some 20 ms to start. */
double program_compile_seconds(size_t text_bytes, bool hasty);

/* How many times as long as an assembler its compiler takes. */
double target_slowness(const program_target *target);

/* For any outcome but COMPILE_DONE, and MODULE_RAN. */
program_fate fate_of_compilation(compile_outcome outcome);
program_fate fate_of_run(module_outcome outcome);

/* Such as "13.0.88-sm_90-O3" for a ptxas, or "nvrtc-cpp-13.0.88-sm_90-O3"; the caller frees it. */
char *target_build_id(const program_target *target);

/* Such as "program/ptxas"; the caller frees it. */
char *target_subject(const program_target *target);

#endif
