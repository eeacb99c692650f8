/* Drives the reducer, and keeps what it makes only if that is wrong alone. */
#include "harness/fuzzing/shorten.h"

#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/fuzzing/candidates.h"
#include "harness/programs/edit.h"

#include <stdlib.h>

enum { SHORTEST_LENGTH = 2 };

typedef struct reduction {
    judge_pool *pool;
    const program_target *target;
    double deadline;
    bool packed;
    candidate_goal *goals;
    bool stopped;
} reduction;

static bool judge_batch(void *context, reduce_batch *batch) {
    reduction *work = context;
    if (monotonic_seconds() < work->deadline) {
        judge_candidates(work->pool, work->target, work->packed ? 0 : 1, work->goals, batch);
    }
    work->stopped = monotonic_seconds() >= work->deadline || pool_stopped(work->pool) != NULL;
    return !work->stopped;
}

/* Takes the tasks' programs. A task whose program is not wrong in the same way has not finished. */
static void keep_confirmed(const reduction *work, shortening *const *items, reduce_task *tasks,
                           size_t count) {
    specimen *made = allocate(count, sizeof *made);
    specimen **changed = allocate(count, sizeof(specimen *));
    size_t changed_count = 0;
    for (size_t i = 0; i < count; i++) {
        (void)specimen_make(&made[i], tasks[i].program);
        if (tasks[i].changed) {
            changed[changed_count++] = &made[i];
        }
    }
    specimens_judge(work->pool, work->target, changed, changed_count, NULL);
    for (size_t i = 0; i < count; i++) {
        if (made[i].result.fate == items[i]->shortest.result.fate) {
            specimen_free(&items[i]->shortest);
            items[i]->shortest = made[i];
        } else {
            tasks[i].finished = tasks[i].finished && !tasks[i].changed;
            specimen_free(&made[i]);
        }
    }
    free(changed);
    free(made);
}

static void reduce_once(reduction *work, shortening *const *items, size_t count) {
    reduce_task *tasks = allocate(count, sizeof *tasks);
    work->goals = allocate(count, sizeof *work->goals);
    for (size_t i = 0; i < count; i++) {
        tasks[i].program = program_copy(&items[i]->shortest.program);
        tasks[i].work = work->packed ? items[i]->work / 2 : items[i]->work;
        items[i]->work -= tasks[i].work;
        work->goals[i] = candidate_goal_for(items[i]->shortest.result.fate);
    }
    program_reduce(tasks, count, judge_batch, work);
    keep_confirmed(work, items, tasks, count);
    for (size_t i = 0; i < count; i++) {
        const size_t length = program_length(&items[i]->shortest.program);
        items[i]->work += tasks[i].work;
        items[i]->finished = tasks[i].finished && (!work->packed || length <= SHORTEST_LENGTH);
        items[i]->reduced =
            items[i]->finished || (!work->packed && !work->stopped && length <= LONG_PROGRAM_STEPS);
    }
    free(work->goals);
    free(tasks);
}

static bool gains_by_packing(const specimen *wrong) {
    return wrong->result.fate == FATE_WRONG_VALUE &&
           wrong->program.step_count <= LONG_PROGRAM_STEPS;
}

/* Packed candidates are several times cheaper, but their neighbours can sway them, so the reducer
 * ends with a kernel for each. */
void shorten_all(judge_pool *pool, const program_target *target, shortening *const *items,
                 size_t count, double deadline) {
    shortening **chosen = allocate(count, sizeof(shortening *));
    for (int packed = 1; packed >= 0; packed--) {
        size_t chosen_count = 0;
        for (size_t i = 0; i < count; i++) {
            if (packed ? gains_by_packing(&items[i]->shortest) : !items[i]->reduced) {
                chosen[chosen_count++] = items[i];
            }
        }
        reduce_once(&(reduction){pool, target, deadline, .packed = packed}, chosen, chosen_count);
    }
    free(chosen);
}
