/* Gives a wrong program a second chance to show the bits of a known race. */
#include "harness/fuzzing/races.h"

#include "harness/base/memory.h"
#include "harness/fuzzing/judge.h"

#include <stdlib.h>

static bool has_race(const entry_list *entries) {
    for (size_t i = 0; i < entries->unfixed_count; i++) {
        if (entries->items[i]->race) {
            return true;
        }
    }
    return false;
}

static bool race_records(const entry_list *entries, uint64_t bits) {
    for (size_t i = 0; i < entries->unfixed_count; i++) {
        const known_entry *entry = entries->items[i];
        if (entry->race && program_signatures_recorded(&entry->programs, bits)) {
            return true;
        }
    }
    return false;
}

static size_t count_fate(const emitted_kernel *kernel, const program_result *results,
                         program_fate fate) {
    size_t count = 0;
    for (size_t i = 0; i < kernel->program_count; i++) {
        count += results[kernel->first_program + i].fate == fate;
    }
    return count;
}

/* The right kernels run too, since a race may read what they leave in shared memory. Returns how
 * many ran to their end, or 0 if none of those was wrong. */
static size_t choose_kernels(const program_module *emitted, const program_result *results,
                             size_t *kernels) {
    size_t count = 0;
    bool any_wrong = false;
    for (size_t i = 0; i < emitted->kernel_count; i++) {
        const emitted_kernel *kernel = &emitted->kernels[i];
        const size_t wrong = count_fate(kernel, results, FATE_WRONG_VALUE);
        if (wrong + count_fate(kernel, results, FATE_RIGHT) == kernel->program_count) {
            kernels[count++] = i;
            any_wrong = any_wrong || wrong > 0;
        }
    }
    return any_wrong ? count : 0;
}

static void take_race_bits(const entry_list *entries, const target_module *module, size_t index,
                           const program_answer *answer, const uint8_t *outputs,
                           program_result *result) {
    program_result again = {.fate = FATE_WRONG_VALUE,
                            .got = wrong_outputs(module, index, answer, outputs)};
    if (again.got != NULL &&
        race_records(entries, result_bits(&module->programs[index], answer, &again))) {
        free(result->got);
        result->got = again.got;
    } else {
        free(again.got);
    }
}

void rerun_for_races(const program_target *target, const entry_list *entries,
                     const target_module *module, const program_answer *answers,
                     program_result *results) {
    if (!has_race(entries)) {
        return;
    }
    const program_module *emitted = &module->emitted;
    size_t *kernels = allocate(emitted->kernel_count, sizeof *kernels);
    const target_launch launch = {.kernels = kernels,
                                  .kernel_count = choose_kernels(emitted, results, kernels),
                                  .outputs = allocate(emitted->output_size, 1)};
    problem ignored; /* the first run's results then stand */
    const bool ran = launch.kernel_count > 0 &&
                     target->calls->run(target, module, &launch, &ignored) == MODULE_RAN;
    for (size_t i = 0; ran && i < launch.kernel_count; i++) {
        const emitted_kernel *kernel = &emitted->kernels[kernels[i]];
        for (size_t j = kernel->first_program; j < kernel->first_program + kernel->program_count;
             j++) {
            if (results[j].fate == FATE_WRONG_VALUE) {
                take_race_bits(entries, module, j, &answers[j], launch.outputs, &results[j]);
            }
        }
    }
    free(launch.outputs);
    free(kernels);
}
