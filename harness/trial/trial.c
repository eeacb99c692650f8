/* Calls a subject through its worker, and judges what comes back. */
#include "harness/trial/trial.h"

#include "harness/trial/image.h"
#include "harness/trial/turns.h"

/* A subject that fails this often has failed the run already, and each time costs a new worker. */
enum { MAX_CRASHES = 20, MAX_TIMEOUTS = 3 };
enum { BYTES_PER_SECOND = 50000000 }; /* by which a large call gets more time */

bool trial_ask(const trial *attempt, worker *child, worker_request *request, reply *answer,
               outcome *result) {
    run_thread *thread = attempt->thread;
    request->arena = thread->index;
    request->arena_bytes = thread_arena(thread)->size;
    double seconds =
        (double)thread->settings->timeout + (double)request->image_bytes / BYTES_PER_SECOND;
    result->value = worker_ask(child, request, answer, seconds, &result->reason);
    if (result->value == STATUS_PASS) {
        result->value = status_of_reply(attempt->test, answer, &result->reason);
        thread->wants_trim = thread->wants_trim || answer->holds_much;
        if (answer->spoilt) {
            worker_end(child, 0);
        }
    }
    if (result->value == STATUS_CRASH) {
        worker_end(child, 0); /* a GPU fault ruins its process */
        attempt->subject->crashes += !attempt->probing;
    }
    attempt->subject->timeouts += result->value == STATUS_TIMEOUT && !attempt->probing;
    if (result->value == STATUS_PASS && request->kind != REQUEST_FETCH) {
        memcpy(result->path, answer->path, sizeof result->path);
    }
    return result->value == STATUS_PASS;
}

bool trial_may_start(const trial *attempt, outcome *result) {
    const loaded_subject *subject = attempt->subject;
    *result = (outcome){.value = STATUS_SKIP};
    if (subject_fit(&subject->declared, attempt->test, &result->reason) != FIT_RUNS) {
        return false;
    }
    result->value = STATUS_NOT_RUN;
    if (subject_needs_gpu(subject) && !attempt->thread->builds->gpu.present) {
        result->wants_gpu = attempt->thread->settings->device == 0;
        return problem_set(&result->reason, "no GPU");
    }
    if (!attempt->probing &&
        (subject->crashes >= MAX_CRASHES || subject->timeouts >= MAX_TIMEOUTS)) {
        return problem_set(&result->reason, "given up after repeated %s",
                           subject->crashes >= MAX_CRASHES ? "crashes" : "timeouts");
    }
    return true;
}

evidence trial_evidence(const trial *attempt, const array_set *inputs, const array_set *outputs,
                        void **memo) {
    const loaded_subject *subject = attempt->subject;
    const char *arch = subject_needs_gpu(subject) ? attempt->thread->builds->gpu.arch : "";
    return (evidence){attempt->test, &subject->declared.terms, arch, inputs, outputs, memo};
}

/* The entry that explains a wrong answer, or NULL. An entry excuses only its own fault: the finding
 * gets the rules that the answer follows once that fault is allowed for, and must still agree with
 * the subject's other results. If the entry changes which rules are open, it is left out of that.
 */
static const char *explain(const trial *attempt, const evidence *seen, finding *found) {
    for (size_t i = 0; i < attempt->signature_count; i++) {
        finding granted;
        if (signature_explains(attempt->signatures[i], seen, &granted)) {
            if (granted.open_rules != found->open_rules) {
                found->open_rules = 0;
            } else if (found->open_rules != 0) {
                found->fits = granted.fits;
            }
            return attempt->signatures[i]->entry;
        }
        signature_note_absent_array(attempt->signatures[i], seen, found);
    }
    return NULL;
}

/* Checks the guard zones and inputs of every call, since even one that declines may have written to
 * them, and then judges the outputs of one that did its work. Returns what `explain` does. */
static const char *judge_call(const trial *attempt, const evidence *seen,
                              const worker_request *request, const reply *answer, finding *found) {
    const run_thread *thread = attempt->thread;
    image_inspect(thread_arena(thread)->bytes, request, seen->inputs, seen->outputs, found);
    if (answer->overrun[0] != '\0') {
        finding_overrun(found, answer->overrun);
    }
    const bool judged = finding_clean(found) && answer->outcome == GPUCONFORM_DONE;
    if (judged) {
        attempt->test->operation->judge(seen, found);
    }
    for (size_t i = 0; i < seen->outputs->count && !finding_clean(found); i++) {
        const array *output = &seen->outputs->items[i];
        finding_add_output(found, output->data, array_bytes(output));
    }
    return judged && found->wrong > 0 ? explain(attempt, seen, found) : NULL;
}

/* One call, from its request to what the judge made of it. */
typedef struct call_record {
    worker_request request;
    reply answer;
    finding found;
    const char *known;
} call_record;

/* A stray write may jump a narrow guard zone. Wide ones are costly to copy, so a user's subject
 * gets the widest on a sample of its cases, and on all that are named by id, as a replay's is. */
static uint64_t output_guard(const trial *attempt) {
    enum { WIDE = 32 << 10, WIDEST = 4 << 20, ONE_IN = 128 };
    if (!attempt->subject->users_own) {
        return GUARD_BYTES;
    }
    const bool named = attempt->thread->settings->shapes.count > 0 && !attempt->probing;
    return named || attempt->widest_guards || random_derive(0, attempt->test->id) % ONE_IN == 0
               ? WIDEST
               : WIDE;
}

/* Only while the subject's one worker is held. */
static void note_order(loaded_subject *subject, const test_case *test, outcome *result) {
    if (subject->build->shared && !same_string(subject->latest_case, test->id)) {
        memcpy(result->earlier_case, subject->latest_case, CASE_ID_SIZE);
        if (result->value != STATUS_SKIP) {
            memcpy(subject->latest_case, test->id, CASE_ID_SIZE);
        }
    }
}

/* Writes the call's image in the thread's arena, and leaves its outputs in the thread. */
static bool prepare_call(const trial *attempt, const turn *call, worker_request *request,
                         outcome *result) {
    run_thread *thread = attempt->thread;
    const declared_subject *declared = &attempt->subject->declared;
    arena *shared = thread_arena(thread);
    thread->outputs.count = 0;
    call->test.operation->plan_outputs(&call->test, &declared->terms, call->inputs,
                                       &thread->outputs);
    image_lay_out_guarded(request, &call->test, declared, call->inputs, &thread->outputs,
                          output_guard(attempt));
    request->kind = REQUEST_CALL;
    request->turn = call->kind;
    request->no_guards = thread->settings->no_guards;
    /* A user's subject may have streams of its own. */
    request->default_stream_only =
        !attempt->subject->users_own && declared->launch == LAUNCH_DEFAULT;
    if (!arena_reserve(shared, request->image_bytes, &result->reason)) {
        result->value = status_without_memory(attempt->test);
        return false;
    }
    thread->wants_trim = thread->wants_trim || request->image_bytes > KEPT_ARENA_BYTES;
    image_write(shared->bytes, request, call->inputs, &thread->outputs);
    return true;
}

static void judge_turn(const trial *attempt, const turn *call, call_record *record) {
    evidence seen = trial_evidence(attempt, call->inputs, &attempt->thread->outputs, call->memo);
    seen.test = &call->test;
    record->known = judge_call(attempt, &seen, &record->request, &record->answer, &record->found);
}

/* Which call of a run to report. A wrong answer on the case's own inputs can be saved and shrunk,
 * so it goes before one on other inputs; and either goes before a known one. */
typedef enum gravity { IGNORED, CLEAN, EXCUSED, WRONG_ON_OTHER, WRONG_ON_OWN } gravity;

static gravity gravity_of(const turn *call, const call_record *record) {
    if (record->found.wrong > 0 && record->known == NULL) {
        return call->is_own ? WRONG_ON_OWN : WRONG_ON_OTHER;
    }
    if (!call->is_own) {
        return IGNORED;
    }
    return finding_clean(&record->found) ? CLEAN : EXCUSED;
}

/* What the calls of one run show together. */
typedef struct run_summary {
    finding gravest;
    gravity highest;
    /* The calls on the case's own inputs must agree with each other, as repeats must. */
    outcome own;
} run_summary;

static void summarise_turn(run_summary *summary, const turn_list *turns, size_t position,
                           const call_record *record) {
    const turn *call = &turns->items[position];
    if (call->is_own) {
        outcome_add_call(&summary->own, &record->found, record->known);
    }
    if (gravity_of(call, record) > summary->highest) {
        summary->highest = gravity_of(call, record);
        summary->gravest = record->found;
        turn_describe(turns, position, &summary->gravest);
    }
}

static void add_run(outcome *result, run_summary *summary) {
    if (summary->highest > EXCUSED) {
        outcome_add_call(result, &summary->gravest, NULL);
        return;
    }
    summary->gravest.fits = summary->own.found.fits;
    outcome_add_call(result, &summary->gravest, summary->own.known);
}

/* Makes one run's calls, with no other subject's between them. False unless the subject did its
 * work on the case's own inputs each time. */
static bool run_turns(const trial *attempt, const turn_list *turns, outcome *result) {
    worker *child = NULL;
    run_summary summary = {.highest = IGNORED};
    bool answered = true;
    bool captured = false;
    for (size_t i = 0; i < turns->count && answered; i++) {
        turn call = turns->items[i];
        if (call.kind == GPUCONFORM_TURN_REPLAY && !captured) {
            call.kind = GPUCONFORM_TURN_CAPTURE; /* it declined the other inputs */
        }
        call_record record = {.known = NULL};
        answered = prepare_call(attempt, &call, &record.request, result);
        if (answered) {
            child = child != NULL ? child : thread_take_worker(attempt->thread, attempt->subject);
            answered = trial_ask(attempt, child, &record.request, &record.answer, result);
            note_order(attempt->subject, attempt->test, result);
        }
        const bool declined = record.answer.outcome == GPUCONFORM_DECLINED;
        const bool judged = (answered || declined) && (call.is_own || !turns->warmed_up);
        captured = answered && call.kind == GPUCONFORM_TURN_CAPTURE;
        answered = answered || (declined && !call.is_own);
        if (child != NULL && (!answered || i + 1 == turns->count)) {
            thread_give_worker(attempt->subject);
        }
        if (judged) {
            judge_turn(attempt, &call, &record);
            summarise_turn(&summary, turns, i, &record);
        }
    }
    if (answered || !finding_clean(&summary.gravest)) {
        add_run(result, &summary);
    }
    return answered;
}

void trial_run(const trial *attempt, const array_set *inputs, void **memo, outcome *result) {
    const run_settings *settings = attempt->thread->settings;
    const turn own = {GPUCONFORM_TURN_FIRST, *attempt->test, inputs, memo, .is_own = true};
    turn_list turns;
    bool answered = turns_plan(&turns, &own, &attempt->subject->declared, settings->seed,
                               !settings->no_guards, &result->reason);
    if (answered && attempt->subject->users_own) {
        answered =
            turns_warm_up(&turns, &attempt->subject->declared, settings->seed, &result->reason);
    }
    if (!answered) {
        result->value = status_without_memory(attempt->test);
    }
    while (answered && result->runs < attempt->repeats) {
        answered = run_turns(attempt, &turns, result);
    }
    outcome_settle_calls(result, answered);
    turns_free(&turns);
}
