/* The whole fuzzer, against a stand-in compiler with planted faults. */
#include "harness/base/memory.h"
#include "harness/fuzzing/corpus.h"
#include "harness/fuzzing/results.h"
#include "harness/programs/edit.h"
#include "harness/report/report.h"
#include "tests/unit/fuzzing/findings.h"
#include "tests/unit/fuzzing/samples.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST_SUITE_WITH_SET_UP("fuzzing", stand_in_hide_tools);

#define LIST(rest)                                                                                 \
    "{'format': 1, 'entries': [{'id': 'neg', 'kind': 'miscompile', 'title': 'T', "                 \
    "'workaround': 'W', " rest "}]}"
#define REWRITE(computes)                                                                          \
    "'signatures': [{'kind': 'rewrite', 'where': '" NEG_MAX "', 'computes': '" computes "'}]"
#define VARYING(program) "'signatures': [{'kind': 'varying', 'program': '" program "'}]"
#define CURE(versions)                                                                             \
    "'signatures': [{'kind': 'cure', 'where': '" NEG_MAX "', 'versions': " versions "}]"

static const planted_fault gpu_fault[] = {{NEG_MAX, .effect = FATE_FAULT}, {0}};

/* `list` may be NULL. */
static cJSON *judge_one(const planted_fault *faults, const char *list, const char *program) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", faults);
    stand_in_give(settings, program);
    if (list != NULL) {
        stand_in_know(settings, list);
    }
    return stand_in_run(settings, "report.json");
}

static fuzz_settings *generating(const planted_fault *faults, int64_t programs) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", faults);
    settings->programs = programs;
    settings->jobs = 2;
    for (size_t family = 0; family < PROGRAM_FAMILY_COUNT; family++) {
        settings->policy.family_weights[family] = family == PROGRAM_CHAIN;
    }
    return settings;
}

static double measure(const cJSON *report, const char *name) {
    return json_number(json_get(json_get(report, "results")->child, "measures"), name, -1);
}

TEST(a_right_compiler_raises_no_alarm) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", no_fault);
    settings->programs = 300;
    cJSON *report = stand_in_run(settings, "report.json");
    ck_assert_int_eq(report_exit_code(report, false), EXIT_HOLDS);
    ck_assert_int_eq((int)measure(report, "programs"), 300);
    cJSON_Delete(report);
}

TEST(shards_share_out_the_programs_and_merge) {
    const int shares[] = {500, 100};
    for (int shard = 1; shard <= 2; shard++) {
        fuzz_settings *settings = generating(no_fault, 600);
        settings->shard = shard;
        settings->shard_count = 2;
        cJSON *report = stand_in_run(settings, text_of("%d.json", shard));
        ck_assert_int_eq((int)measure(report, "programs"), shares[shard - 1]);
        cJSON_Delete(report);
    }
    const program_run merged =
        gpuconform("merge 1.json 2.json --no-bundled-known --report all.json");
    ASSERT_STATUS(merged, 0);
    ASSERT_CONTAINS(merged.out, "600 judged");
}

TEST(the_corpus_keeps_its_packing_and_an_upgrade_has_programs_alone) {
    size_t fresh_alone = 0;
    for (size_t module = 0; module < 40; module++) {
        ck_assert_uint_eq(hunt_per_kernel(CORPUS_SEED, module), module == 15 || module == 31);
        fresh_alone += hunt_per_kernel(1, module) == 1;
    }
    ck_assert_uint_eq(fresh_alone, 1);
}

TEST(a_module_holds_more_programs_the_more_of_them_are_integer_chains) {
    program_policy policy = program_corpus_policy(90);
    ck_assert_uint_eq(hunt_per_module(&policy), MODULE_PROGRAMS);
    policy = (program_policy){.family_weights = {[PROGRAM_INTEGER] = 7}};
    ck_assert_uint_eq(hunt_per_module(&policy), 2000);
    policy.family_weights[PROGRAM_LOOPS] = 7;
    ck_assert_uint_eq(hunt_per_module(&policy), 800);
}

TEST(a_wrong_program_is_reduced_and_tried_unoptimised) {
    cJSON *report = judge_one(one_fault, NULL, HAS_NEG);
    const findings found = findings_of(report);
    ck_assert_uint_eq(found.failed, 1);
    ASSERT_CONTAINS(found.last_failed.finding.program, "neg.s32");
    ASSERT_LACKS(found.last_failed.finding.program, "xor");
    ASSERT_LACKS(found.last_failed.finding.program, "add");
    ck_assert_str_eq(json_string(found.last_failed.finding.json, "unoptimised"), "right");
    ck_assert(!json_same(json_get(found.last_failed.finding.json, "right"),
                         json_get(found.last_failed.finding.json, "got")));
    ck_assert_int_eq(report_exit_code(report, false), EXIT_DISCREPANCY);
    cJSON_Delete(report);
}

TEST(export_writes_a_program_that_stands_alone) {
    cJSON *report = judge_one(one_fault, NULL, HAS_NEG);
    ASSERT_STATUS(gpuconform("export report.json --to out"), 0);
    const char *folder = text_of("out/%s", findings_of(report).last_failed.finding.id);
    ASSERT_CONTAINS(file_text(scratch_path(text_of("%s/kernel.ptx", folder))), "max.s32");
    ASSERT_CONTAINS(file_text(scratch_path(text_of("%s/main.c", folder))), "right[] = {\n    0x");
    ASSERT_CONTAINS(file_text(scratch_path(text_of("%s/run.sh", folder))), "-arch=sm_90");
    cJSON_Delete(report);
}

static const program_fate failures[] = {FATE_FAULT, FATE_HANG, FATE_COMPILER_CRASH,
                                        FATE_COMPILER_HANG};

TEST_EACH(a_crash_or_a_hang_costs_only_its_own_program, failures) {
    const planted_fault faults[] = {{NEG_MAX, .effect = failures[_i]}, LOSES_NOT, {0}};
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", faults);
    enum { COUNT = 80, CULPRIT = 41, WRONG = 42 };
    for (size_t i = 0; i < COUNT; i++) {
        stand_in_give(settings, i == CULPRIT ? HAS_NEG : i == WRONG ? HAS_NOT : HARMLESS);
    }
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    hunt_verdict verdicts[COUNT];
    hunt_examine(state, settings->given, COUNT, false, verdicts);
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert_int_eq(verdicts[i].result.fate, i == CULPRIT ? failures[_i]
                                                  : i == WRONG ? FATE_WRONG_VALUE
                                                               : FATE_RIGHT);
        program_results_free(&verdicts[i].result, 1);
    }
    ck_assert_uint_lt(verdicts[CULPRIT].cause->variants[0].program.step_count,
                      settings->given[CULPRIT].step_count);
    hunt_close(state);
    fuzz_settings_free(settings);
    free(settings);
}

TEST(what_is_wrong_only_beside_a_neighbour_is_reduced_with_it) {
    const planted_fault faults[] = {
        {NEG_MAX, "max.s32 r, x, y", FATE_WRONG_VALUE, .beside = "popc.b32 r, x"}, {0}};
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", faults);
    stand_in_give(settings, HAS_NOT);
    stand_in_give(settings, HARMLESS);
    stand_in_give(settings, HAS_NEG);
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    hunt_verdict verdicts[3];
    hunt_examine(state, settings->given, 3, false, verdicts);
    ck_assert(verdicts[2].cause->only_when_packed && verdicts[2].cause->reduced);
    cJSON *shown = specimen_finding(&verdicts[2].cause->variants[0]);
    ASSERT_CONTAINS(json_string(shown, "program"), "popc");
    ASSERT_LACKS(json_string(shown, "program"), "mul");
    cJSON_Delete(shown);
    program_results_free(&verdicts[2].result, 1);
    hunt_close(state);
    fuzz_settings_free(settings);
    free(settings);
}

static const program_fate failures_together[] = {FATE_COMPILER_CRASH, FATE_FAULT};

TEST_EACH(a_failure_of_neighbours_together_hides_no_wrong_value, failures_together) {
    const planted_fault faults[] = {
        LOSES_NEG, {"popc.b32 r, x", .effect = failures_together[_i], .beside = NEG_MAX}, {0}};
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", faults);
    stand_in_give(settings, HAS_NEG);
    stand_in_give(settings, HARMLESS);
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    hunt_verdict verdicts[2];
    hunt_examine(state, settings->given, 2, false, verdicts);
    ck_assert_int_eq(verdicts[0].result.fate, FATE_WRONG_VALUE);
    ck_assert_int_eq(verdicts[1].result.fate, failures_together[_i]);
    program_results_free(&verdicts[0].result, 1);
    program_results_free(&verdicts[1].result, 1);
    hunt_close(state);
    fuzz_settings_free(settings);
    free(settings);
}

static const planted_fault unoptimised_too[] = {{NEG_MAX, "max.s32 r, x, y", .every_level = true},
                                                {0}};

static const struct {
    const planted_fault *faults;
    const char *list;
    const char *program;
    const char *way; /* NULL when the entry must not explain it */
    size_t failed;
} signatures[] = {
    {one_fault, LIST(REWRITE("max.s32 r, x, y")), HAS_NEG, "rewrite", 0},
    {other_bits, LIST(REWRITE("max.s32 r, x, y")), HAS_NEG, NULL, 1},
    {one_fault, LIST(CURE("{'from': '13.0', 'to': '13.0'}")), HAS_NEG, "cure", 0},
    {one_fault, LIST(CURE("{'from': '12.0', 'to': '12.9'}")), HAS_NEG, NULL, 1},
    {unoptimised_too, LIST(CURE("{'from': '13.0', 'to': '13.0'}")), HAS_NEG, NULL, 1},
    {two_faults, LIST(CURE("{'from': '13.0', 'to': '13.0'}")), HAS_NOT, NULL, 1},
    {one_fault, LIST(VARYING(HAS_NEG)), HAS_NEG, "recorded", 0},
    {other_bits, LIST(VARYING(HAS_NEG)), HAS_NEG, "recorded", 0},
    {one_fault, LIST(VARYING(HAS_NEG)), HAS_BOTH, NULL, 1},
    {gpu_fault, LIST(VARYING(HAS_NEG)), HAS_NEG, NULL, 1},
};

TEST_EACH(a_signature_explains_its_own_fault_and_no_other, signatures) {
    cJSON *report = judge_one(signatures[_i].faults, signatures[_i].list, signatures[_i].program);
    const findings found = findings_of(report);
    ck_assert_uint_eq(found.failed, signatures[_i].failed);
    ck_assert_uint_eq(found.known, signatures[_i].way != NULL);
    if (signatures[_i].way != NULL) {
        ck_assert_ptr_nonnull(
            json_get(json_get(found.last_known.finding.json, "ways"), signatures[_i].way));
        ck_assert_int_eq(report_exit_code(report, false), EXIT_HOLDS);
    }
    cJSON_Delete(report);
}

#define FIXED_NEG                                                                                  \
    "'seen': [{'version': '12.8.93', 'arch': 'sm_90', 'level': 3}], "                              \
    "'fixed': [{'version': '12.9.86', 'arch': 'sm_90', 'level': 3}], " REWRITE("max.s32 r, x, y")
#define AND_ANOTHER "}, {'id': 'other', 'kind': 'miscompile', 'title': 'T', 'workaround': 'W', "

TEST(a_fixed_entry_is_back_only_if_no_other_explains_the_reduced_program) {
    cJSON *report = judge_one(
        one_fault, LIST(FIXED_NEG AND_ANOTHER CURE("{'from': '13.0', 'to': '13.0'}")), HAS_NEG);
    ck_assert_str_eq(findings_of(report).last_known.known, "other");
    ck_assert_int_eq(report_exit_code(report, false), EXIT_HOLDS);
    cJSON_Delete(report);
    report = judge_one(one_fault, LIST(FIXED_NEG), HAS_NEG);
    ck_assert_str_eq(findings_of(report).last_known.known, "neg");
    ck_assert_int_eq(report_exit_code(report, false), EXIT_DISCREPANCY);
    cJSON_Delete(report);
}

static const char *const lists[] = {LIST(REWRITE("max.s32 r, x, y")),
                                    LIST(CURE("{'from': '13.0', 'to': '13.0'}"))};

TEST_EACH(a_known_fault_does_not_hide_another_in_the_same_program, lists) {
    cJSON *report = judge_one(two_faults, lists[_i], HAS_BOTH);
    const findings found = findings_of(report);
    ck_assert_uint_eq(found.failed, 1);
    ASSERT_CONTAINS(found.last_failed.finding.program, "not.b32");
    cJSON_Delete(report);
}

/* One instruction each, so that a few hundred generated programs meet them often. */
#define COMMON                                                                                     \
    { "add.s32 r, x, y", "sub.s32 r, x, y", FATE_WRONG_VALUE, NULL, false, 0 }
#define FURTHER                                                                                    \
    { "and.b32 r, x, y", "or.b32 r, x, y", FATE_WRONG_VALUE, NULL, false, 0 }

TEST(recording_a_report_gives_a_green_run_that_a_further_fault_still_fails) {
    static const planted_fault before[] = {COMMON, {0}};
    static const planted_fault after[] = {COMMON, FURTHER, {0}};
    cJSON *report = stand_in_run(generating(before, 1000), "report.json");
    ck_assert_uint_gt(findings_of(report).failed, 0);
    ck_assert_uint_lt(findings_of(report).failed, (size_t)measure(report, "wrong"));
    cJSON_Delete(report);
    ASSERT_STATUS(gpuconform("known record report.json --no-bundled-known --known ours.json"), 0);
    for (int further = 0; further <= 1; further++) {
        fuzz_settings *settings = generating(further ? after : before, 1000);
        stand_in_know(settings, file_text(scratch_path("ours.json")));
        report = stand_in_run(settings, "again.json");
        ck_assert_int_eq(report_exit_code(report, false), further ? EXIT_DISCREPANCY : EXIT_HOLDS);
        cJSON_Delete(report);
    }
}

TEST(wrong_programs_that_were_never_examined_are_no_pass) {
    static const planted_fault faults[] = {COMMON, {0}};
    fuzz_settings *settings = generating(faults, 500);
    settings->no_reducing = true;
    cJSON *report = stand_in_run(settings, "report.json");
    ck_assert_int_eq(report_exit_code(report, false), EXIT_INCOMPLETE);
    cJSON_Delete(report);
    ASSERT_STATUS(gpuconform("known record report.json --no-bundled-known --known ours.json"), 0);
    ASSERT_LACKS(file_text(scratch_path("ours.json")), "bits");
}

static const char *upgrade(const planted_fault *from, const planted_fault *to) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.3.33", from);
    stand_in_add(settings, "13.4.92", to);
    stand_in_give(settings, HAS_BOTH);
    cJSON *report = stand_in_run(settings, "report.json");
    const char *id = "";
    cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_get(report, "results")) {
        const result_facts result = result_read(item);
        id = finding_right_in(&result, "13.3.33-sm_90-O3") ? text_of("%s", result.finding.id) : id;
    }
    cJSON_Delete(report);
    return id;
}

TEST(an_upgrade_fails_only_on_a_cause_that_is_new) {
    const char *diff = "diff report.json --from 13.3 --to 13.4";
    ck_assert_str_eq(upgrade(one_fault, other_bits), "");
    ASSERT_STATUS(gpuconform("%s", diff), 0);
    const char *id = upgrade(one_fault, two_faults);
    const program_run failed = gpuconform("%s", diff);
    ASSERT_STATUS(failed, 1);
    ASSERT_CONTAINS(failed.out, text_of("new:     %s", id));
    ASSERT_CONTAINS(failed.out, "not.b32");
    ASSERT_STATUS(gpuconform("%s --accept %s", diff, id), 0);
}

static const struct {
    const planted_fault *faults;
    const char *state;
} states[] = {{one_fault, "present"}, {no_fault, "stale"}};

TEST_EACH(an_entrys_program_gives_its_state, states) {
    fuzz_settings *settings = generating(states[_i].faults, 1);
    stand_in_know(settings, LIST("'program': '" HAS_NEG "', 'seen': [{'version': '13.0.88', "
                                 "'arch': 'sm_90', 'level': 3}], " REWRITE("max.s32 r, x, y")));
    cJSON *report = stand_in_run(settings, "report.json");
    const cJSON *entry = json_get(report, "known")->child;
    ck_assert_str_eq(json_string(json_get(entry, "states")->child, "state"), states[_i].state);
    cJSON_Delete(report);
}

static const struct {
    const char *entry;
    const char *message;
} refusals[] = {
    {"\"signatures\": [{\"kind\": \"cure\", \"where\": \"neg.s32 r, x\"}]", "both ends"},
    {"\"signatures\": [{\"kind\": \"rewrite\", \"where\": \"neg.s32 r, x\"}]", "computes"},
    {"\"signatures\": [{\"kind\": \"recorded\", \"bits\": [\"xyz\"]}]", "hex digits"},
    {"\"signatures\": [{\"kind\": \"always\"}]", "recorded, rewrite, cure"},
    {"\"program\": \"neg.s32 r1, r0; output.s32 r1\"", "undefined"},
};

TEST_EACH(a_signature_that_says_too_little_is_refused, refusals) {
    scratch_file("list.json", text_of("{\"format\": 1, \"entries\": [{\"id\": \"a\", \"kind\": "
                                      "\"miscompile\", \"title\": \"T\", \"workaround\": \"W\", "
                                      "%s}]}",
                                      refusals[_i].entry));
    const program_run run = gpuconform("known --no-bundled-known --known list.json");
    ASSERT_STATUS(run, 2);
    ASSERT_CONTAINS(run.err, refusals[_i].message);
}

static const char *const bad_flags[] = {
    "--seed xyz",         "--shard 2/2",   "--shard 3/2 --seed 1",   "--seconds 0",
    "--program nonsense", "--family none", "--compiler /nonexistent"};

TEST_EACH(fuzz_refuses_bad_flags, bad_flags) {
    ASSERT_STATUS(gpuconform("fuzz --no-bundled-known %s", bad_flags[_i]), 2);
}
