/* A hunt: judges programs with some compilers on all cores, and reduces and groups what is wrong.
 *
 * Every wrong program ends up counted under a cause, or else as not examined. */
#ifndef HARNESS_FUZZING_HUNT_H
#define HARNESS_FUZZING_HUNT_H

#include "harness/fuzzing/causes.h"
#include "harness/programs/generate.h"

enum { MAX_TARGETS = 64, MODULE_PROGRAMS = 500 };
/* For a module_runner: enough that one which hangs or restarts holds nobody up. */
enum { HUNT_WORKERS = 3 };

/* How long wrong programs may still be examined once a plan's seconds are up. */
enum { HUNT_GRACE_SECONDS = 40 };

typedef struct hunt hunt;

/* What became of some programs with one target. */
typedef struct hunt_tally {
    size_t judged;   /* right or wrong */
    size_t wrong;    /* or crashed the compiler, and the like */
    size_t compiled; /* and no more, for want of a GPU */
    size_t not_run;
    size_t unrepeated_faults;
    problem why_not; /* of the first that was not run */
} hunt_tally;

void hunt_tally_add(hunt_tally *tally, const program_result *result);

/* Which generated programs to judge: those of modules `first_module`, `first_module + stride`, ...
 * Module m holds the programs from m * per_module on. */
typedef struct hunt_plan {
    const program_generator *generator;
    uint64_t seed;
    size_t per_module; /* 0 for MODULE_PROGRAMS */
    size_t first_module;
    size_t stride;
    size_t end_program; /* none from this number on */
    double seconds;     /* to stop generating after; 0 for no limit */
    bool no_reducing;   /* what needs the reducer is counted as not examined */

    /* For the fixed corpus. */
    const char *pack_prefix;                                          /* as in judge_request */
    bool (*takes)(const void *context, size_t module, size_t target); /* NULL takes all */
    /* NULL counts all in group 0. */
    size_t (*group_of)(size_t module);

    /* May be NULL. Called from the thread that runs the plan, at least once a second. */
    void (*show)(const void *context, hunt *state);
    const void *context;
} hunt_plan;

/* As many as take the compiler about as long as MODULE_PROGRAMS of the corpus. With fewer its start
 * would weigh more, and with more a hang would cost more. */
size_t hunt_per_module(const program_policy *policy);

/* A share of the modules have a kernel for each program, since some faults need that. */
size_t hunt_per_kernel(uint64_t seed, size_t module);

/* The targets, of which there are at most MAX_TARGETS, and `known` must outlive it. `known` may be
 * NULL, and `threads` 0 to fill all cores. */
hunt *hunt_open(const program_target *targets, size_t count, const known_list *known,
                size_t threads);
void hunt_close(hunt *state);

/* Adds to tallies[group * targets + target]. */
void hunt_run(hunt *state, const hunt_plan *plan, hunt_tally *tallies);

/* A wrong program is judged again at most this often, each time with one more cause isolated. */
enum { MAX_ISOLATIONS = 8 };

/* What became of one of the caller's own programs. */
typedef struct hunt_verdict {
    program_result result;
    /* Of a wrong one: an unexplained cause if it has any. NULL if it was not examined. */
    const cause *cause;
    /* Each that it has, once. They include the one that holds what was not examined. */
    const struct cause *causes[MAX_ISOLATIONS + 1];
    size_t cause_count;
} hunt_verdict;

/* Judges defined programs with every target, and fills verdicts[target * count + i], whose results
 * the caller frees. With `as_repros`, each has a module of its own, which a pack may hold. */
void hunt_examine(hunt *state, const ptx_program *programs, size_t count, bool as_repros,
                  hunt_verdict *verdicts);

/* The prefix under which a pack holds such a program. */
void hunt_repro_prefix(const ptx_program *program, char prefix[MODULE_NAME_SIZE]);

/* Once all is judged: tries each cause's program with the other targets, and gets its SASS. */
void hunt_finish(hunt *state);

typedef struct hunt_progress {
    size_t programs; /* each counted once for each target */
    size_t wrong;
    size_t known_causes;
    size_t new_causes;
    double compiler_seconds;
    char activity[64]; /* to end a line with, such as "; reducing 3, tracing 1 hang"; or "" */
} hunt_progress;

hunt_progress hunt_progress_of(hunt *state);

#endif
