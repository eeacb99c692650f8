/* A compiler with planted faults, and a GPU for it, both made of the interpreter. */
#ifndef TESTS_UNIT_FUZZING_STAND_IN_H
#define TESTS_UNIT_FUZZING_STAND_IN_H

#include "harness/commands/fuzz/fuzz.h"

/* Like the real ones, it strikes only when the optimiser is on. */
typedef struct planted_fault {
    const char *where; /* NULL ends a list */
    const char *computes;
    program_fate effect;
    const char *beside; /* a pattern that its kernel must hold too, in any program; or NULL */
    bool every_level;
    size_t least_steps; /* of its kernel, as for a fault that needs register pressure */
} planted_fault;

/* What all stand-ins of this process have been asked to do. */
typedef struct stand_in_work {
    atomic_size_t compilations;
    atomic_size_t steps;
    atomic_size_t short_compiler_waits;
    atomic_size_t long_compiler_waits;
    atomic_size_t short_gpu_waits; /* a fault counts too, since it costs a worker */
    atomic_size_t long_gpu_waits;
} stand_in_work;

extern stand_in_work stand_in_done;

/* A suite's set-up: the stand-in's modules would only confuse nvdisasm. */
void stand_in_hide_tools(void);

/* For fuzz_report: settings with one thread, a fixed seed and no known list. */
fuzz_settings *stand_in_settings(void);
void stand_in_add(fuzz_settings *settings, const char *version, const planted_fault *faults);
void stand_in_give(fuzz_settings *settings, const char *program);
/* Those settings, with one compiler, 13.4.92, and one program. */
fuzz_settings *stand_in_judging(const planted_fault *faults, const char *program);
/* Lays this file's text, in which ' stands for ", over nothing. */
void stand_in_know(fuzz_settings *settings, const char *list);
/* The same, with one entry that records these bits. `keys` are further ones, each with its comma.
 */
void stand_in_know_bits(fuzz_settings *settings, const char *bits, const char *keys);
/* The same, with a list that records how one of the given programs hangs or faults. */
void stand_in_know_end(fuzz_settings *settings, size_t given, program_fate fate);

/* Runs it, writes the report to `name` in the scratch folder, and frees the settings. */
cJSON *stand_in_run(fuzz_settings *settings, const char *name);

#endif
