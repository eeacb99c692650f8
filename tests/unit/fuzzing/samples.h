/* Two faults for the stand-in compiler, and programs that meet one, both or neither. */
#ifndef TESTS_UNIT_FUZZING_SAMPLES_H
#define TESTS_UNIT_FUZZING_SAMPLES_H

#include "tests/unit/fuzzing/stand_in.h"

#define NEG_MAX "neg.s32 n, x; max.s32 r, n, y"
#define NOT_MUL "not.b32 n, x; mul.lo.s32 r, n, y"
#define LOSES_NEG                                                                                  \
    { NEG_MAX, "max.s32 r, x, y", FATE_WRONG_VALUE, NULL, false, 0 }
#define LOSES_NOT                                                                                  \
    { NOT_MUL, "mul.lo.s32 r, x, y", FATE_WRONG_VALUE, NULL, false, 0 }

#define INPUTS "input.s32 r0, 0; input.s32 r1, 1; "
#define HAS_NEG                                                                                    \
    INPUTS "xor.b32 r2, r0, r1; neg.s32 r3, r2; max.s32 r4, r3, r1; add.s32 r5, r4, r0; "          \
           "output.s32 r5"
#define HAS_NOT INPUTS "not.b32 r2, r0; mul.lo.s32 r3, r2, r1; sub.s32 r4, r3, r0; output.s32 r4"
#define HAS_BOTH                                                                                   \
    INPUTS "neg.s32 r2, r0; max.s32 r3, r2, r1; not.b32 r4, r3; mul.lo.s32 r5, r4, r1; "           \
           "output.s32 r5"
#define HARMLESS INPUTS "popc.b32 r2, r0; add.s32 r3, r2, r1; output.s32 r3"

static const planted_fault no_fault[] = {{0}};
static const planted_fault one_fault[] = {LOSES_NEG, {0}};
static const planted_fault other_bits[] = {{NEG_MAX, .computes = "min.s32 r, x, y"}, {0}};
static const planted_fault two_faults[] = {LOSES_NEG, LOSES_NOT, {0}};

#endif
