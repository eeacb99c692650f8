/* Goes through a batch in waves. A wave's modules are compiled side by side and then run in order,
 * so a task waits for the GPU at most once, and for nothing after its first wrong candidate. A
 * module that fails is dropped, and its candidates come again further apart. */
#include "harness/fuzzing/candidates.h"

#include "harness/base/memory.h"
#include "harness/fuzzing/judge.h"
#include "harness/programs/emit_cuda.h"

#include <stdlib.h>

/* A compiler takes as long to start as to compile the first, and its timeout grows with the
 * second. */
enum { LEAST_MODULE_STEPS = 250, MOST_MODULE_STEPS = 4000 };

/* Some candidates that follow each other in the batch. */
typedef struct candidate_module {
    size_t first;
    size_t count;
    separation apart;
    target_module module;
} candidate_module;

typedef struct batch_state {
    judge_pool *pool;
    const program_target *target;
    size_t per_kernel;
    candidate_goal *goals;
    reduce_batch *batch;
    bool *done;        /* for each candidate: it is judged, or is no longer wanted */
    separation *apart; /* for each candidate */
    candidate_module *wave;
} batch_state;

candidate_goal candidate_goal_for(program_fate fate) {
    const separation apart = fate == FATE_WRONG_VALUE     ? APART_NOT
                             : fate < FATE_COMPILER_CRASH ? APART_LAUNCHES
                                                          : APART_MODULES;
    return (candidate_goal){fate, apart};
}

static void keep_apart(separation *apart, separation least) {
    *apart = *apart > least ? *apart : least;
}

static void conclude(batch_state *work, size_t index, program_fate fate) {
    reduce_batch *batch = work->batch;
    if (work->done[index]) {
        return;
    }
    candidate_goal *goal = &work->goals[batch->origins[index]];
    work->done[index] = true;
    batch->still_wrong[index] =
        fate == goal->fate && (work->target->language != LANGUAGE_CUDA ||
                               program_is_expressible(&batch->programs[index]));
    if (fate == FATE_COMPILER_HANG) {
        batch->extra_work[index] = COMPILER_WAIT_WORK;
        keep_apart(&goal->apart, APART_MODULES);
    } else if (fate == FATE_HANG || fate == FATE_FAULT) {
        batch->extra_work[index] = GPU_WAIT_WORK;
        keep_apart(&goal->apart, APART_LAUNCHES);
    }
    const bool decisive = batch->still_wrong[index] || batch->extra_work[index] > 0;
    for (size_t i = index;
         decisive && i < batch->count && batch->origins[i] == batch->origins[index]; i++) {
        work->done[i] = true;
    }
}

static void conclude_all(batch_state *work, size_t first, size_t count, program_fate fate) {
    for (size_t i = first; i < first + count; i++) {
        conclude(work, i, fate);
    }
}

/* For all candidates of the tasks that have one of these. */
static void separate_tasks(batch_state *work, size_t first, size_t count, separation apart) {
    const size_t *origins = work->batch->origins;
    for (size_t i = 0; i < work->batch->count; i++) {
        if (origins[i] >= origins[first] && origins[i] <= origins[first + count - 1]) {
            keep_apart(&work->apart[i], apart);
        }
    }
}

static void judge_kernel(batch_state *work, const candidate_module *part,
                         const emitted_kernel *kernel, const uint8_t *outputs) {
    for (size_t i = kernel->first_program; i < kernel->first_program + kernel->program_count; i++) {
        uint64_t *got =
            wrong_outputs(&part->module, i, &work->batch->answers[part->first + i], outputs);
        conclude(work, part->first + i, got != NULL ? FATE_WRONG_VALUE : FATE_RIGHT);
        free(got);
    }
}

static void run_kernels(batch_state *work, const candidate_module *part, size_t first,
                        size_t count) {
    const program_module *emitted = &part->module.emitted;
    size_t *kernels = allocate(count, sizeof *kernels);
    for (size_t i = 0; i < count; i++) {
        kernels[i] = first + i;
    }
    size_t ended = 0;
    const target_launch launch = {kernels, count, &ended, false, allocate(emitted->output_size, 1)};
    problem ignored;
    const module_outcome outcome =
        work->target->calls->run(work->target, &part->module, &launch, &ignored);
    if (outcome == MODULE_RAN) {
        for (size_t i = first; i < first + count; i++) {
            judge_kernel(work, part, &emitted->kernels[i], launch.outputs);
        }
    } else if (part->apart != APART_NOT) {
        conclude(work, part->first + first, fate_of_run(outcome));
    } else if (outcome != MODULE_NOT_RUN && ended < count) {
        const emitted_kernel *culprit = &emitted->kernels[first + ended];
        separate_tasks(work, part->first + culprit->first_program, culprit->program_count,
                       APART_LAUNCHES);
    } else {
        separate_tasks(work, part->first, part->count, APART_LAUNCHES);
    }
    free(launch.outputs);
    free(kernels);
}

static void judge_module(batch_state *work, const candidate_module *part) {
    const compile_outcome outcome = part->module.compiled.outcome;
    if (outcome == COMPILE_DONE && !work->target->has_gpu) {
        conclude_all(work, part->first, part->count, FATE_COMPILED);
    } else if (outcome == COMPILE_DONE && part->apart == APART_NOT) {
        run_kernels(work, part, 0, part->module.emitted.kernel_count);
    } else if (outcome == COMPILE_DONE) {
        for (size_t i = 0; i < part->count && !work->done[part->first + i]; i++) {
            run_kernels(work, part, i, 1);
        }
    } else if (outcome == COMPILE_NOT_STARTED || part->count == 1) {
        conclude_all(work, part->first, part->count, fate_of_compilation(outcome));
    } else {
        const size_t *origins = work->batch->origins + part->first;
        const bool one_task = origins[0] == origins[part->count - 1];
        separate_tasks(work, part->first, part->count, one_task ? APART_MODULES : APART_LAUNCHES);
        if (one_task && outcome == COMPILE_HUNG) {
            work->goals[origins[0]].apart = APART_MODULES;
        }
    }
}

static void compile_module(void *context, size_t index) {
    const batch_state *work = context;
    candidate_module *part = &work->wave[index];
    part->module = target_module_make(work->target, work->batch->programs + part->first, NULL,
                                      part->count, part->apart == APART_NOT ? work->per_kernel : 1);
    part->module.hasty = true;
    pool_compile(work->pool, work->target, &part->module);
}

static bool may_join(const batch_state *work, const candidate_module *part, size_t index) {
    const size_t *origins = work->batch->origins;
    return index == part->first + part->count && work->apart[index] == part->apart &&
           (part->apart == APART_NOT ||
            (part->apart == APART_LAUNCHES && origins[index] == origins[part->first]));
}

/* Returns the number of modules, which is at most `threads`. */
static size_t plan_wave(batch_state *work, size_t threads) {
    const reduce_batch *batch = work->batch;
    size_t share = 0;
    for (size_t i = 0; i < batch->count; i++) {
        share += work->done[i] ? 0 : batch->programs[i].step_count;
    }
    share = share / threads + 1;
    share = share < LEAST_MODULE_STEPS ? LEAST_MODULE_STEPS : share;
    share = share > MOST_MODULE_STEPS ? MOST_MODULE_STEPS : share;
    size_t count = 0;
    size_t steps = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (work->done[i]) {
            continue;
        }
        if (count == 0 || steps >= share || !may_join(work, &work->wave[count - 1], i)) {
            if (count == threads) {
                break;
            }
            work->wave[count++] = (candidate_module){i, .apart = work->apart[i]};
            steps = 0;
        }
        work->wave[count - 1].count++;
        steps += batch->programs[i].step_count;
    }
    return count;
}

/* Not if its last candidate has become needless, or if a module before it has failed on one of its
 * tasks, whose candidates must then be taken in order. */
static bool is_due(const batch_state *work, const candidate_module *part) {
    for (size_t i = part->first; i < part->first + part->count; i++) {
        if (work->apart[i] != part->apart) {
            return false;
        }
    }
    return !work->done[part->first + part->count - 1];
}

void judge_candidates(judge_pool *pool, const program_target *target, size_t per_kernel,
                      candidate_goal *goals, reduce_batch *batch) {
    batch_state work = {pool,
                        target,
                        per_kernel,
                        goals,
                        batch,
                        allocate(batch->count, sizeof *work.done),
                        allocate(batch->count, sizeof *work.apart),
                        allocate(batch->count, sizeof *work.wave)};
    for (size_t i = 0; i < batch->count; i++) {
        work.apart[i] = goals[batch->origins[i]].apart;
    }
    for (size_t count = 1; count > 0 && pool_stopped(pool) == NULL;) {
        count = plan_wave(&work, pool_threads(pool));
        pool_for(pool, count, compile_module, &work);
        for (size_t i = 0; i < count; i++) {
            if (is_due(&work, &work.wave[i])) {
                judge_module(&work, &work.wave[i]);
            }
            target_module_free(&work.wave[i].module);
        }
    }
    batch->at_once = pool_threads(pool);
    free(work.wave);
    free(work.apart);
    free(work.done);
}
