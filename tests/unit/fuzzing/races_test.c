/* A known race excuses a wrong program only if a second run gives its recorded bits. */
#include "tests/unit/fuzzing/findings.h"
#include "tests/unit/fuzzing/samples.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

TEST_SUITE_WITH_SET_UP("fuzzing-races", stand_in_hide_tools);

static const target_calls *plain_calls;
static const planted_fault *first_run;

static module_outcome run_otherwise_at_first(const program_target *target,
                                             const target_module *module,
                                             const target_launch *launch, problem *why) {
    program_target varied = *target;
    varied.context = first_run != NULL ? first_run : target->context;
    first_run = NULL;
    return plain_calls->run(&varied, module, launch, why);
}

/* Lists the bits of `one_fault`, in an entry with these further keys. */
static void know_one_fault(fuzz_settings *settings, const char *keys) {
    cJSON *report = stand_in_run(stand_in_judging(one_fault, HAS_NEG), "report.json");
    const cJSON *bits = json_get(findings_of(report).last_failed.finding.json, "bits");
    stand_in_know_bits(settings, cJSON_GetStringValue(bits->child), text_of("%s, ", keys));
    cJSON_Delete(report);
}

static const struct {
    const char *keys;
    const planted_fault *first;
    const planted_fault *later;
    size_t known;
    size_t failed;
} runs[] = {
    {"'race': true", other_bits, one_fault, 1, 0},
    {"'race': true", one_fault, other_bits, 1, 0},
    {"'race': true", other_bits, other_bits, 0, 1},
    {"'race': true", other_bits, no_fault, 0, 1},
    {"'race': true", no_fault, one_fault, 0, 0},
    {"'race': false", other_bits, one_fault, 0, 1},
    {"'race': true, 'versions': {'from': '13.5'}", other_bits, one_fault, 0, 1},
    {"'race': true, 'seen': [{'version': '12.0.76', 'arch': 'sm_90', 'level': 3}], "
     "'fixed': [{'version': '13.4.92', 'arch': 'sm_90', 'level': 3}]",
     other_bits, one_fault, 0, 1},
};

TEST_EACH(only_a_race_may_give_its_recorded_bits_in_the_second_run, runs) {
    fuzz_settings *settings = stand_in_judging(runs[_i].later, HAS_NEG);
    know_one_fault(settings, runs[_i].keys);
    plain_calls = settings->targets[0].calls;
    const target_calls calls = {plain_calls->compile, run_otherwise_at_first};
    settings->targets[0].calls = &calls;
    first_run = runs[_i].first;
    cJSON *report = stand_in_run(settings, "report.json");
    ck_assert_uint_eq(findings_of(report).known, runs[_i].known);
    ck_assert_uint_eq(findings_of(report).failed, runs[_i].failed);
    cJSON_Delete(report);
}
