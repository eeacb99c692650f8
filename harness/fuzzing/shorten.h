/* Reduces wrong programs with a real compiler, within a bound. */
#ifndef HARNESS_FUZZING_SHORTEN_H
#define HARNESS_FUZZING_SHORTEN_H

#include "harness/fuzzing/specimen.h"

typedef struct shortening {
    specimen shortest; /* wrong in a kernel of its own, before and after */
    size_t work;       /* as in reduce_task */
    bool finished;     /* no edit is left to try */
    /* It is short enough to stand for one cause: the reducer has finished, or has spent all the
     * work and left a program that is not long. */
    bool reduced;
} shortening;

/* It also stops at `deadline`, by the clock. */
void shorten_all(judge_pool *pool, const program_target *target, shortening *const *items,
                 size_t count, double deadline);

#endif
