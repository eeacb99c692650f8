/* Programs that come compiled in a pack, with or without a compiler at hand. */
#include "harness/fuzzing/corpus.h"
#include "harness/fuzzing/results.h"
#include "harness/report/report.h"
#include "tests/unit/fuzzing/findings.h"
#include "tests/unit/fuzzing/samples.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST_SUITE_WITH_SET_UP("fuzzing-packs", stand_in_hide_tools);

/* As a bundle carries it; `other_text` stands for a build that is out of date. */
static void pack_module(module_pack *pack, const ptx_program *programs, size_t count,
                        const char *prefix, bool other_text) {
    program_module emitted;
    const emit_options packing = target_emit_options("sm_90", 0);
    program_module_emit(&emitted, programs, count, &packing);
    pack_item item = {.module.source_tag = module_source_tag(other_text ? "other" : emitted.ptx)};
    judge_module_name(prefix, 0, count, item.module.name);
    pack_item_fill(&item, "code", strlen("code"));
    problem why;
    ck_assert(module_pack_write(scratch_path("a.pack"), (pack_head){0}, &item, 1, &why));
    ck_assert(module_pack_open(pack, scratch_path("a.pack"), &why));
    free(item.stored);
    program_module_free(&emitted);
}

static void pack_program(module_pack *pack, const ptx_program *program, bool other_text) {
    char prefix[MODULE_NAME_SIZE];
    hunt_repro_prefix(program, prefix);
    pack_module(pack, program, 1, prefix, other_text);
}

static exit_code run_from_pack(const planted_fault *faults, bool recorded, bool other_text) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", faults);
    stand_in_give(settings, HAS_BOTH);
    if (recorded) {
        stand_in_know(settings, file_text(scratch_path("ours.json")));
    }
    module_pack pack;
    pack_program(&pack, &settings->given[0], other_text);
    settings->targets[0].has_compiler = false;
    settings->targets[0].packs[0] = &pack;
    cJSON *report = stand_in_run(settings, "report.json");
    const exit_code code = report_exit_code(report, false);
    cJSON_Delete(report);
    module_pack_close(&pack);
    return code;
}

TEST(with_no_compiler_only_the_recorded_bits_are_excused) {
    ck_assert_int_eq(run_from_pack(no_fault, false, false), EXIT_HOLDS);
    ck_assert_int_eq(run_from_pack(no_fault, false, true), EXIT_INCOMPLETE);
    ck_assert_int_eq(run_from_pack(one_fault, false, false), EXIT_DISCREPANCY);
    ASSERT_STATUS(gpuconform("known record report.json --no-bundled-known --known ours.json"), 0);
    ck_assert_int_eq(run_from_pack(one_fault, true, false), EXIT_HOLDS);
    ck_assert_int_eq(run_from_pack(two_faults, true, false), EXIT_DISCREPANCY);
}

TEST(with_no_compiler_a_recorded_hang_blames_no_neighbour) {
    static const planted_fault hangs[] = {{NEG_MAX, .effect = FATE_HANG}, {0}};
    ck_assert_int_eq(run_from_pack(hangs, false, false), EXIT_DISCREPANCY);
    ASSERT_STATUS(gpuconform("known record report.json --no-bundled-known --known ours.json"), 0);
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", hangs);
    enum { IN_TWO_KERNELS = 40 };
    program_answer answers[IN_TWO_KERNELS];
    for (size_t i = 0; i < IN_TWO_KERNELS; i++) {
        stand_in_give(settings, i == 1 ? HAS_BOTH : HAS_NOT);
        ck_assert(program_answer_of(&settings->given[i], &answers[i]));
    }
    stand_in_know(settings, file_text(scratch_path("ours.json")));
    module_pack pack;
    pack_module(&pack, settings->given, IN_TWO_KERNELS, CORPUS_SET, false);
    settings->targets[0].has_compiler = false;
    settings->targets[0].packs[0] = &pack;
    const judge_request request = {settings->given, answers, .count = IN_TWO_KERNELS,
                                   .pack_prefix = CORPUS_SET};
    for (size_t recorded = 0; recorded <= 1; recorded++) {
        judge_pool pool = {.known = recorded ? settings->known : NULL};
        program_result results[IN_TWO_KERNELS];
        stand_in_done = (stand_in_work){0};
        judge_programs(&pool, settings->targets, &request, results);
        ck_assert_int_eq(results[0].fate, recorded ? FATE_LEFT_OUT : FATE_HANG);
        ck_assert_int_eq(results[1].fate, FATE_HANG);
        ck_assert_int_eq(results[IN_TWO_KERNELS - 1].fate, FATE_RIGHT);
        ck_assert_uint_eq(stand_in_done.long_gpu_waits, !recorded);
        program_results_free(results, IN_TWO_KERNELS);
    }
    for (size_t i = 0; i < IN_TWO_KERNELS; i++) {
        program_answer_free(&answers[i]);
    }
    module_pack_close(&pack);
    fuzz_settings_free(settings);
    free(settings);
}

/* The list says that the program with NEG_MAX ends as `listed`. Each wait costs a worker. */
static const struct {
    planted_fault faults[3];
    program_fate listed;
    program_fate found;
    program_fate other;
    size_t waits;
} ends[] = {
    {{{NEG_MAX, .effect = FATE_HANG}}, FATE_HANG, FATE_HANG, FATE_RIGHT, 2},
    {{{NEG_MAX, .effect = FATE_FAULT}}, FATE_FAULT, FATE_FAULT, FATE_RIGHT, 2},
    {{{NEG_MAX, .effect = FATE_FAULT}}, FATE_HANG, FATE_FAULT, FATE_RIGHT, 4},
    {{LOSES_NEG, {NOT_MUL, .effect = FATE_HANG}}, FATE_HANG, FATE_WRONG_VALUE, FATE_HANG, 4},
    {{LOSES_NEG, {NOT_MUL, .effect = FATE_FAULT}}, FATE_FAULT, FATE_WRONG_VALUE, FATE_FAULT, 4},
    {{{NEG_MAX, .effect = FATE_HANG}, {NOT_MUL, .effect = FATE_HANG}},
     FATE_HANG,
     FATE_HANG,
     FATE_HANG,
     5},
    {{{NEG_MAX, .effect = FATE_FAULT}, {NOT_MUL, .effect = FATE_FAULT}},
     FATE_FAULT,
     FATE_FAULT,
     FATE_FAULT,
     5},
};

TEST_EACH(a_recorded_hang_or_fault_is_tried_first_and_hides_no_other, ends) {
    enum { COUNT = 150, RECORDED = 70, OTHER = 20 };
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", ends[_i].faults);
    program_answer answers[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        stand_in_give(settings, i == RECORDED ? HAS_NEG : i == OTHER ? HAS_NOT : HARMLESS);
        ck_assert(program_answer_of(&settings->given[i], &answers[i]));
    }
    stand_in_know_end(settings, RECORDED, ends[_i].listed);
    judge_pool pool = {.known = settings->known};
    program_result results[COUNT];
    judge_programs(&pool, settings->targets,
                   &(judge_request){settings->given, answers, .count = COUNT}, results);
    for (size_t i = 0; i < COUNT; i++) {
        const program_fate others = i == OTHER ? ends[_i].other : FATE_RIGHT;
        ck_assert_int_eq(results[i].fate, i == RECORDED ? ends[_i].found : others);
        program_answer_free(&answers[i]);
    }
    ck_assert_uint_eq(stand_in_done.short_gpu_waits + stand_in_done.long_gpu_waits, ends[_i].waits);
    program_results_free(results, COUNT);
    fuzz_settings_free(settings);
    free(settings);
}

TEST(what_a_pack_holds_and_the_list_records_is_not_compiled_again) {
    ck_assert_int_eq(run_from_pack(one_fault, false, false), EXIT_DISCREPANCY);
    ASSERT_STATUS(gpuconform("known record report.json --no-bundled-known --known ours.json"), 0);
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.0.88", one_fault);
    stand_in_give(settings, HAS_BOTH);
    stand_in_know(settings, file_text(scratch_path("ours.json")));
    module_pack pack;
    pack_program(&pack, &settings->given[0], false);
    settings->targets[0].packs[0] = &pack;
    cJSON *report = stand_in_run(settings, "report.json");
    ck_assert_uint_eq(findings_of(report).known, 1);
    ck_assert_uint_eq(stand_in_done.compilations, 0);
    cJSON_Delete(report);
    module_pack_close(&pack);
}
