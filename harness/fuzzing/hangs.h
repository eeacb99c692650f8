/* Which programs of a module hang the compiler. Halving the module would cost a timeout at each of
 * some ten levels; this costs one for the kernel and one for the programs. */
#ifndef HARNESS_FUZZING_HANGS_H
#define HARNESS_FUZZING_HANGS_H

#include "harness/fuzzing/pool.h"

/* Some programs that hang the compiler together, though neither half of them does. */
typedef struct compiler_hang {
    size_t count; /* 0 for none */
    char *log;
} compiler_hang;

/* For a module that has hung. Sets hangs[i] where one starts at program i; the caller frees its
 * log. It stops at the first, and halving the module, as judge_first_half does, comes to that. */
void find_compiler_hangs(judge_pool *pool, const program_target *target,
                         const target_module *module, size_t per_kernel, compiler_hang *hangs);

/* Whether one lies within the first `count` programs. */
bool holds_compiler_hang(const compiler_hang *hangs, size_t count);

#endif
