/* What the generator makes, and how often. Weights are relative to the others of their array, and
 * chances are in 100. */
#ifndef HARNESS_PROGRAMS_POLICY_H
#define HARNESS_PROGRAMS_POLICY_H

#include "reference/ptx/program.h"

typedef enum program_family {
    PROGRAM_PAIR,     /* two instructions, taken in turn from all pairs of rows in every wiring */
    PROGRAM_CHAIN,    /* straight-line code of 2 to 6 instructions */
    PROGRAM_LONG,     /* longer straight-line code, with guards */
    PROGRAM_BRANCHES, /* joins, and nested and divergent branches */
    PROGRAM_LOOPS,
    PROGRAM_MEMORY, /* loads, stores, barriers and atomics */
    PROGRAM_WARP,
    PROGRAM_IDIOM,    /* a piece of a sort, a top-k or an atomic kernel, mutated */
    PROGRAM_PRESSURE, /* large, with more live values than registers */
    PROGRAM_INTEGER,  /* 2 to 6 instructions in all, on 32-bit integers: the quickest to compile */
    PROGRAM_FAMILY_COUNT
} program_family;

extern const char *const program_family_names[PROGRAM_FAMILY_COUNT + 1]; /* ends with NULL */

typedef enum type_group {
    GROUP_PREDICATE,
    GROUP_INTEGER_8,
    GROUP_INTEGER_16,
    GROUP_INTEGER_32,
    GROUP_INTEGER_64,
    GROUP_INTEGER_PAIR,
    GROUP_SMALL_FLOAT, /* of 8 and 16 bits, alone and in pairs */
    GROUP_F32,
    GROUP_F64,
    GROUP_COUNT
} type_group;

/* Each program keeps mostly to a few types, since optimisers fold like with like. */
typedef struct type_theme {
    unsigned weight;
    unsigned group_weights[GROUP_COUNT]; /* from 1 to 16 */
} type_theme;

enum { THEME_COUNT = 8, USUAL_OPCODE_WEIGHT = 8 };

typedef struct opcode_weight {
    ptx_class instruction_class;
    const char *opcode;
    unsigned weight; /* never 0: no opcode is switched off */
} opcode_weight;

/* Where an operand comes from, when it is not an earlier value or an immediate. */
typedef enum operand_origin {
    ORIGIN_INPUT,
    ORIGIN_NARROW_INPUT, /* extended by the load */
    ORIGIN_UNIFORM_INPUT,
    ORIGIN_PARAMETER,
    ORIGIN_THREAD_ID,
    ORIGIN_LATE_CONSTANT, /* one that the compiler must work out */
    ORIGIN_TRUTH_VALUE,   /* 0 and 1, or 0 and -1, from a comparison */
    ORIGIN_OTHER_WIDTH,   /* cut from a wider value, or made of narrower ones */
    ORIGIN_MASK,          /* 0 and -1, from a `set` */
    ORIGIN_COUNT
} operand_origin;

typedef struct program_chances {
    unsigned immediate;        /* an operand is one */
    unsigned earlier_value;    /* it is a value that the program has */
    unsigned earlier_operand;  /* it is an operand of one of the last steps, immediates too */
    unsigned earlier_constant; /* an immediate is, or is beside, one that the program has */
    unsigned live_constant;    /* a comparison's immediate is what one thread's operand holds */
    unsigned follow_on;        /* a step takes the last result */
    unsigned same_form;        /* it has the form of an earlier step */
    unsigned few_opcodes;      /* a program keeps to a few opcodes */
    unsigned round_trip;       /* a value is narrowed and widened again between two steps */
    unsigned all_uniform;      /* a program's operands are the same in all threads */
    unsigned extra_output;     /* a value that other steps use is an output too */
    unsigned guard;            /* in programs that have guards, a step has one */
    unsigned mutation;         /* a step of an idiom is changed */
    unsigned uniform_control;  /* a branch or a loop goes one way for all threads */
    unsigned early_exit;       /* a loop has a break or a continue */
    unsigned two_entries;
    unsigned no_unroll;
    unsigned long_loop; /* it has up to 32 trips, and not up to 6 */
} program_chances;

typedef struct program_policy {
    unsigned sm;          /* only forms that this architecture has: 90 for sm_90 */
    unsigned ptx_version; /* and this PTX version: 80, which every toolchain from 12.0 reads */
    bool integers_only;   /* only arithmetic on predicates and on integers in 32-bit registers */
    unsigned family_weights[PROGRAM_FAMILY_COUNT];
    type_theme themes[THEME_COUNT];
    const opcode_weight *opcode_weights; /* of those that differ from the usual; ends with zeros */
    unsigned origin_weights[ORIGIN_COUNT];
    program_chances chances;
} program_policy;

/* For `fuzz`. */
program_policy program_default_policy(unsigned sm);

/* For the gate's fixed corpus, which leans to programs that compile quickly. Known lists record
 * what these programs gave, so a change to it, or to the generator, outdates those records. */
program_policy program_corpus_policy(unsigned sm);

/* What a policy's `integer` family follows. */
program_policy program_integer_policy(const program_policy *whole);

#endif
