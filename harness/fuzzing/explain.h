/* Which known entry, if any, accounts for a wrong program. What this finds for a reduced
 * program holds only once the original has proved right with its steps opaque; see triage.c. */
#ifndef HARNESS_FUZZING_EXPLAIN_H
#define HARNESS_FUZZING_EXPLAIN_H

#include "harness/fuzzing/specimen.h"
#include "harness/known/entry.h"

/* The entries that apply to one target. */
typedef struct entry_list {
    const known_entry **items;
    size_t count;
    size_t unfixed_count; /* those come first; the rest are recorded as right in this build */
    const char *version;  /* of its compiler */
} entry_list;

/* `known` may be NULL. The caller frees `items`. */
entry_list entries_for(const known_list *known, const program_target *target);

typedef struct explanation {
    const known_entry *entry; /* NULL when there is none */
    signature_way way;
    size_t steps[REWRITE_MAX_SITES * REWRITE_MAX_STEPS]; /* where its patterns stand */
    size_t step_count;
} explanation;

/* Tries each way up to `last_way`, and a fixed entry only if no other will do. A program that is
 * wrong at -O0 too is only for entries that say so. */
explanation explain_specimen(const entry_list *entries, const specimen *wrong,
                             signature_way last_way, bool wrong_unoptimised);

/* The same for a program that is yet to be reduced. A fixed entry's rewrite can predict a longer
 * program by chance, and would then seem to be back, so those are left out. */
explanation explain_unreduced(const entry_list *entries, const specimen *wrong);

/* The program with each of the entry's rewrites applied wherever it stands. */
ptx_program as_entry_computes(const known_entry *entry, const specimen *wrong);

#endif
