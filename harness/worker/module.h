/* Runs compiled modules on the GPU, in worker processes. It needs no suite, build or subject, and
 * any thread may call it. A fault or a hang costs one call and one worker. */
#ifndef HARNESS_WORKER_MODULE_H
#define HARNESS_WORKER_MODULE_H

#include "harness/base/json.h"

enum { MODULE_MAX_ARGUMENTS = 64, MODULE_KERNEL_NAME_SIZE = 64 };

/* Global memory, aligned to 256 bytes, with a guard zone on each side. */
typedef struct module_buffer {
    size_t bytes;
    const void *before; /* what it starts as; NULL for POISON_BYTE throughout */
    void *after;        /* receives it once all launches have ended; NULL if it is not wanted */
} module_buffer;

/* A kernel parameter. */
typedef struct module_argument {
    bool is_address;
    uint32_t buffer;   /* for an address: its place in the job's buffers */
    uint64_t value;    /* the parameter's bits, or the address's offset into that buffer */
    const void *bytes; /* in place of `value`, for a parameter of any size; or NULL */
    size_t size;
} module_argument;

typedef struct module_launch {
    const char *kernel;
    uint32_t blocks;
    uint32_t threads;
    uint32_t shared_bytes; /* dynamic */
    const module_argument *arguments;
    size_t argument_count;
} module_launch;

/* The launches run in order, and share the buffers. */
typedef struct module_job {
    const void *image; /* a cubin, or PTX text for the driver to compile */
    size_t image_bytes;
    const module_buffer *buffers;
    size_t buffer_count;
    const module_launch *launches;
    size_t launch_count;
    double seconds; /* for loading and all launches; starting a worker is not counted */
    /* May be NULL. Otherwise the worker waits for each launch, and this gets how many ended well,
     * which tells the one that faulted or hung. */
    size_t *launches_done;
} module_job;

typedef enum module_outcome {
    MODULE_RAN,
    MODULE_REFUSED, /* the driver would not load it, find a kernel in it, or launch that */
    MODULE_FAULTED, /* a kernel faulted or wrote into a guard zone, or the worker died */
    MODULE_HUNG,
    MODULE_NOT_RUN /* no GPU, no memory, or an interruption: this says nothing about the module */
} module_outcome;

typedef struct module_runner module_runner;

/* Up to `workers` calls run at once, and the others wait. A worker starts when it is first needed,
 * unless module_runner_start is called; each holds a CUDA context, so two or three serve any number
 * of threads best. */
module_runner *module_runner_open(int device, size_t workers);
/* Takes NULL. */
void module_runner_close(module_runner *runner);

/* Optional, once, before any module: the workers open the GPU while the caller compiles. */
void module_runner_start(module_runner *runner);

/* The report's "device", which the caller frees, or NULL with the reason. */
cJSON *module_runner_device(module_runner *runner, problem *why);

/* `why` is set for every outcome but MODULE_RAN. */
module_outcome module_run(module_runner *runner, const module_job *job, problem *why);

#endif
