/* The fake driver's streams and graphs. Work on the default stream happens at once; work on a made
 * stream happens only when something waits for it, or goes into the graph that is being captured.
 */
enum { MOST_STEPS = 16, CAPTURE_UNSUPPORTED = 900, CAPTURE_INVALIDATED = 901 };

typedef struct step {
    void (*function)(void *); /* or NULL for a copy or a fill */
    void *to;
    const void *from; /* NULL for a fill */
    size_t bytes;
    uint8_t byte;
} step;

typedef struct step_list {
    step steps[MOST_STEPS];
    size_t count;
} step_list;

static step_list queued;
static step_list lagging; /* on the default stream */
static step_list graph;
static int capturing;
static int capture_error;

static void perform(const step *next) {
    if (next->function != NULL) {
        next->function(next->to);
    } else if (next->from != NULL) {
        memcpy(next->to, next->from, next->bytes);
    } else {
        memset(next->to, next->byte, next->bytes);
    }
}

static void drain(step_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        perform(&list->steps[i]);
    }
    list->count = 0;
}

static void append(step_list *list, step next) {
    if (list->count == MOST_STEPS) {
        abort();
    }
    list->steps[list->count++] = next;
}

static int submit(const void *stream, step next) {
    if (stream == &queued) {
        append(capturing ? &graph : &queued, next);
    } else {
        drain(&lagging);
        perform(&next);
    }
    return 0;
}

static int submit_lagging(step next) {
    append(&lagging, next);
    if (!is("lagging")) {
        drain(&lagging);
    }
    return 0;
}

/* NOLINTBEGIN: the names are the driver's. */
IDLE(cuGraphDestroy);
IDLE(cuGraphExecDestroy);

CALL cuStreamCreate(void **stream) {
    *stream = &queued;
    return 0;
}

CALL cuStreamSynchronize(void *stream) {
    if (stream == &queued && capturing) {
        capture_error = CAPTURE_INVALIDATED;
        return CAPTURE_UNSUPPORTED;
    }
    if (stream == &queued) {
        drain(&queued);
    }
    return 0;
}

CALL cuLaunchHostFunc(void *stream, void (*function)(void *), void *argument) {
    return submit(stream, (step){.function = function, .to = argument});
}

CALL cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream) {
    return submit(stream, (step){.to = to, .from = from, .bytes = bytes});
}

CALL cuMemsetD8Async(void *to, uint8_t byte, size_t bytes, void *stream) {
    return submit(stream, (step){.to = to, .bytes = bytes, .byte = byte});
}

CALL cuStreamBeginCapture_v2(void) {
    capturing = 1;
    capture_error = 0;
    graph.count = 0;
    return 0;
}

CALL cuStreamEndCapture(void) {
    capturing = 0;
    return capture_error;
}

CALL cuGraphInstantiateWithFlags(void **runnable) {
    *runnable = &graph;
    return 0;
}

CALL cuGraphLaunch(step_list *runnable, void *stream) {
    for (size_t i = 0; i < runnable->count; i++) {
        submit(stream, runnable->steps[i]);
    }
    return 0;
}
/* NOLINTEND */
