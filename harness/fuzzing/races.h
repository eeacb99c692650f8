/* Known miscompiles whose wrong bits depend on timing, and so are not always the recorded ones. */
#ifndef HARNESS_FUZZING_RACES_H
#define HARNESS_FUZZING_RACES_H

#include "harness/fuzzing/explain.h"

/* Runs a judged module once more, if it gave wrong values and the target has such an entry. A wrong
 * program that then gives that entry's recorded bits gets them as its result. Nothing else changes.
 */
void rerun_for_races(const program_target *target, const entry_list *entries,
                     const target_module *module, const program_answer *answers,
                     program_result *results);

#endif
