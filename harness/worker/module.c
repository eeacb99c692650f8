/* The parent's side of running modules: a pool of workers, each with an arena of its own. */
#include "harness/base/memory.h"
#include "harness/worker/gpu_turn.h"
#include "harness/worker/modules/module_wire.h"
#include "harness/worker/supervisor.h"

#include <pthread.h>
#include <stdlib.h>

enum { MODULE_GUARD_BYTES = BUFFER_ALIGNMENT, START_SECONDS = 60 };

typedef struct pooled_worker {
    arena shared;
    bool has_arena;
    worker_recipe recipe;
    worker child;
    bool busy;
    module_runner *runner;
    pthread_t starter;
    bool has_starter;
} pooled_worker;

struct module_runner {
    int device;
    pthread_mutex_t lock;
    pthread_cond_t freed;
    pooled_worker *pool;
    size_t count;
};

module_runner *module_runner_open(int device, size_t workers) {
    module_runner *runner = allocate(1, sizeof *runner);
    runner->device = device;
    runner->count = workers > 0 ? workers : 1;
    runner->pool = allocate(runner->count, sizeof *runner->pool);
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->freed, NULL);
    char flag[32];
    format_into(flag, sizeof flag, "--device=%d", device);
    for (size_t i = 0; i < runner->count; i++) {
        pooled_worker *pooled = &runner->pool[i];
        pooled->recipe = (worker_recipe){.arenas = &pooled->shared, .arena_count = 1};
        string_list_add(&pooled->recipe.arguments, flag);
        pooled->child.recipe = &pooled->recipe;
        pooled->runner = runner;
    }
    return runner;
}

void module_runner_close(module_runner *runner) {
    if (runner == NULL) {
        return;
    }
    for (size_t i = 0; i < runner->count; i++) {
        if (runner->pool[i].has_starter) {
            pthread_join(runner->pool[i].starter, NULL);
        }
    }
    gpu_turn_take(NULL); /* so that no other thread ends one of these workers meanwhile */
    gpu_turn_give();
    for (size_t i = 0; i < runner->count; i++) {
        worker_dismiss(&runner->pool[i].child);
    }
    for (size_t i = 0; i < runner->count; i++) {
        worker_end(&runner->pool[i].child, 2);
        string_list_free(&runner->pool[i].recipe.arguments);
        if (runner->pool[i].has_arena) {
            arena_destroy(&runner->pool[i].shared);
        }
    }
    pthread_cond_destroy(&runner->freed);
    pthread_mutex_destroy(&runner->lock);
    free(runner->pool);
    free(runner);
}

cJSON *module_runner_device(module_runner *runner, problem *why) {
    return worker_describe_gpu(runner->device, false, START_SECONDS, why);
}

static pooled_worker *take_worker(module_runner *runner) {
    pthread_mutex_lock(&runner->lock);
    for (;;) {
        for (size_t i = 0; i < (gpu_turns_needed() ? 1 : runner->count); i++) {
            if (!runner->pool[i].busy) {
                runner->pool[i].busy = true;
                pthread_mutex_unlock(&runner->lock);
                return &runner->pool[i];
            }
        }
        pthread_cond_wait(&runner->freed, &runner->lock);
    }
}

static void return_worker(module_runner *runner, pooled_worker *pooled) {
    pthread_mutex_lock(&runner->lock);
    pooled->busy = false;
    pthread_cond_signal(&runner->freed);
    pthread_mutex_unlock(&runner->lock);
}

/* Where each buffer starts in the memory; one more place holds the memory's size. */
static size_t *place_buffers(const module_job *job) {
    size_t *starts = allocate(job->buffer_count + 1, sizeof *starts);
    starts[0] = MODULE_GUARD_BYTES;
    for (size_t i = 0; i < job->buffer_count; i++) {
        starts[i + 1] = starts[i] + align_up(job->buffers[i].bytes) + MODULE_GUARD_BYTES;
    }
    return starts;
}

static size_t parameter_bytes(const module_job *job) {
    size_t bytes = 0;
    for (size_t i = 0; i < job->launch_count; i++) {
        for (size_t j = 0; j < job->launches[i].argument_count; j++) {
            bytes += align_up(job->launches[i].arguments[j].size);
        }
    }
    return bytes;
}

/* Large parameters go into the arena from `*spare` on. */
static bool write_launch(wire_launch *to, const module_launch *launch, const size_t *starts,
                         char *shared, size_t *spare, problem *why) {
    if (launch->argument_count > MODULE_MAX_ARGUMENTS ||
        strlen(launch->kernel) >= sizeof to->kernel) {
        return problem_set(why, "%s has too long a name, or too many parameters", launch->kernel);
    }
    *to = (wire_launch){.blocks = launch->blocks,
                        .threads = launch->threads,
                        .shared_bytes = launch->shared_bytes,
                        .argument_count = (uint32_t)launch->argument_count};
    format_into(to->kernel, sizeof to->kernel, "%s", launch->kernel);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const module_argument *argument = &launch->arguments[i];
        to->arguments[i] = argument->value + (argument->is_address ? starts[argument->buffer] : 0);
        to->address_mask |= (uint64_t)argument->is_address << i;
        if (argument->bytes != NULL) {
            memcpy(shared + *spare, argument->bytes, argument->size);
            to->arguments[i] = *spare;
            to->bytes_mask |= UINT64_C(1) << i;
            *spare += align_up(argument->size);
        }
    }
    return true;
}

static bool write_job(arena *shared, const module_job *job, const size_t *starts, problem *why) {
    size_t spare = align_up(sizeof(wire_head) + job->launch_count * sizeof(wire_launch));
    size_t image_at = spare + parameter_bytes(job);
    size_t memory_at = image_at + align_up(job->image_bytes + 1);
    if (!arena_reserve(shared, memory_at + starts[job->buffer_count], why)) {
        return false;
    }
    wire_head *head = (wire_head *)shared->bytes;
    *head = (wire_head){image_at, memory_at, starts[job->buffer_count], job->launch_count,
                        .one_by_one = job->launches_done != NULL};
    memcpy(shared->bytes + image_at, job->image, job->image_bytes);
    shared->bytes[image_at + job->image_bytes] = '\0';
    char *memory = shared->bytes + memory_at;
    memset(memory, GUARD_BYTE, starts[0]);
    for (size_t i = 0; i < job->buffer_count; i++) {
        const module_buffer *buffer = &job->buffers[i];
        if (buffer->before != NULL) {
            memcpy(memory + starts[i], buffer->before, buffer->bytes);
        } else {
            memset(memory + starts[i], POISON_BYTE, buffer->bytes);
        }
        size_t end = starts[i] + buffer->bytes;
        memset(memory + end, GUARD_BYTE, starts[i + 1] - end);
    }
    for (size_t i = 0; i < job->launch_count; i++) {
        if (!write_launch(&head->launches[i], &job->launches[i], starts, shared->bytes, &spare,
                          why)) {
            return false;
        }
    }
    return true;
}

static module_outcome read_buffers(const arena *shared, const module_job *job, const size_t *starts,
                                   problem *why) {
    const char *memory = shared->bytes + ((const wire_head *)shared->bytes)->memory_at;
    bool intact = guard_intact(memory, starts[0]);
    for (size_t i = 0; i < job->buffer_count; i++) {
        const module_buffer *buffer = &job->buffers[i];
        const size_t end = starts[i] + buffer->bytes;
        intact = intact && guard_intact(memory + end, starts[i + 1] - end);
        if (buffer->after != NULL) {
            memcpy(buffer->after, memory + starts[i], buffer->bytes);
        }
    }
    if (!intact) {
        problem_set(why, "a kernel wrote outside its buffers");
    }
    return intact ? MODULE_RAN : MODULE_FAULTED;
}

static module_outcome ask(pooled_worker *pooled, size_t arena_bytes, double seconds, problem *why) {
    worker_request request = {.kind = REQUEST_MODULE, .arena_bytes = arena_bytes};
    reply answer;
    switch (worker_ask(&pooled->child, &request, &answer, seconds, why)) {
    case STATUS_PASS:
        break;
    case STATUS_CRASH:
        return interrupted() ? MODULE_NOT_RUN : MODULE_FAULTED;
    case STATUS_TIMEOUT:
        return MODULE_HUNG;
    default:
        return MODULE_NOT_RUN;
    }
    if (answer.outcome != MODULE_RAN) {
        problem_set(why, "%s", answer.message);
    }
    if (answer.outcome == MODULE_FAULTED || answer.outcome == MODULE_NOT_RUN) {
        worker_end(&pooled->child, 0);
    }
    return (module_outcome)answer.outcome;
}

/* Opening the GPU takes long, and must count against no module. */
static bool make_ready(pooled_worker *pooled, problem *why) {
    pooled->has_arena = pooled->has_arena || arena_create(&pooled->shared, why);
    return pooled->has_arena &&
           (pooled->child.process != 0 || ask(pooled, 0, START_SECONDS, why) == MODULE_RAN);
}

static void *start_worker(void *argument) {
    pooled_worker *pooled = argument;
    problem ignored; /* its first module will meet the same trouble, and say so */
    (void)make_ready(pooled, &ignored);
    return_worker(pooled->runner, pooled);
    return NULL;
}

void module_runner_start(module_runner *runner) {
    pthread_mutex_lock(&runner->lock);
    for (size_t i = 0; i < runner->count && !gpu_turns_needed(); i++) {
        pooled_worker *pooled = &runner->pool[i];
        pooled->has_starter = pthread_create(&pooled->starter, NULL, start_worker, pooled) == 0;
        pooled->busy = pooled->has_starter;
    }
    pthread_mutex_unlock(&runner->lock);
}

module_outcome module_run(module_runner *runner, const module_job *job, problem *why) {
    size_t *starts = place_buffers(job);
    pooled_worker *pooled = take_worker(runner);
    gpu_turn_take(&pooled->child);
    module_outcome outcome = MODULE_NOT_RUN;
    if (make_ready(pooled, why) && write_job(&pooled->shared, job, starts, why)) {
        outcome = ask(pooled, pooled->shared.size, job->seconds, why);
        if (job->launches_done != NULL) {
            *job->launches_done = ((const wire_head *)pooled->shared.bytes)->launches_done;
        }
    }
    if (outcome == MODULE_RAN) {
        outcome = read_buffers(&pooled->shared, job, starts, why);
    }
    gpu_turn_give();
    return_worker(runner, pooled);
    free(starts);
    return outcome;
}
