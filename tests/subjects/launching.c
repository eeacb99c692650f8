/* u32 scatters that use streams, graphs and a kept workspace, rightly and wrongly. Their "kernels"
 * are host functions that the fake driver queues. */
#include <gpuconform/subject.h>

#include <dlfcn.h>

typedef enum habit {
    RIGHT,
    DEFAULT_STREAM,
    OWN_STREAM,
    CLEARS_ON_DEFAULT_STREAM,
    WAITS,
    READS_ON_HOST,
    LEAVES_SUMS,
    TRUSTS_OLD_SIZE,
    DECLINES_OTHER_INPUTS
} habit;

/* What a launch would pass by value. */
static struct {
    uint32_t *cells;
    const int64_t *targets;
    const uint32_t *operands;
    uint32_t *scratch; /* a count of cells, and then a sum for each */
    size_t cell_count;
    size_t updates;
    uint32_t first_operand;
    habit way;
} job;

static void clear_sums(void *unused) {
    (void)unused;
    memset(job.scratch, 0, (job.cell_count + 1) * sizeof *job.scratch);
}

static void scatter(void *unused) {
    (void)unused;
    uint32_t *sums = job.scratch + 1;
    for (size_t i = 0; i < job.updates; i++) {
        sums[job.targets[i]] +=
            i == 0 && job.way == READS_ON_HOST ? job.first_operand : job.operands[i];
    }
    if (job.way != TRUSTS_OLD_SIZE || job.scratch[0] == 0) {
        job.scratch[0] = (uint32_t)job.cell_count;
    }
    for (size_t cell = 0; cell < job.cell_count; cell++) {
        job.cells[cell] += sums[cell] + (job.scratch[0] != job.cell_count);
        sums[cell] = job.way == LEAVES_SUMS ? sums[cell] : 0;
    }
}

static void launch(void *stream, void (*kernel)(void *)) {
    int (*submit)(void *, void (*)(void *), void *) = NULL;
    void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchHostFunc");
    memcpy(&submit, &symbol, sizeof symbol);
    submit(stream, kernel, NULL);
}

static void wait_for(void *stream) {
    int (*synchronize)(void *) = NULL;
    void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuStreamSynchronize");
    memcpy(&synchronize, &symbol, sizeof symbol);
    synchronize(stream);
}

static int run(gpuconform_call *call) {
    static int calls;
    const habit way = *(const habit *)call->subject->context;
    const size_t cell_count = (size_t)gpuconform_parameter(call, "n", 0);
    if (call->phase == GPUCONFORM_PLAN) {
        call->workspace_bytes = (cell_count + 1) * sizeof(uint32_t);
        return GPUCONFORM_DONE;
    }
    if (way == DECLINES_OTHER_INPUTS && ++calls == 2) {
        return gpuconform_say(call, GPUCONFORM_DECLINED, "not these values");
    }
    if (way == WAITS || (way == READS_ON_HOST && call->turn != GPUCONFORM_TURN_CAPTURE)) {
        wait_for(call->stream);
    }
    job.cells = gpuconform_find(call, "cells")->data;
    job.targets = gpuconform_find(call, "targets")->data;
    job.operands = gpuconform_find(call, "operands")->data;
    job.scratch = call->workspace;
    job.cell_count = cell_count;
    job.updates = (size_t)gpuconform_parameter(call, "updates", 0);
    job.first_operand = job.operands[0];
    job.way = way;
    if (way == OWN_STREAM) {
        scatter(NULL); /* at once, whatever the default stream has yet to do */
        return GPUCONFORM_DONE;
    }
    if (strstr(call->subject->contract, "workspace=") == NULL) {
        launch(way == CLEARS_ON_DEFAULT_STREAM ? NULL : call->stream, clear_sums);
    }
    launch(way == DEFAULT_STREAM ? NULL : call->stream, scatter);
    return GPUCONFORM_DONE;
}

#define SUBJECT(name, words, way)                                                                  \
    {                                                                                              \
        GPUCONFORM_SUBJECT_HEAD, "test/" name, "scatter", GPUCONFORM_U32, GPUCONFORM_DEVICE,       \
            "op=add " words, run, .context = &(const habit) {                                      \
            way                                                                                    \
        }                                                                                          \
    }

static const gpuconform_subject subjects[] = {
    SUBJECT("stream", "launch=stream", RIGHT),
    SUBJECT("graph", "launch=graph", RIGHT),
    SUBJECT("kept", "workspace=kept", RIGHT),
    SUBJECT("graph-kept", "launch=graph workspace=kept", RIGHT),
    SUBJECT("stream-waits", "launch=stream", WAITS),
    SUBJECT("stream-reads-on-host", "launch=stream", READS_ON_HOST),
    SUBJECT("zeroed-leaves-sums", "workspace=zeroed", LEAVES_SUMS),
    SUBJECT("own-stream", "workspace=zeroed", OWN_STREAM),
    SUBJECT("graph-declines", "launch=graph", DECLINES_OTHER_INPUTS),
    SUBJECT("default-stream", "launch=stream workspace=zeroed", DEFAULT_STREAM),
    SUBJECT("clears-elsewhere", "launch=stream", CLEARS_ON_DEFAULT_STREAM),
    SUBJECT("graph-waits", "launch=graph", WAITS),
    SUBJECT("graph-reads-on-host", "launch=graph", READS_ON_HOST),
    SUBJECT("leaves-sums", "workspace=kept", LEAVES_SUMS),
    SUBJECT("trusts-old-size", "workspace=kept", TRUSTS_OLD_SIZE),
};
GPUCONFORM_EXPORT(subjects);
