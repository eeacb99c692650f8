/* What became of one generated program. */
#ifndef HARNESS_CORE_FATE_H
#define HARNESS_CORE_FATE_H

#include <stdbool.h>

typedef enum program_fate {
    FATE_WRONG_VALUE,
    FATE_FAULT, /* on the GPU */
    FATE_HANG,
    FATE_COMPILER_CRASH,
    FATE_COMPILER_HANG,
    FATE_REFUSED, /* by the compiler or the driver */
    FATE_RIGHT,
    FATE_COMPILED, /* there is no GPU to run it on */
    FATE_LEFT_OUT, /* C++ cannot express it, or a known hang or fault took its kernel along */
    FATE_NOT_RUN
} program_fate;

/* Those before FATE_RIGHT, which reports and known lists call effects; then NULL. */
extern const char *const effect_names[FATE_RIGHT + 1];

static inline bool fate_is_bad(program_fate fate) {
    return fate < FATE_RIGHT;
}

#endif
