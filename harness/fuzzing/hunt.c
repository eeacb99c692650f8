/* A hunt's threads. Each takes waiting failures when there are enough to share a compiler's start,
 * and otherwise the next module, so the failures in memory stay few. */
#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/fuzzing/corpus.h"
#include "harness/fuzzing/triage.h"
#include "harness/programs/edit.h"
#include "harness/programs/text.h"
#include "harness/worker/supervisor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { TRIAGE_GROUP = 24 };

/* Such a module costs three or four times as much. The corpus's recorded bits rest on its own
 * share. */
enum { FIRST_ALONE = 15, CORPUS_ALONE_EVERY = 16, FRESH_ALONE_EVERY = 128 };
/* Only integer chains are short enough to reach it. */
enum { FRESH_PER_KERNEL = 64 };

/* One call of hunt_run or hunt_examine. */
typedef struct campaign {
    hunt *state;
    const hunt_plan *plan; /* NULL for the caller's own programs */
    hunt_tally *tallies;
    const ptx_program *programs;
    size_t program_count;
    size_t per_piece;
    bool as_repros;
    hunt_verdict *verdicts;

    /* Under the hunt's lock. */
    size_t next_piece;
    size_t piece_count;
    size_t busy;
    double deadline;
    bool over;
} campaign;

/* The programs of one module, and what each target made of them. */
typedef struct piece {
    campaign *work;
    size_t module;
    size_t first;
    judge_request request;
    program_result *results[MAX_TARGETS]; /* NULL for a target that left it out */
} piece;

size_t hunt_per_module(const program_policy *policy) {
    const size_t integer_chains_to_one_other = 4;
    size_t programs = 0;
    size_t cost = 0;
    for (unsigned family = 0; family < PROGRAM_FAMILY_COUNT; family++) {
        const size_t weight = policy->family_weights[family];
        programs += weight;
        cost += family == PROGRAM_INTEGER ? weight : weight * integer_chains_to_one_other;
    }
    return MODULE_PROGRAMS * integer_chains_to_one_other * programs / cost;
}

size_t hunt_per_kernel(uint64_t seed, size_t module) {
    if (seed == CORPUS_SEED) {
        return module % CORPUS_ALONE_EVERY == FIRST_ALONE ? 1 : 0;
    }
    return module % FRESH_ALONE_EVERY == FIRST_ALONE ? 1 : FRESH_PER_KERNEL;
}

void hunt_repro_prefix(const ptx_program *program, char prefix[MODULE_NAME_SIZE]) {
    char *text = program_text(program, PROGRAM_ONE_LINE);
    format_into(prefix, MODULE_NAME_SIZE, "repro-%016" PRIx64, module_source_tag(text));
    free(text);
}

static bool is_corpus(const campaign *work) {
    return work->plan != NULL && work->plan->seed == CORPUS_SEED;
}

static failure *make_failure(const campaign *work, const piece *part, size_t target, size_t index) {
    const hunt *state = work->state;
    failure *failed = failure_new(&part->request, part->results[target], index);
    /* Every run meets these programs again. */
    failed->keep_bits = work->as_repros || is_corpus(work);
    for (size_t other = 0; other < state->target_count; other++) {
        if (part->results[other] != NULL &&
            targets_comparable(state->targets[target].target, state->targets[other].target)) {
            cross_check_note(&failed->elsewhere, other, &failed->wrong.answer,
                             &failed->wrong.result, &part->results[other][index]);
        }
    }
    if (work->verdicts != NULL) {
        failed->verdict = &work->verdicts[target * work->program_count + part->first + index];
    }
    return failed;
}

void hunt_tally_add(hunt_tally *tally, const program_result *result) {
    tally->judged += result->fate <= FATE_RIGHT;
    tally->wrong += fate_is_bad(result->fate);
    tally->unrepeated_faults += result->unrepeated_faults;
    tally->compiled += result->fate == FATE_COMPILED;
    if (result->fate == FATE_NOT_RUN && tally->not_run++ == 0) {
        problem_set(&tally->why_not, "%s", result->message != NULL ? result->message : "not run");
    }
}

static void collect(campaign *work, const piece *part, size_t target) {
    hunt *state = work->state;
    const program_result *results = part->results[target];
    failure *list = NULL;
    for (size_t i = 0; i < part->request.count; i++) {
        state->programs += results[i].fate < FATE_LEFT_OUT;
        if (work->verdicts != NULL) {
            work->verdicts[target * work->program_count + part->first + i].result =
                program_result_copy(&results[i], &part->request.answers[i]);
        }
        if (fate_is_bad(results[i].fate)) {
            state->wrong++;
            failure *failed = make_failure(work, part, target, i);
            failed->next = list;
            list = failed;
        }
    }
    pthread_mutex_lock(&state->lock);
    failure_queue_add(&state->targets[target].waiting, list);
    for (size_t i = 0; work->plan != NULL && i < part->request.count; i++) {
        const size_t group = work->plan->group_of != NULL ? work->plan->group_of(part->module) : 0;
        hunt_tally_add(&work->tallies[group * state->target_count + target], &results[i]);
    }
    pthread_mutex_unlock(&state->lock);
}

static bool takes(const campaign *work, size_t module, size_t target) {
    const hunt_plan *plan = work->plan;
    return plan == NULL || plan->takes == NULL || plan->takes(plan->context, module, target);
}

/* A module that was begun in time goes to every target, however many there are. */
static void keep_time_for_module(judge_pool *pool) {
    const double least = monotonic_seconds() + HUNT_GRACE_SECONDS / 2.0;
    if (pool->deadline > 0 && pool->deadline < least && pool_stopped(pool) == NULL) {
        pool->deadline = least;
    }
}

static void judge_with_target(void *context, size_t target) {
    piece *part = context;
    hunt *state = part->work->state;
    if (takes(part->work, part->module, target)) {
        keep_time_for_module(&state->pool);
        judge_request request = part->request;
        request.pace = part->work->plan != NULL ? &state->targets[target].pace : NULL;
        request.entries = &state->targets[target].entries;
        part->results[target] = allocate(request.count, sizeof(program_result));
        judge_programs(&state->pool, state->targets[target].target, &request,
                       part->results[target]);
    }
}

/* A module that hangs does so with most targets, and would keep the run waiting for each in turn.
 */
static void judge_piece(campaign *work, piece *part) {
    hunt *state = work->state;
    pool_for(&state->pool, state->target_count, judge_with_target, part);
    for (size_t target = 0; target < state->target_count; target++) {
        if (part->results[target] != NULL) {
            collect(work, part, target);
        }
    }
    for (size_t target = 0; target < state->target_count; target++) {
        program_results_free(part->results[target],
                             part->results[target] != NULL ? part->request.count : 0);
        free(part->results[target]);
    }
}

static void do_piece(campaign *work, size_t number) {
    const hunt_plan *plan = work->plan;
    piece part = {work,
                  .module = plan != NULL ? plan->first_module + number * plan->stride : number};
    bool wanted = false;
    for (size_t target = 0; target < work->state->target_count; target++) {
        wanted = wanted || takes(work, part.module, target);
    }
    part.first = part.module * work->per_piece;
    const size_t left = work->program_count - part.first;
    const size_t count = !wanted ? 0 : left < work->per_piece ? left : work->per_piece;
    ptx_program *programs = allocate(count, sizeof *programs);
    program_answer *answers = allocate(count, sizeof *answers);
    for (size_t i = 0; i < count; i++) {
        if (plan != NULL) {
            (void)program_generate(plan->generator, plan->seed, part.first + i, &programs[i],
                                   &answers[i]);
        } else {
            programs[i] = program_copy(&work->programs[part.first + i]);
            (void)program_answer_of(&programs[i], &answers[i]);
        }
    }
    char prefix[MODULE_NAME_SIZE];
    part.request = (judge_request){programs, answers, .count = count};
    if (plan != NULL) {
        part.request.per_kernel = hunt_per_kernel(plan->seed, part.module);
        part.request.pack_prefix = plan->pack_prefix;
        part.request.first_number = part.first;
    } else if (work->as_repros) {
        hunt_repro_prefix(&programs[0], prefix);
        part.request.per_kernel = 1;
        part.request.pack_prefix = prefix;
    }
    judge_piece(work, &part);
    for (size_t i = 0; i < count; i++) {
        program_free(&programs[i]);
        program_answer_free(&answers[i]);
    }
    free(answers);
    free(programs);
}

/* These two hold the lock. */

static bool pieces_remain(const campaign *work) {
    return work->next_piece < work->piece_count && !interrupted() &&
           (work->deadline == 0 || monotonic_seconds() < work->deadline);
}

/* At the end the groups shrink, so that all threads share what is left. */
static failure *take_failures(campaign *work, size_t *target) {
    hunt *state = work->state;
    for (*target = 0; *target < state->target_count; ++*target) {
        failure *taken = failure_queue_take_costly(&state->targets[*target].waiting);
        if (taken != NULL) {
            return taken;
        }
    }
    *target = 0;
    for (size_t i = 1; i < state->target_count; i++) {
        if (state->targets[i].waiting.cheap_count > state->targets[*target].waiting.cheap_count) {
            *target = i;
        }
    }
    failure_queue *waiting = &state->targets[*target].waiting;
    size_t count = waiting->cheap_count >= TRIAGE_GROUP ? TRIAGE_GROUP : 0;
    if (count == 0 && !pieces_remain(work)) {
        count = (waiting->cheap_count + 3) / 4;
    }
    return failure_queue_take_cheap(waiting, count);
}

static void *work_on(void *argument) {
    campaign *work = argument;
    hunt *state = work->state;
    pthread_mutex_lock(&state->lock);
    while (!work->over) {
        size_t target = 0;
        failure *list = take_failures(work, &target);
        if (list == NULL && !pieces_remain(work)) {
            if (work->busy == 0) {
                work->over = true;
                pthread_cond_broadcast(&state->changed);
            } else {
                state->pool.spare_threads++;
                pthread_cond_wait(&state->changed, &state->lock);
                state->pool.spare_threads--;
            }
            continue;
        }
        const size_t number = list == NULL ? work->next_piece++ : 0;
        work->busy++;
        pthread_mutex_unlock(&state->lock);
        if (list != NULL) {
            list = triage(state, target, list);
        } else {
            do_piece(work, number);
        }
        pthread_mutex_lock(&state->lock);
        failure_queue_add(&state->targets[target].waiting, list);
        work->busy--;
        pthread_cond_broadcast(&state->changed);
    }
    pthread_mutex_unlock(&state->lock);
    return NULL;
}

/* It has a thread of its own, since all the others may be waiting for a timeout. */
static void show_progress(campaign *work) {
    const double pause = 0.2;
    hunt *state = work->state;
    double next_shown = 0;
    pthread_mutex_lock(&state->lock);
    while (!work->over) {
        if (monotonic_seconds() > next_shown) {
            pthread_mutex_unlock(&state->lock);
            work->plan->show(work->plan->context, state);
            next_shown = monotonic_seconds() + pause;
            pthread_mutex_lock(&state->lock);
        } else {
            struct timespec until;
            clock_gettime(CLOCK_REALTIME, &until);
            until.tv_sec++;
            (void)pthread_cond_timedwait(&state->changed, &state->lock, &until);
        }
    }
    pthread_mutex_unlock(&state->lock);
}

static void run_campaign(campaign *work) {
    pthread_t *threads = allocate(work->state->thread_count, sizeof *threads);
    size_t started = 0;
    while (started < work->state->thread_count &&
           pthread_create(&threads[started], NULL, work_on, work) == 0) {
        started++;
    }
    if (started == 0) {
        (void)work_on(work);
    } else if (work->plan != NULL && work->plan->show != NULL) {
        show_progress(work);
    }
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
    free(threads);
}

static size_t divide_up(size_t count, size_t size) {
    return count / size + (count % size != 0);
}

void hunt_run(hunt *state, const hunt_plan *plan, hunt_tally *tallies) {
    campaign work = {state, plan, tallies, .program_count = plan->end_program,
                     .per_piece = plan->per_module > 0 ? plan->per_module : MODULE_PROGRAMS};
    const size_t modules = divide_up(plan->end_program, work.per_piece);
    work.piece_count =
        modules > plan->first_module ? divide_up(modules - plan->first_module, plan->stride) : 0;
    if (plan->seconds > 0) {
        work.deadline = monotonic_seconds() + plan->seconds;
        state->pool.deadline = work.deadline + HUNT_GRACE_SECONDS;
    }
    state->pool.counting_only = plan->no_reducing;
    run_campaign(&work);
    state->pool.counting_only = false;
    state->pool.deadline = 0;
}

void hunt_examine(hunt *state, const ptx_program *programs, size_t count, bool as_repros,
                  hunt_verdict *verdicts) {
    for (size_t i = 0; i < count * state->target_count; i++) {
        verdicts[i] = (hunt_verdict){.result.fate = FATE_NOT_RUN};
    }
    const size_t share = divide_up(count + 1, state->thread_count);
    campaign work = {state, .programs = programs, .program_count = count, .as_repros = as_repros,
                     .verdicts = verdicts};
    work.per_piece = as_repros ? 1 : share < MODULE_PROGRAMS ? share : MODULE_PROGRAMS;
    work.piece_count = divide_up(count, work.per_piece);
    run_campaign(&work);
}
