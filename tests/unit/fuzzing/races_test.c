/* A known race excuses a wrong program only if a second run gives its recorded bits. */
#include "tests/unit/fuzzing/findings.h"
#include "tests/unit/fuzzing/samples.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

TEST_SUITE_WITH_SET_UP("fuzzing-races", stand_in_hide_tools);

static const planted_fault other_bits[] = {{NEG_MAX, .computes = "min.s32 r, x, y"}, {0}};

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

static fuzz_settings *judging(const planted_fault *faults) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "12.4.131", faults);
    stand_in_give(settings, HAS_NEG);
    return settings;
}

/* The bits of `one_fault`, in an entry with these further keys. */
static const char *list_with(const char *keys) {
    cJSON *report = stand_in_run(judging(one_fault), "report.json");
    const char *bits =
        text_of("%s", cJSON_GetStringValue(
                          json_get(findings_of(report).last_failed.finding.json, "bits")->child));
    cJSON_Delete(report);
    return text_of("{'format': 1, 'entries': [{'id': 'race', 'kind': 'miscompile', 'title': 'T', "
                   "'workaround': 'W', %s, 'signatures': [{'kind': 'recorded', 'bits': ['%s']}]}]}",
                   keys, bits);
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
    {"'race': true, 'versions': {'from': '13.0'}", other_bits, one_fault, 0, 1},
    {"'race': true, 'seen': [{'version': '12.0.76', 'arch': 'sm_90', 'level': 3}], "
     "'fixed': [{'version': '12.4.131', 'arch': 'sm_90', 'level': 3}]",
     other_bits, one_fault, 0, 1},
};

TEST_EACH(only_a_race_may_give_its_recorded_bits_in_the_second_run, runs) {
    const char *list = list_with(runs[_i].keys);
    fuzz_settings *settings = judging(runs[_i].later);
    stand_in_know(settings, list);
    plain_calls = settings->targets[0].calls;
    const target_calls calls = {plain_calls->compile, run_otherwise_at_first};
    settings->targets[0].calls = &calls;
    first_run = runs[_i].first;
    cJSON *report = stand_in_run(settings, "report.json");
    ck_assert_uint_eq(findings_of(report).known, runs[_i].known);
    ck_assert_uint_eq(findings_of(report).failed, runs[_i].failed);
    cJSON_Delete(report);
}
