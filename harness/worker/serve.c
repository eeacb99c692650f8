/* A worker's side of each request. It moves bytes and calls the subject; it judges nothing. */
#include "harness/worker/serve.h"

#include "harness/worker/space.h"

enum { KEPT_BYTES = 96 << 20 };

/* One call in the making. */
typedef struct errand {
    const request *asked;
    reply *answer;
    const space *memory;
    holdings *held;
    char *shared; /* the arena */
    gpuconform_call call;
    gpuconform_buffer buffers[MAX_PLACED];
    const gpuconform_buffer *buffer_list[MAX_PLACED];
    const char *parameter_names[MAX_PARAMETERS];
    kept_block separate[MAX_PLACED + 1]; /* with no guards: each buffer, then the workspace */
} errand;

static bool refuse(reply *answer, int outcome, const char *message) {
    answer->outcome = outcome;
    format_into(answer->message, sizeof answer->message, "%s", message);
    return false;
}

static void release(const space *memory, kept_block *block, size_t above) {
    if (block->start != NULL && block->bytes >= above) {
        memory->give_back(block->start);
        *block = (kept_block){0};
    }
}

static bool reserve(errand *job, kept_block *block, size_t bytes) {
    if (block->start != NULL && block->bytes >= bytes) {
        return true;
    }
    release(job->memory, block, 0);
    *block = (kept_block){job->memory->take(bytes), bytes};
    if (block->start != NULL) {
        return true;
    }
    problem why;
    problem_set(&why, "no room for %zu MiB in %s memory", (bytes >> 20) + 1,
                job->memory == &gpu_space ? "GPU" : "host");
    return refuse(job->answer, OUTCOME_NO_MEMORY, why.text);
}

static void describe_call(errand *job, const gpuconform_subject *declared) {
    const request *asked = job->asked;
    for (size_t i = 0; i < asked->array_count; i++) {
        const array *form = &asked->arrays[i].form;
        job->buffers[i] = (gpuconform_buffer){
            sizeof(gpuconform_buffer),  GPUCONFORM_HEADER_VERSION,     .name = form->name,
            .memory = declared->memory, .type = asked->arrays[i].type, .rank = form->rank,
            .offset = form->offset};
        memcpy(job->buffers[i].shape, form->shape, sizeof form->shape);
        memcpy(job->buffers[i].strides, form->strides, sizeof form->strides);
        job->buffer_list[i] = &job->buffers[i];
    }
    for (size_t i = 0; i < asked->parameter_count; i++) {
        job->parameter_names[i] = asked->parameter_names[i];
    }
    job->call = (gpuconform_call){sizeof(gpuconform_call),
                                  GPUCONFORM_HEADER_VERSION,
                                  .subject = declared,
                                  .type = asked->type,
                                  .buffer_count = (uint32_t)asked->array_count,
                                  .parameter_count = (uint32_t)asked->parameter_count,
                                  .buffers = job->buffer_list,
                                  .parameter_names = job->parameter_names,
                                  .parameter_values = asked->parameter_values};
}

static bool settle(errand *job) {
    problem why;
    return job->memory->settle(&why) || refuse(job->answer, GPUCONFORM_ERROR, why.text);
}

static bool call_subject(errand *job, uint32_t phase) {
    const gpuconform_subject *declared = job->call.subject;
    job->call.phase = phase;
    int outcome = declared->call(&job->call);
    job->call.subject = declared;
    job->call.message[sizeof job->call.message - 1] = '\0';
    memcpy(job->answer->path, job->call.path, sizeof job->call.path);
    if (outcome < GPUCONFORM_DONE || outcome > GPUCONFORM_UNAVAILABLE) {
        return refuse(job->answer, GPUCONFORM_ERROR, "the call returned an undefined outcome");
    }
    if (outcome != GPUCONFORM_DONE) {
        refuse(job->answer, outcome, job->call.message);
    }
    /* A fault must not hide behind a decline, nor fall on the next subject. */
    bool planned = phase == GPUCONFORM_PLAN && outcome == GPUCONFORM_DONE;
    return (planned || outcome == GPUCONFORM_ERROR || settle(job)) && outcome == GPUCONFORM_DONE;
}

static void set_guards(const errand *job, char *start, size_t bytes) {
    job->memory->set(start - GUARD_BYTES, GUARD_BYTE, GUARD_BYTES);
    job->memory->set(start + bytes, GUARD_BYTE, GUARD_BYTES);
}

static void check_guards(errand *job, const char *start, size_t bytes, const char *name) {
    uint8_t zones[2 * GUARD_BYTES] = {0};
    job->memory->download(zones, start - GUARD_BYTES, GUARD_BYTES);
    job->memory->download(zones + GUARD_BYTES, start + bytes, GUARD_BYTES);
    if (zones[0] != GUARD_BYTE || memcmp(zones, zones + 1, sizeof zones - 1) != 0) {
        format_into(job->answer->overrun, sizeof job->answer->overrun, "%s", name);
    }
}

static bool provide_workspace(errand *job, size_t bytes) {
    const uint64_t absurd = UINT64_C(1) << 48;
    if (bytes >= absurd) {
        return refuse(job->answer, GPUCONFORM_ERROR, "it asks for more workspace than can exist");
    }
    size_t guard = job->asked->no_guards ? 0 : GUARD_BYTES;
    kept_block *block = guard == 0 ? &job->separate[MAX_PLACED] : &job->held->workspace;
    if (!reserve(job, block, bytes + 2 * guard)) {
        return false;
    }
    job->call.workspace = block->start + guard;
    job->memory->set(job->call.workspace, job->asked->zeroed_workspace ? 0 : POISON_BYTE, bytes);
    if (guard > 0) {
        set_guards(job, job->call.workspace, bytes);
    }
    return true;
}

/* A subject that declines after it has the buffers must still leave them in order. */
static bool came_back(const errand *job) {
    return job->answer->outcome == GPUCONFORM_DONE || job->answer->outcome == GPUCONFORM_DECLINED;
}

/* A subject may use a stream of its own, so its inputs are complete before it is called. */
static bool run_subject(errand *job) {
    size_t bytes = job->call.workspace_bytes;
    if ((bytes > 0 && !provide_workspace(job, bytes)) || !settle(job)) {
        return false;
    }
    const char *workspace = job->call.workspace;
    bool done = call_subject(job, GPUCONFORM_RUN);
    if (came_back(job) && bytes > 0 && !job->asked->no_guards) {
        check_guards(job, workspace, bytes, "workspace");
    }
    return done;
}

static bool place_image(errand *job) {
    if (!reserve(job, &job->held->image, job->asked->image_bytes)) {
        return false;
    }
    for (size_t i = 0; i < job->asked->array_count; i++) {
        job->buffers[i].data = job->held->image.start + job->asked->arrays[i].start;
    }
    return true;
}

static bool serve_image(errand *job) {
    if (!place_image(job)) {
        return false;
    }
    job->memory->upload(job->held->image.start, job->shared, job->asked->image_bytes);
    bool done = run_subject(job);
    if (came_back(job)) {
        job->memory->download(job->shared, job->held->image.start, job->asked->image_bytes);
    }
    return done;
}

/* For memory checkers, which only see a stray access when it leaves an allocation. */
static bool serve_separately(errand *job) {
    const placed_array *arrays = job->asked->arrays;
    for (size_t i = 0; i < job->asked->array_count; i++) {
        size_t lead = arrays[i].start % BUFFER_ALIGNMENT;
        if (!reserve(job, &job->separate[i], lead + arrays[i].bytes)) {
            return false;
        }
        job->buffers[i].data = job->separate[i].start + lead;
        job->memory->upload(job->buffers[i].data, job->shared + arrays[i].start, arrays[i].bytes);
    }
    bool done = run_subject(job);
    for (size_t i = 0; i < job->asked->array_count && came_back(job); i++) {
        job->memory->download(job->shared + arrays[i].start, job->buffers[i].data, arrays[i].bytes);
    }
    return done;
}

static bool prove(errand *job) {
    problem why;
    job->held->proven = job->held->proven || space_prove(job->memory, &why);
    return job->held->proven || refuse(job->answer, GPUCONFORM_UNAVAILABLE, why.text);
}

static bool serve_chunk(errand *job) {
    const request *asked = job->asked;
    if (!prove(job)) {
        return false;
    }
    size_t granules = asked->arrays[0].bytes / GRANULE_BYTES;
    size_t row = granules * sizeof(uint64_t);
    if (!place_image(job) || !reserve(job, &job->held->digests, asked->array_count * row)) {
        return false;
    }
    for (size_t i = 0; i < asked->array_count; i++) {
        if (asked->first_chunk) {
            set_guards(job, job->buffers[i].data, asked->arrays[i].bytes);
        }
        job->memory->fill(job->buffers[i].data, &asked->arrays[i].before, asked->first_word,
                          granules);
    }
    bool done = run_subject(job);
    if (!came_back(job)) {
        return false;
    }
    for (size_t i = 0; i < asked->array_count; i++) {
        job->memory->digest(job->held->digests.start + i * row, job->buffers[i].data,
                            &asked->arrays[i].reference, asked->first_word, granules);
    }
    job->memory->download(job->shared, job->held->digests.start, asked->array_count * row);
    for (size_t i = 0; i < asked->array_count && (asked->last_chunk || !done); i++) {
        check_guards(job, job->buffers[i].data, asked->arrays[i].bytes, job->buffers[i].name);
    }
    return done;
}

static bool serve_errand(errand *job, const gpuconform_subject *declared) {
    const request *asked = job->asked;
    if (asked->kind == REQUEST_PROVE) {
        return prove(job);
    }
    if (asked->kind == REQUEST_FETCH) {
        job->memory->download(job->shared + asked->fetch_to,
                              job->held->image.start + asked->fetch_from, asked->fetch_bytes);
        return true;
    }
    describe_call(job, declared);
    if (!call_subject(job, GPUCONFORM_PLAN)) {
        return false;
    }
    if (asked->kind == REQUEST_CHUNK) {
        return serve_chunk(job);
    }
    return asked->no_guards ? serve_separately(job) : serve_image(job);
}

static void trim(const space *memory, holdings *held) {
    release(memory, &held->image, KEPT_BYTES);
    release(memory, &held->workspace, KEPT_BYTES);
}

void serve_request(server *state, const request *asked, reply *answer) {
    *answer = (reply){.serial = asked->serial, .outcome = GPUCONFORM_DONE};
    if (asked->kind == REQUEST_TRIM) {
        trim(&host_space, &state->on_host);
        trim(&gpu_space, &state->on_gpu);
        return;
    }
    if (asked->subject >= state->served.count ||
        asked->name_tag != name_tag_of(state->served.items[asked->subject].declared->name)) {
        refuse(answer, GPUCONFORM_ERROR, "the libraries gave a new worker different subjects");
        return;
    }
    const served_subject *chosen = &state->served.items[asked->subject];
    bool on_gpu = chosen->declared->memory == GPUCONFORM_DEVICE && !chosen->emulated;
    errand job = {.asked = asked,
                  .answer = answer,
                  .memory = on_gpu ? &gpu_space : &host_space,
                  .held = on_gpu ? &state->on_gpu : &state->on_host};
    problem why;
    if (!arena_follow(&state->arenas[asked->arena], asked->arena_bytes, &why) ||
        !job.memory->open(&why)) {
        refuse(answer, GPUCONFORM_UNAVAILABLE, why.text);
        return;
    }
    job.shared = state->arenas[asked->arena].bytes;
    if (serve_errand(&job, chosen->declared)) {
        settle(&job);
    }
    for (size_t i = 0; i <= MAX_PLACED; i++) {
        release(job.memory, &job.separate[i], 0);
    }
    answer->holds_much =
        job.held->image.bytes >= KEPT_BYTES || job.held->workspace.bytes >= KEPT_BYTES;
}
