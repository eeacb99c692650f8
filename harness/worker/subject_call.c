/* Calls a subject's two phases, with a guarded workspace. */
#include "harness/worker/subject_call.h"

#include "harness/worker/streams.h"

bool reply_refuse(reply *answer, int outcome, const char *message) {
    answer->outcome = outcome;
    format_into(answer->message, sizeof answer->message, "%s", message);
    return false;
}

void block_release(const space *memory, kept_block *block, size_t above) {
    if (block->start != NULL && block->bytes >= above) {
        memory->free_block(block->start);
        *block = (kept_block){0};
    }
}

bool block_reserve(call_state *state, kept_block *block, size_t bytes) {
    if (block->start != NULL && block->bytes >= bytes) {
        return true;
    }
    block_release(state->memory, block, 0);
    *block = (kept_block){state->memory->allocate_block(bytes), bytes};
    if (block->start != NULL) {
        return true;
    }
    problem why;
    problem_set(&why, "no room for %zu MiB in %s memory", (bytes >> 20) + 1,
                state->memory == &gpu_space ? "GPU" : "host");
    return reply_refuse(state->answer, OUTCOME_NO_MEMORY, why.text);
}

void describe_call(call_state *state, const gpuconform_subject *declared) {
    const worker_request *request = state->request;
    for (size_t i = 0; i < request->array_count; i++) {
        const array *form = &request->arrays[i].form;
        state->buffers[i] =
            (gpuconform_buffer){sizeof(gpuconform_buffer),
                                GPUCONFORM_HEADER_VERSION,
                                .name = form->name,
                                .memory = declared->memory,
                                .type = request->arrays[i].type,
                                .rank = form->rank,
                                .offset = form->offset + (int64_t)array_origin(form)};
        memcpy(state->buffers[i].shape, form->shape, sizeof form->shape);
        memcpy(state->buffers[i].strides, form->strides, sizeof form->strides);
        state->buffer_list[i] = &state->buffers[i];
    }
    for (size_t i = 0; i < request->parameter_count; i++) {
        state->parameter_names[i] = request->parameter_names[i];
    }
    state->call = (gpuconform_call){sizeof(gpuconform_call),
                                    GPUCONFORM_HEADER_VERSION,
                                    .subject = declared,
                                    .type = request->type,
                                    .buffer_count = (uint32_t)request->array_count,
                                    .parameter_count = (uint32_t)request->parameter_count,
                                    .buffers = state->buffer_list,
                                    .parameter_names = state->parameter_names,
                                    .parameter_values = request->parameter_values,
                                    .turn = request->turn};
}

bool call_synchronize(call_state *state) {
    problem why;
    if (state->memory->synchronize(&why)) {
        return true;
    }
    state->answer->spoilt = state->memory == &gpu_space && gpu_machine_at_fault();
    return reply_refuse(
        state->answer, state->answer->spoilt ? GPUCONFORM_UNAVAILABLE : GPUCONFORM_ERROR, why.text);
}

static int enter_subject(call_state *state) {
    const worker_request *request = state->request;
    gpuconform_call *call = &state->call;
    if (call->phase == GPUCONFORM_PLAN || request->launch == LAUNCH_DEFAULT ||
        state->memory != &gpu_space) {
        return call->subject->call(call);
    }
    const bool one_block = request->kind == REQUEST_CALL && !request->no_guards;
    const stream_memory memory = {
        .image = one_block ? state->held->image.start : NULL,
        .image_bytes = request->image_bytes,
        .poisoned_bytes = request->workspace == WORKSPACE_POISONED ? call->workspace_bytes : 0};
    return stream_run(call, &memory);
}

bool call_subject(call_state *state, uint32_t phase) {
    const gpuconform_subject *declared = state->call.subject;
    state->call.phase = phase;
    state->call.message[0] = '\0';
    state->answer->in_run = phase == GPUCONFORM_RUN;
    int outcome = enter_subject(state);
    state->call.subject = declared;
    state->call.message[sizeof state->call.message - 1] = '\0';
    memcpy(state->answer->path, state->call.path, sizeof state->call.path);
    if (outcome < GPUCONFORM_DONE || outcome > GPUCONFORM_UNAVAILABLE) {
        return reply_refuse(state->answer, GPUCONFORM_ERROR,
                            "the call returned an undefined outcome");
    }
    if (outcome == GPUCONFORM_ERROR && state->memory == &gpu_space && gpu_machine_at_fault()) {
        state->answer->spoilt = true;
        return reply_refuse(state->answer, GPUCONFORM_UNAVAILABLE, state->call.message);
    }
    if (outcome != GPUCONFORM_DONE) {
        reply_refuse(state->answer, outcome, state->call.message);
    }
    /* Wait for the GPU after a decline too, so that a fault is charged to this subject and not to
     * the next. */
    bool planned = phase == GPUCONFORM_PLAN && outcome == GPUCONFORM_DONE;
    if (!planned && outcome != GPUCONFORM_ERROR && !call_synchronize(state)) {
        return false;
    }
    return outcome == GPUCONFORM_DONE;
}

void set_guards(const call_state *state, char *start, size_t bytes) {
    state->memory->set(start - GUARD_BYTES, GUARD_BYTE, GUARD_BYTES);
    state->memory->set(start + bytes, GUARD_BYTE, GUARD_BYTES);
}

void check_guards(call_state *state, const char *start, size_t bytes, const char *name) {
    char zones[2 * GUARD_BYTES] = {0};
    state->memory->download(zones, start - GUARD_BYTES, GUARD_BYTES);
    state->memory->download(zones + GUARD_BYTES, start + bytes, GUARD_BYTES);
    if (!guard_intact(zones, sizeof zones)) {
        format_into(state->answer->overrun, sizeof state->answer->overrun, "%s", name);
    }
}

static bool provide_workspace(call_state *state, size_t bytes) {
    const uint64_t absurd = UINT64_C(1) << 48;
    if (bytes >= absurd) {
        return reply_refuse(state->answer, GPUCONFORM_ERROR,
                            "it asks for more workspace than can exist");
    }
    size_t guard = state->request->no_guards ? 0 : GUARD_BYTES;
    kept_block *block = guard == 0 ? &state->separate[MAX_PLACED] : &state->held->workspace;
    if (state->request->workspace == WORKSPACE_KEPT && bytes <= state->held->workspace_in_use) {
        state->call.workspace = block->start + guard;
        return true;
    }
    if (!block_reserve(state, block, bytes + 2 * guard)) {
        return false;
    }
    state->call.workspace = block->start + guard;
    state->held->workspace_in_use = bytes;
    state->memory->set(state->call.workspace,
                       state->request->workspace == WORKSPACE_POISONED ? POISON_BYTE : 0, bytes);
    if (guard > 0) {
        set_guards(state, state->call.workspace, bytes);
    }
    return true;
}

bool buffers_are_valid(const call_state *state) {
    return state->answer->outcome == GPUCONFORM_DONE ||
           state->answer->outcome == GPUCONFORM_DECLINED;
}

/* A wait hands the GPU to the other workers, and getting it back costs more than most calls do. */
static bool await_inputs(call_state *state) {
    return state->request->default_stream_only || call_synchronize(state);
}

bool run_subject(call_state *state) {
    size_t bytes = state->call.workspace_bytes;
    if (state->request->turn == GPUCONFORM_TURN_FIRST) {
        state->held->workspace_in_use = 0;
    }
    if ((bytes > 0 && !provide_workspace(state, bytes)) || !await_inputs(state)) {
        return false;
    }
    const char *workspace = state->call.workspace;
    bool done = call_subject(state, GPUCONFORM_RUN);
    if (buffers_are_valid(state) && bytes > 0 && !state->request->no_guards) {
        check_guards(state, workspace, state->held->workspace_in_use, "workspace");
    }
    return done;
}
