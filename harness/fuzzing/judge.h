/* Compiles programs as one module, runs it, and holds every thread's outputs against the
 * interpreter's. A crash, a hang or a fault is traced to the program that causes it. */
#ifndef HARNESS_FUZZING_JUDGE_H
#define HARNESS_FUZZING_JUDGE_H

#include "harness/fuzzing/pool.h"
#include "harness/fuzzing/program_result.h"

typedef struct judge_request {
    const ptx_program *programs;
    const program_answer *answers;
    size_t count;
    size_t per_kernel; /* as in emit_options */
    /* NULL to compile them. Otherwise they are looked for in the target's packs, under the name
     * that judge_module_name makes of this and of `first_number`. */
    const char *pack_prefix;
    size_t first_number;
    /* May be NULL. The compiler's CPU seconds for a byte of such modules, which this keeps up to
     * date; 0 at first. It shortens the wait for a module that hangs, and changes no result. */
    _Atomic double *pace;
    const struct entry_list *entries; /* the target's, for the races among them; or NULL */
} judge_request;

/* Fills request->count results. */
void judge_programs(judge_pool *pool, const program_target *target, const judge_request *request,
                    program_result *results);

/* What program `index` of a module gave, for the caller to free; or NULL if that is right. */
uint64_t *wrong_outputs(const target_module *module, size_t index, const program_answer *answer,
                        const uint8_t *outputs);

/* A module that the compiler fails on is cut in two here: between kernels while it has several, so
 * that each program keeps its neighbours. */
static inline size_t judge_first_half(const program_module *module) {
    return module->kernel_count > 1 ? module->kernels[module->kernel_count / 2].first_program
                                    : module->program_count / 2;
}

void judge_module_name(const char *prefix, size_t first, size_t count, char name[MODULE_NAME_SIZE]);

#endif
