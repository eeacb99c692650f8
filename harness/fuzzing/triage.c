/* Brings wrong programs to their causes, by the cheapest way that is sound.
 *
 * 1. Recorded bits settle a program at once. So does a rewrite that predicts all of it.
 * 2. If it has the traits of an unexplained cause, and is right with those isolated, it is one more
 *    of that cause. So common faults cost no reducing.
 * 3. The rest are reduced. The reduced program gives the cause, and the original is judged again
 *    with its steps isolated: what is still wrong goes round again, so one fault hides no other.
 *
 * Where reducing meets its bound, the shortest form reached takes the reduced program's place. It
 * may hold several causes, so no cure explains it, and another compiler shares its fault only by
 * giving the same bits. */
#include "harness/fuzzing/triage.h"

#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/fuzzing/shorten.h"
#include "harness/programs/edit.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SUSPECTS = 2 };

/* One failure in one round. */
typedef struct inquiry {
    failure *failed; /* NULL once it is settled */
    bool was_packed;
    explanation known;
    cause *suspects[MAX_SUSPECTS];
    specimen isolated[MAX_SUSPECTS];
    size_t isolated_count;
    shortening reducing;
    cross_check elsewhere;
} inquiry;

typedef struct triage_round {
    hunt *state;
    size_t target_number;
    hunted_target *own;
    inquiry *inquiries;
    size_t count;
    specimen **batch; /* gathered for the next call of the compiler */
    size_t batch_count;
    failure *again;
} triage_round;

/* The first inquiry after `last`, which may be NULL, that is not yet settled. */
static inquiry *next_open(const triage_round *round, inquiry *last) {
    for (size_t i = last != NULL ? (size_t)(last - round->inquiries) + 1 : 0; i < round->count;
         i++) {
        if (round->inquiries[i].failed != NULL) {
            return &round->inquiries[i];
        }
    }
    return NULL;
}

static void judge_batch(triage_round *round) {
    specimens_judge(&round->state->pool, round->own->target, round->batch, round->batch_count,
                    NULL);
    round->batch_count = 0;
}

static bool is_stopped(const triage_round *round) {
    return round->state->pool.counting_only || pool_stopped(&round->state->pool) != NULL;
}

static void add_isolated(triage_round *round, inquiry *one, ptx_program program) {
    specimen *made = &one->isolated[one->isolated_count++];
    if (specimen_make(made, program)) {
        round->batch[round->batch_count++] = made;
    }
}

static void drop_isolated(inquiry *one) {
    while (one->isolated_count > 0) {
        specimen_free(&one->isolated[--one->isolated_count]);
    }
}

/* Each round adds at most one. */
static void add_to_verdict(hunt_verdict *verdict, const cause *found) {
    for (size_t i = 0; i < verdict->cause_count; i++) {
        if (verdict->causes[i] == found) {
            return;
        }
    }
    if (found->unexamined) {
        verdict->cause = NULL;
    } else if (verdict->cause_count == 0 ||
               (verdict->cause != NULL && verdict->cause->entry != NULL && found->entry == NULL)) {
        verdict->cause = found;
    }
    verdict->causes[verdict->cause_count++] = found;
}

static cause *count_sighting(triage_round *round, const failure *failed, sighting seen) {
    seen.only_when_packed = failed->only_when_packed;
    cause *found = NULL;
    do {
        found = cause_table_add(&round->own->causes, &seen);
        if (failed->verdict != NULL) {
            add_to_verdict(failed->verdict, found);
        }
        failed = failed->followers;
    } while (failed != NULL);
    return found;
}

/* `last` is the cause that accounts for all that was left of the failure. */
static void settle(triage_round *round, inquiry *one, cause *last) {
    const bool keep = last->entry == NULL || one->failed->keep_bits;
    for (const failure *each = one->failed; keep && each != NULL; each = each->followers) {
        cause_table_keep_bits(&round->own->causes, last, each->bits);
    }
    round->state->settled += failure_free(one->failed);
    one->failed = NULL;
}

static void give_up(triage_round *round, inquiry *one) {
    const sighting seen = {.shown = &one->failed->wrong, .unexamined = true};
    settle(round, one, count_sighting(round, one->failed, seen));
}

static void settle_unreduced(triage_round *round, inquiry *one) {
    sighting seen = {.shown = &one->failed->wrong, .elsewhere = one->failed->elsewhere};
    seen.elsewhere.done = true;
    seen.elsewhere.unoptimised = FATE_NOT_RUN;
    seen.elsewhere.wrong_in = seen.elsewhere.same_in;
    settle(round, one, count_sighting(round, one->failed, seen));
}

static void put_back(triage_round *round, inquiry *one) {
    one->failed->next = round->again;
    round->again = one->failed;
    one->failed = NULL;
}

/* What is wrong with the first isolated program becomes the failure. */
static void go_round_again(triage_round *round, inquiry *one) {
    failure *failed = one->failed;
    specimen_free(&failed->wrong);
    failed->wrong = one->isolated[0];
    one->isolated[0] = (specimen){0};
    failed->rounds++;
    put_back(round, one);
}

static void guess(triage_round *round, inquiry *one) {
    failure *failed = one->failed;
    const ptx_program *program = &failed->wrong.program;
    tag_steps(&failed->wrong.program);
    one->known = round->own->target->has_compiler
                     ? explain_unreduced(&round->own->entries, &failed->wrong)
                     : explain_specimen(&round->own->entries, &failed->wrong, WAY_REWRITE, false);
    if (one->known.entry != NULL) {
        /* The next run will know it just as quickly. */
        failed->keep_bits = failed->keep_bits && (failed->rounds > 0 || failed->only_when_packed);
        const sighting seen = {
            .shown = &failed->wrong, .entry = one->known.entry, .way = one->known.way};
        settle(round, one, count_sighting(round, failed, seen));
    } else if (!round->own->target->has_compiler) {
        settle_unreduced(round, one);
    } else if (failed->verdict == NULL && !failed->only_when_packed) {
        trait_set traits = traits_of(program);
        const size_t count =
            cause_table_suspects(&round->own->causes, &traits, failed->wrong.result.fate,
                                 failed->elsewhere.right_in, one->suspects, MAX_SUSPECTS);
        for (size_t i = 0; i < count; i++) {
            add_isolated(round, one, isolate_traits(program, &one->suspects[i]->traits));
        }
        traits_free(&traits);
    }
}

static void accept_guess(triage_round *round, inquiry *one) {
    for (size_t i = 0; i < one->isolated_count && one->failed != NULL; i++) {
        if (result_is_right(&one->isolated[i].result)) {
            const sighting alike = {.attributed = one->suspects[i]};
            settle(round, one, count_sighting(round, one->failed, alike));
        }
    }
    drop_isolated(one);
}

/* A whole kernel goes back to the queue, so that it holds up no short programs. */
static void stand_alone(triage_round *round) {
    failure **failures = allocate(round->count, sizeof(failure *));
    size_t count = 0;
    for (inquiry *one = next_open(round, NULL); one != NULL; one = next_open(round, one)) {
        if (!one->failed->alone) {
            failures[count++] = one->failed;
            one->was_packed = true;
        }
    }
    make_stand_alone(&round->state->pool, round->own->target, failures, count);
    count = 0;
    for (inquiry *one = next_open(round, NULL); one != NULL; one = next_open(round, one)) {
        if (one->was_packed) {
            one->failed = failures[count++];
        }
        if (one->was_packed && one->failed != NULL && one->failed->only_when_packed) {
            put_back(round, one);
        }
    }
    free(failures);
}

static size_t work_allowed(const failure *failed) {
    const size_t least = REDUCING_WORK / MAX_ISOLATIONS;
    return failed->work + least < REDUCING_WORK ? REDUCING_WORK - failed->work : least;
}

static void shorten_open(triage_round *round) {
    shortening **items = allocate(round->count, sizeof(shortening *));
    size_t count = 0;
    double spent = 0;
    for (inquiry *one = next_open(round, NULL); one != NULL; one = next_open(round, one)) {
        tag_steps(&one->failed->wrong.program);
        one->reducing =
            (shortening){specimen_copy(&one->failed->wrong), .work = work_allowed(one->failed)};
        items[count++] = &one->reducing;
        spent = one->failed->seconds > spent ? one->failed->seconds : spent;
    }
    const program_target *target = round->own->target;
    const double whole = round->state->reducing_seconds * target_slowness(target);
    const double start = monotonic_seconds();
    shorten_all(&round->state->pool, target, items, count,
                start + fmax(whole - spent, whole / MAX_ISOLATIONS));
    for (inquiry *one = next_open(round, NULL); one != NULL; one = next_open(round, one)) {
        one->failed->work += work_allowed(one->failed) - one->reducing.work;
        one->failed->seconds += monotonic_seconds() - start;
    }
    free(items);
}

static void cross_check_open(triage_round *round) {
    for (inquiry *one = next_open(round, NULL); one != NULL; one = next_open(round, one)) {
        round->batch[round->batch_count++] = &one->reducing.shortest;
    }
    cross_check *checks = allocate(round->batch_count, sizeof *checks);
    cross_check_all(round->state, round->target_number, UINT64_MAX, round->batch,
                    round->batch_count, checks);
    round->batch_count = 0;
    size_t position = 0;
    for (inquiry *one = next_open(round, NULL); one != NULL; one = next_open(round, one)) {
        one->elsewhere = checks[position++];
        /* Other wrong bits elsewhere may mean that a second fault is still in it. */
        if (!one->reducing.finished && (one->elsewhere.wrong_in & ~one->elsewhere.same_in) != 0) {
            one->reducing.reduced = false;
        }
    }
    free(checks);
}

static void settle_if_irreducible(triage_round *round, inquiry *one) {
    if (is_stopped(round)) {
        give_up(round, one);
    } else if (!one->failed->alone) {
        one->failed->only_when_packed = true;
        settle_unreduced(round, one);
    }
}

static void isolate_cause(triage_round *round, inquiry *one) {
    const specimen *shortest = &one->reducing.shortest;
    one->known = explain_specimen(&round->own->entries, shortest,
                                  one->reducing.reduced ? WAY_CURE : WAY_REWRITE,
                                  fate_is_bad(one->elsewhere.unoptimised));
    /* A cure must work on its own trigger. The other ways have accounted for the whole reduced
     * program. */
    const known_entry *entry = one->known.entry;
    const bool cure = entry != NULL && one->known.way == WAY_CURE;
    /* An instruction that is wrong at -O0 may be wrong however opaque it is, so it is replaced. */
    ptx_program original = entry != NULL && entry->every_level
                               ? as_entry_computes(entry, &one->failed->wrong)
                               : program_copy(&one->failed->wrong.program);
    add_isolated(round, one,
                 isolate_origins(&original, &shortest->program, cure ? one->known.steps : NULL,
                                 one->known.step_count));
    program_free(&original);
}

/* Of a program that was cut short, the targets that share all that is wrong with it. */
static uint64_t shared_with(const inquiry *one, bool rest_is_seen_to) {
    const uint64_t same =
        one->failed->elsewhere.same_in | (rest_is_seen_to ? one->elsewhere.same_in : 0);
    return same & ~one->elsewhere.right_in;
}

static void conclude(triage_round *round, inquiry *one) {
    failure *failed = one->failed;
    const specimen *rest = &one->isolated[0];
    if (is_stopped(round) ||
        (rest->answer.outcome == PTX_DEFINED && rest->result.fate == FATE_NOT_RUN)) {
        give_up(round, one);
        return;
    }
    const bool still_wrong = fate_is_bad(rest->result.fate);
    const bool changed =
        still_wrong && !results_alike(&rest->answer, &rest->result, &failed->wrong.result);
    const bool known = one->known.entry != NULL;
    const unsigned most_rounds = one->reducing.reduced || known ? MAX_ISOLATIONS : 1;
    /* A known fault may stand twice, so that isolating one site changes nothing. */
    const bool again = still_wrong && failed->rounds < most_rounds && (changed || known);
    /* Where the entry's rewrite took the fault's place, the bits are meant to stay as they were. */
    const bool replaced = known && one->known.entry->every_level && one->known.way == WAY_REWRITE;
    if (again && !changed && !replaced) {
        go_round_again(round, one);
        return;
    }
    const bool rest_is_seen_to = result_is_right(&rest->result) || again;
    sighting seen = {.shown = &one->reducing.shortest,
                     .entry = rest_is_seen_to ? one->known.entry : NULL,
                     .way = one->known.way,
                     .elsewhere = one->elsewhere,
                     .reduced = one->reducing.reduced,
                     .cut_short = !one->reducing.reduced};
    if (seen.cut_short && seen.entry == NULL) {
        seen.elsewhere.wrong_in = shared_with(one, rest_is_seen_to);
    }
    /* Its record must not depend on which of its causes comes last. */
    failed->keep_bits = failed->keep_bits || seen.entry == NULL;
    cause *found = count_sighting(round, failed, seen);
    if (again) {
        go_round_again(round, one);
    } else {
        settle(round, one, found);
    }
}

/* Takes one step for each open inquiry, and judges together the programs that they made. */
static void take_step(triage_round *round, void (*step)(triage_round *, inquiry *)) {
    for (inquiry *one = next_open(round, NULL); one != NULL; one = next_open(round, one)) {
        step(round, one);
    }
    judge_batch(round);
}

failure *triage(hunt *state, size_t target, failure *list) {
    triage_round round = {state, target, &state->targets[target], .again = NULL};
    for (failure *failed = list; failed != NULL; failed = failed->next) {
        round.inquiries = grow(round.inquiries, round.count, sizeof *round.inquiries);
        round.inquiries[round.count++].failed = failed;
    }
    round.batch = allocate(round.count * MAX_SUSPECTS, sizeof(specimen *));
    take_step(&round, guess);
    take_step(&round, accept_guess);
    if (!is_stopped(&round)) {
        stand_alone(&round);
    }
    take_step(&round, settle_if_irreducible);
    shorten_open(&round);
    cross_check_open(&round);
    take_step(&round, isolate_cause);
    take_step(&round, conclude);
    for (size_t i = 0; i < round.count; i++) {
        drop_isolated(&round.inquiries[i]);
        specimen_free(&round.inquiries[i].reducing.shortest);
    }
    free(round.batch);
    free(round.inquiries);
    return round.again;
}
