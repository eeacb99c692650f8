/* An entry's "program" and "signatures": how it knows generated programs that go wrong. */
#ifndef HARNESS_KNOWN_PROGRAM_SIGNATURE_H
#define HARNESS_KNOWN_PROGRAM_SIGNATURE_H

#include "harness/base/json.h"
#include "harness/core/fate.h"
#include "harness/programs/rewrite.h"

/* In the order in which they are tried. */
typedef enum signature_way {
    WAY_RECORDED, /* this program gave these wrong bits before */
    WAY_REWRITE,  /* a pattern predicts every wrong bit */
    WAY_CURE,     /* it holds a trigger, and is right once that is opaque */
    WAY_COUNT
} signature_way;

extern const char *const way_names[WAY_COUNT + 1];

typedef struct program_pattern {
    signature_way way;
    program_rewrite *rewrite;
    program_fate effect;
    /* The rest is of a cure. */
    uint32_t needed_steps; /* bit i for a step of ptx_step_kind i, anywhere in the program */
    bool guarded;          /* the pattern's last instruction has a guard */
    const char *first_version;
    const char *last_version;
} program_pattern;

/* All zeros is none. */
typedef struct program_signatures {
    const char *program; /* the text of the entry's repro, or NULL */
    program_pattern *patterns;
    size_t pattern_count;
    uint64_t *recorded; /* sorted */
    size_t recorded_count;
    bool has_varying;
} program_signatures;

/* As program_parse, but it also refuses a program that has no one answer. */
bool program_parse_defined(ptx_program *program, const char *text, problem *why);

/* Adds what one file's entry has. */
bool program_signatures_read(program_signatures *made, const cJSON *entry, problem *why);
void program_signatures_free(program_signatures *read);

bool program_signatures_recorded(const program_signatures *read, uint64_t bits);

/* Whether this very program is listed as giving other wrong bits in each run. */
bool program_signatures_varying(const program_signatures *read, const ptx_program *program);

#endif
