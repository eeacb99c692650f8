/* Lends idle threads to busy ones, so that the last few programs of a run use all cores. */
#include "harness/fuzzing/pool.h"

#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/fuzzing/program_result.h"
#include "harness/known/entry.h"
#include "harness/worker/supervisor.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct shared_tasks {
    void (*task)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
} shared_tasks;

const char *pool_stopped(const judge_pool *pool) {
    if (interrupted()) {
        return "the run was interrupted";
    }
    const bool late = pool != NULL && pool->deadline > 0 && monotonic_seconds() > pool->deadline;
    return late ? "the run's time was up" : NULL;
}

size_t pool_threads(const judge_pool *pool) {
    const int spare = pool != NULL ? pool->spare_threads : 0;
    return spare > 0 ? (size_t)spare + 1 : 1;
}

static bool take_task(shared_tasks *tasks) {
    const size_t index = tasks->next++;
    if (index < tasks->count) {
        tasks->task(tasks->context, index);
    }
    return index < tasks->count;
}

static void *take_tasks(void *argument) {
    while (take_task(argument)) {
    }
    return NULL;
}

void pool_for(judge_pool *pool, size_t count, void (*task)(void *context, size_t index),
              void *context) {
    shared_tasks tasks = {task, context, count, 0};
    pthread_t *threads = allocate(count, sizeof *threads);
    size_t started = 0;
    /* Threads may become spare while a task runs. */
    do {
        while (started + 1 < count && tasks.next + 1 < count && pool_threads(pool) > 1 &&
               pthread_create(&threads[started], NULL, take_tasks, &tasks) == 0) {
            pool->spare_threads--;
            started++;
        }
    } while (take_task(&tasks));
    while (started > 0) {
        pthread_join(threads[--started], NULL);
        pool->spare_threads++;
    }
    free(threads);
}

void pool_compile(judge_pool *pool, const program_target *target, target_module *module) {
    compile_result_free(&module->compiled);
    target->calls->compile(target, module);
    if (pool != NULL) {
        pool->compiler_microseconds += (uint64_t)(module->compiled.cpu_seconds * 1e6);
    }
}

void pool_count_hangs(judge_pool *pool, int change) {
    if (pool != NULL) {
        pool->hangs += (size_t)change;
    }
}

bool pool_expects(const judge_pool *pool, const ptx_program *programs, size_t count,
                  program_fate fate) {
    for (size_t i = 0; pool != NULL && pool->known != NULL && i < count; i++) {
        const uint64_t bits = result_bits(&programs[i], NULL, &(program_result){.fate = fate});
        for (size_t j = 0; j < pool->known->count; j++) {
            if (program_signatures_recorded(&pool->known->entries[j].programs, bits)) {
                return true;
            }
        }
    }
    return false;
}
