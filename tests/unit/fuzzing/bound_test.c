/* No wrong program takes more than a bounded effort, and one that meets the bound is not lost. */
#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/fuzzing/candidates.h"
#include "harness/fuzzing/triage.h"
#include "harness/programs/edit.h"
#include "harness/report/report.h"
#include "tests/unit/fuzzing/stand_in.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <unistd.h>

TEST_SUITE_WITH_SET_UP("fuzzing-bounds", stand_in_hide_tools);

#define NEG_MAX "neg.s32 n, x; max.s32 r, n, y"
#define POPC "popc.b32 r, x"
#define INPUTS "input.s32 r0, 0; input.s32 r1, 1; "
#define HAS_NEG INPUTS "neg.s32 r2, r0; max.s32 r3, r2, r1; output.s32 r3"
#define HAS_POPC INPUTS "popc.b32 r2, r0; add.s32 r3, r2, r1; output.s32 r3"
#define HARMLESS INPUTS "xor.b32 r2, r0, r1; output.s32 r2"

enum { CHAIN_STEPS = 150, PRESSURE_STEPS = 130 };

#define UNDER_PRESSURE(result)                                                                     \
    { NEG_MAX, result, .least_steps = PRESSURE_STEPS }

static const planted_fault no_fault[] = {{0}};
static const planted_fault pressure[] = {UNDER_PRESSURE("max.s32 r, x, y"), {0}};
static const planted_fault other_pressure[] = {UNDER_PRESSURE("min.s32 r, n, y"), {0}};

static const char *chain_of(int steps) {
    static char text[CHAIN_STEPS * 32];
    format_into(text, sizeof text, INPUTS "mov.b32 r2, r0; ");
    for (int i = 2; i < steps; i++) {
        format_append(text, sizeof text, "%s r%d, r%d, r%d; ", i % 2 ? "add.s32" : "xor.b32", i + 1,
                      i, i % 2);
    }
    format_append(text, sizeof text, "neg.s32 r200, r%d; max.s32 r201, r200, r1; output.s32 r201",
                  steps);
    return text;
}

static const char *long_program(void) {
    return chain_of(CHAIN_STEPS);
}

static result_facts first_failure(const cJSON *report, const char *build) {
    cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_get(report, "results")) {
        const result_facts result = result_read(item);
        if (result.status == STATUS_FAIL && starts_with(result.build, build)) {
            return result;
        }
    }
    ck_abort_msg("nothing failed");
    return (result_facts){0};
}

static exit_code run_with_record(fuzz_settings *settings) {
    stand_in_know(settings, file_text(scratch_path("ours.json")));
    stand_in_done = (stand_in_work){0};
    cJSON *report = stand_in_run(settings, "again.json");
    const exit_code code = report_exit_code(report, false);
    cJSON_Delete(report);
    return code;
}

TEST(a_program_that_meets_the_bound_is_reported_and_can_be_recorded) {
    cJSON *report = stand_in_run(stand_in_judging(pressure, long_program()), "report.json");
    ck_assert_uint_lt(stand_in_done.steps, (size_t)2 * REDUCING_WORK);
    const result_facts found = first_failure(report, "13.4");
    ck_assert(!found.finding.reduced);
    ck_assert_uint_lt(strlen(found.finding.program), strlen(long_program()));
    ASSERT_CONTAINS(json_string(found.wrong.json, "replay"), found.finding.program);
    cJSON_Delete(report);
    ASSERT_STATUS(gpuconform("known record report.json --no-bundled-known --known ours.json"), 0);
    ck_assert_int_eq(run_with_record(stand_in_judging(pressure, long_program())), EXIT_HOLDS);
    ck_assert_uint_eq(stand_in_done.compilations, 1);
    ck_assert_int_eq(run_with_record(stand_in_judging(other_pressure, long_program())),
                     EXIT_DISCREPANCY);
}

TEST(no_cure_explains_a_program_that_is_still_long) {
    fuzz_settings *settings = stand_in_judging(pressure, long_program());
    stand_in_know(settings, "{'format': 1, 'entries': [{'id': 'neg', 'kind': 'miscompile', "
                            "'title': 'T', 'workaround': 'W', 'signatures': [{'kind': 'cure', "
                            "'where': '" NEG_MAX "', 'versions': "
                            "{'from': '13.4', 'to': '13.4'}}]}]}");
    cJSON *report = stand_in_run(settings, "report.json");
    ck_assert_int_eq(report_exit_code(report, false), EXIT_DISCREPANCY);
    cJSON_Delete(report);
}

static const struct {
    const planted_fault *old;
    exit_code code;
} upgrades[] = {
    {pressure, EXIT_HOLDS}, {no_fault, EXIT_DISCREPANCY}, {other_pressure, EXIT_INCOMPLETE}};

TEST_EACH(an_upgrade_shares_such_a_program_only_by_its_bits, upgrades) {
    fuzz_settings *settings = stand_in_judging(pressure, long_program());
    stand_in_add(settings, "13.3.33", upgrades[_i].old);
    cJSON *report = stand_in_run(settings, "report.json");
    const char *id = first_failure(report, "13.4").finding.id;
    const char *diff = "diff report.json --from 13.3 --to 13.4";
    const program_run compared = gpuconform("%s", diff);
    ASSERT_STATUS(compared, (int)upgrades[_i].code);
    if (upgrades[_i].code != EXIT_HOLDS) {
        ASSERT_CONTAINS(compared.out, id);
    }
    ASSERT_STATUS(gpuconform("%s --accept %s", diff, id), 0);
    cJSON_Delete(report);
}

static void close_hunt(hunt *state, fuzz_settings *settings, hunt_verdict *verdicts) {
    for (size_t i = 0; verdicts != NULL && i < settings->given_count; i++) {
        program_results_free(&verdicts[i].result, 1);
    }
    hunt_close(state);
    fuzz_settings_free(settings);
    free(settings);
}

TEST(the_clock_ends_what_the_work_does_not) {
    static const planted_fault faults[] = {{.where = NEG_MAX, .computes = "mov.b32 r, y"}, {0}};
    fuzz_settings *settings = stand_in_judging(faults, HAS_NEG);
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    state->reducing_seconds = 0;
    hunt_verdict verdict;
    hunt_examine(state, settings->given, 1, false, &verdict);
    ck_assert(!verdict.cause->reduced && verdict.cause->entry == NULL);
    ck_assert_uint_eq(verdict.cause->bit_count, 1);
    close_hunt(state, settings, &verdict);
}

static failure *failure_of(const fuzz_settings *settings, double seconds, hunt_verdict *verdict) {
    program_answer answer;
    program_result result;
    ck_assert(program_answer_of(settings->given, &answer));
    const judge_request request = {settings->given, &answer, .count = 1};
    judge_programs(NULL, settings->targets, &request, &result);
    failure *failed = failure_new(&request, &result, 0);
    failed->seconds = seconds;
    failed->verdict = verdict;
    program_results_free(&result, 1);
    program_answer_free(&answer);
    return failed;
}

/* A program is charged the time of its whole group, which may have gone on another. */
TEST(time_that_one_cause_took_stops_neither_the_next_nor_other_programs) {
    static const planted_fault faults[] = {{.where = NEG_MAX, .computes = "mov.b32 r, y"}, {0}};
    fuzz_settings *settings = stand_in_judging(faults, HAS_NEG);
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    hunt_verdict verdicts[2] = {0};
    failure *late = failure_of(settings, REDUCING_SECONDS, &verdicts[0]);
    failure *fresh = failure_of(settings, 0, &verdicts[1]);
    failure_queue queue = {0};
    failure_queue_add(&queue, late);
    failure_queue_add(&queue, fresh);
    ck_assert_ptr_null(triage(state, 0, failure_queue_take_cheap(&queue, queue.cheap_count)));
    ck_assert(verdicts[1].cause->reduced);
    ck_assert_ptr_null(triage(state, 0, failure_queue_take_costly(&queue)));
    ck_assert(verdicts[0].cause->reduced);
    close_hunt(state, settings, NULL);
}

static const struct {
    const char *old_computes;
    bool reduced;
} unfinished[] = {{"max.s32 r, x, y", true}, {"min.s32 r, n, y", false}};

TEST_EACH(a_short_program_whose_work_ran_out_is_shared_only_by_its_bits, unfinished) {
    enum { STEPS = 36 };
    const planted_fault newer[] = {{NEG_MAX, "max.s32 r, x, y", .least_steps = STEPS}, {0}};
    const planted_fault older[] = {{NEG_MAX, unfinished[_i].old_computes, .least_steps = STEPS},
                                   {0}};
    fuzz_settings *settings = stand_in_judging(newer, chain_of(STEPS + 4));
    stand_in_add(settings, "13.3.33", older);
    hunt *state = hunt_open(settings->targets, 2, NULL, 1);
    hunt_verdict verdict = {0};
    failure *failed = failure_of(settings, 0, &verdict);
    failed->work = REDUCING_WORK;
    ck_assert_ptr_null(triage(state, 0, failed));
    ck_assert_int_eq(verdict.cause->reduced, unfinished[_i].reduced);
    ck_assert_int_eq(verdict.cause->elsewhere.wrong_in != 0, unfinished[_i].reduced);
    close_hunt(state, settings, NULL);
}

TEST(nothing_is_compiled_or_passed_once_the_time_is_up) {
    fuzz_settings *settings = stand_in_judging(no_fault, HARMLESS);
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    state->pool.deadline = monotonic_seconds() / 2;
    hunt_verdict verdict;
    hunt_examine(state, settings->given, 1, false, &verdict);
    ck_assert_int_eq(verdict.result.fate, FATE_NOT_RUN);
    ck_assert_uint_eq(stand_in_done.compilations, 0);
    close_hunt(state, settings, &verdict);
}

static const program_fate waits[] = {FATE_HANG, FATE_FAULT, FATE_COMPILER_HANG};

/* The trap springs once the reducer has put an input or a constant in a sum's place. */
TEST_EACH(candidates_that_hang_are_charged_for_it, waits) {
    const planted_fault faults[] = {{.where = NEG_MAX, .computes = "max.s32 r, x, y"},
                                    {"input.* a, ...; neg.s32 reads a", .effect = waits[_i]},
                                    {"xor.b32 a, x, y; xor.b32 b, a, z", .effect = waits[_i]},
                                    {"add.s32 a, x, y; add.s32 b, a, z", .effect = waits[_i]},
                                    {0}};
    cJSON *report = stand_in_run(stand_in_judging(faults, long_program()), "report.json");
    ck_assert_str_eq(first_failure(report, "13.4").wrong.kind, "wrong-value");
    const size_t waited = stand_in_done.short_compiler_waits + stand_in_done.short_gpu_waits;
    const size_t price = waits[_i] == FATE_COMPILER_HANG ? COMPILER_WAIT_WORK : GPU_WAIT_WORK;
    ck_assert_uint_gt(waited, 0);
    ck_assert_uint_le(waited, REDUCING_WORK / price + 3);
    cJSON_Delete(report);
}

TEST(programs_that_one_kernel_makes_wrong_are_reduced_as_one) {
    static const planted_fault faults[] = {{NEG_MAX, "max.s32 r, x, y", .beside = POPC}, {0}};
    enum { MOST_WRONG = 6 };
    size_t compilations[2];
    for (size_t many = 0; many <= 1; many++) {
        const size_t wrong = many ? MOST_WRONG : 1;
        fuzz_settings *settings = stand_in_judging(faults, HAS_POPC);
        for (size_t i = 0; i < MOST_WRONG; i++) {
            stand_in_give(settings, i < wrong ? HAS_NEG : HARMLESS);
        }
        stand_in_done = (stand_in_work){0};
        hunt *state = hunt_open(settings->targets, 1, NULL, 1);
        hunt_verdict verdicts[MOST_WRONG + 1];
        hunt_examine(state, settings->given, MOST_WRONG + 1, false, verdicts);
        compilations[many] = stand_in_done.compilations;
        for (size_t i = 1; i <= wrong; i++) {
            ck_assert(verdicts[i].cause->reduced && verdicts[i].cause->only_when_packed);
        }
        ck_assert_uint_eq(verdicts[1].cause->bit_count, wrong);
        close_hunt(state, settings, verdicts);
    }
    ck_assert_uint_lt(compilations[1], 2 * MOST_WRONG * compilations[0]);
}

static const target_calls *plain_calls;

/* Joining two programs into one hides this fault. */
static module_outcome spoil_second_program(const program_target *target,
                                           const target_module *module, const target_launch *launch,
                                           problem *why) {
    const module_outcome outcome = plain_calls->run(target, module, launch, why);
    if (module->emitted.program_count == 2 && module->emitted.kernel_count == 1) {
        launch->outputs[module->emitted.programs[1].outputs.end] ^= 1;
    }
    return outcome;
}

TEST(a_neighbours_own_fault_does_not_explain_a_program) {
    static const planted_fault faults[] = {{.where = NEG_MAX, .computes = "mov.b32 r, y"}, {0}};
    fuzz_settings *settings = stand_in_judging(faults, HAS_NEG);
    stand_in_give(settings, HARMLESS);
    plain_calls = settings->targets[0].calls;
    const target_calls calls = {plain_calls->compile, spoil_second_program};
    settings->targets[0].calls = &calls;
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    hunt_verdict verdicts[2];
    hunt_examine(state, settings->given, 2, false, verdicts);
    ck_assert(verdicts[0].cause->reduced && !verdicts[1].cause->reduced);
    close_hunt(state, settings, verdicts);
}

static const struct {
    planted_fault faults[2];
    size_t blamed;
} compiler_hangs[] = {{{{NEG_MAX, .effect = FATE_COMPILER_HANG}}, 203},
                      {{{NEG_MAX, .effect = FATE_COMPILER_HANG, .beside = POPC}}, 200}};

TEST_EACH(a_compilers_hang_costs_three_timeouts_and_only_one_long_one_if_recorded, compiler_hangs) {
    enum { COUNT = 400 };
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.4.92", compiler_hangs[_i].faults);
    program_answer answers[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        stand_in_give(settings, i == 203 ? HAS_NEG : i == 200 ? HAS_POPC : HARMLESS);
        ck_assert(program_answer_of(&settings->given[i], &answers[i]));
    }
    const size_t blamed = compiler_hangs[_i].blamed;
    for (size_t recorded = 0; recorded <= 1; recorded++) {
        judge_pool pool = {settings->known, .spare_threads = 3};
        program_result results[COUNT];
        stand_in_done = (stand_in_work){0};
        judge_programs(&pool, settings->targets,
                       &(judge_request){settings->given, answers, .count = COUNT}, results);
        for (size_t i = 0; i < COUNT; i++) {
            ck_assert_int_eq(results[i].fate, i == blamed ? FATE_COMPILER_HANG : FATE_RIGHT);
        }
        ck_assert_uint_eq(stand_in_done.short_compiler_waits, 1 + recorded);
        ck_assert_uint_eq(stand_in_done.long_compiler_waits, 2 - recorded);
        ck_assert_int_eq(pool.spare_threads, 3);
        stand_in_know_end(settings, blamed, FATE_COMPILER_HANG);
        program_results_free(results, COUNT);
    }
    for (size_t i = 0; i < COUNT; i++) {
        program_answer_free(&answers[i]);
    }
    fuzz_settings_free(settings);
    free(settings);
}

TEST(each_of_several_hangs_in_a_module_is_blamed) {
    enum { COUNT = 400, EVERY = 130 };
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.4.92", compiler_hangs[0].faults);
    program_answer answers[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        stand_in_give(settings, i % EVERY < 2 ? HAS_NEG : HARMLESS);
        ck_assert(program_answer_of(&settings->given[i], &answers[i]));
    }
    program_result results[COUNT];
    judge_programs(NULL, settings->targets,
                   &(judge_request){settings->given, answers, .count = COUNT}, results);
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert_int_eq(results[i].fate, i % EVERY < 2 ? FATE_COMPILER_HANG : FATE_RIGHT);
        program_answer_free(&answers[i]);
    }
    program_results_free(results, COUNT);
    fuzz_settings_free(settings);
    free(settings);
}

static void compile_too_slowly_for_haste(const program_target *target, target_module *module) {
    const bool first = stand_in_done.compilations == 0;
    plain_calls->compile(target, module);
    if (module->emitted.program_count > 1 && (first || module->hasty)) {
        module->compiled.outcome = COMPILE_HUNG;
    }
}

TEST(a_kernel_that_was_slow_once_is_no_hang_even_beside_a_recorded_one) {
    fuzz_settings *settings = stand_in_judging(no_fault, HARMLESS);
    stand_in_give(settings, HAS_NEG);
    stand_in_know_end(settings, 1, FATE_COMPILER_HANG);
    plain_calls = settings->targets[0].calls;
    const target_calls calls = {compile_too_slowly_for_haste, plain_calls->run};
    settings->targets[0].calls = &calls;
    hunt *state = hunt_open(settings->targets, 1, settings->known, 1);
    hunt_verdict verdicts[2];
    hunt_examine(state, settings->given, 2, false, verdicts);
    ck_assert_int_eq(verdicts[0].result.fate, FATE_RIGHT);
    ck_assert_int_eq(verdicts[1].result.fate, FATE_RIGHT);
    close_hunt(state, settings, verdicts);
}

TEST(a_recorded_hang_on_the_gpu_costs_no_long_wait) {
    static const planted_fault faults[] = {{NEG_MAX, .effect = FATE_HANG}, {0}};
    cJSON_Delete(stand_in_run(stand_in_judging(faults, HAS_NEG), "report.json"));
    ck_assert_uint_gt(stand_in_done.long_gpu_waits, 0);
    ASSERT_STATUS(gpuconform("known record report.json --no-bundled-known --known ours.json"), 0);
    fuzz_settings *settings = stand_in_judging(faults, HARMLESS);
    stand_in_give(settings, HAS_NEG);
    stand_in_know(settings, file_text(scratch_path("ours.json")));
    stand_in_done = (stand_in_work){0};
    hunt *state = hunt_open(settings->targets, 1, settings->known, 1);
    hunt_verdict verdicts[2];
    hunt_examine(state, settings->given, 2, false, verdicts);
    hunt_finish(state);
    ck_assert_int_eq(verdicts[0].result.fate, FATE_RIGHT);
    ck_assert_ptr_nonnull(verdicts[1].cause->entry);
    ck_assert_uint_eq(stand_in_done.long_gpu_waits, 0);
    ck_assert_uint_eq(stand_in_done.compilations, 2);
    close_hunt(state, settings, verdicts);
}

static atomic_int compiling;
static atomic_bool overlapped;

static void compile_slowly(const program_target *target, target_module *module) {
    if (++compiling > 1 && module->hasty) {
        overlapped = true;
    }
    (void)usleep(overlapped ? 0 : 20000);
    plain_calls->compile(target, module);
    compiling--;
}

TEST(the_last_program_is_reduced_on_all_threads_to_the_same_form) {
    char ids[2][CAUSE_ID_SIZE];
    for (size_t threaded = 0; threaded <= 1; threaded++) {
        fuzz_settings *settings = stand_in_judging(pressure, long_program());
        plain_calls = settings->targets[0].calls;
        const target_calls calls = {compile_slowly, plain_calls->run};
        if (threaded) {
            settings->targets[0].calls = &calls;
            settings->jobs = 8;
        }
        cJSON *report = stand_in_run(settings, "report.json");
        const result_facts found = first_failure(report, "13.4");
        format_into(ids[threaded], CAUSE_ID_SIZE, "%s %zu", found.finding.id,
                    strlen(found.finding.program));
        cJSON_Delete(report);
    }
    ck_assert(overlapped);
    ck_assert_str_eq(ids[0], ids[1]);
}

static atomic_bool shown_reducing;

static void note_progress(const void *context, hunt *state) {
    (void)context;
    if (strstr(hunt_progress_of(state).activity, "reducing") != NULL) {
        shown_reducing = true;
    }
}

static void compile_once_shown(const program_target *target, target_module *module) {
    while (module->hasty && !shown_reducing) {
        (void)usleep(1000);
    }
    plain_calls->compile(target, module);
}

TEST(progress_is_shown_while_every_thread_waits) {
    static const planted_fault faults[] = {{.where = "add.s32 r, x, y", .computes = "mov.b32 r, y"},
                                           {0}};
    fuzz_settings *settings = stand_in_judging(faults, HARMLESS);
    plain_calls = settings->targets[0].calls;
    const target_calls calls = {compile_once_shown, plain_calls->run};
    settings->targets[0].calls = &calls;
    program_generator *generator = program_generator_new(&settings->policy);
    const hunt_plan plan = {generator, 1, .stride = 1, .end_program = 20, .show = note_progress};
    hunt *state = hunt_open(settings->targets, 1, NULL, 1);
    hunt_tally tally = {0};
    hunt_run(state, &plan, &tally);
    ck_assert(shown_reducing);
    ck_assert_str_eq(hunt_progress_of(state).activity, "");
    program_generator_free(generator);
    close_hunt(state, settings, NULL);
}

static double usual_seconds[2];

static void compile_in_a_second(const program_target *target, target_module *module) {
    usual_seconds[stand_in_done.compilations] = module->usual_seconds;
    plain_calls->compile(target, module);
    module->compiled.cpu_seconds = 1;
}

TEST(a_modules_timeout_follows_what_those_before_it_took) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.4.92", no_fault);
    plain_calls = settings->targets[0].calls;
    const target_calls calls = {compile_in_a_second, plain_calls->run};
    settings->targets[0].calls = &calls;
    settings->programs = 2 * (int64_t)hunt_per_module(&settings->policy);
    cJSON_Delete(stand_in_run(settings, "report.json"));
    ck_assert_double_eq(usual_seconds[0], 0);
    ck_assert_double_eq_tol(usual_seconds[1], 1, 0.5);
}

static hunt *timed;
static double least_time_left;

/* As if each compiler took until just before the deadline. */
static void compile_until_late(const program_target *target, target_module *module) {
    const double left = timed->pool.deadline - monotonic_seconds();
    least_time_left = left < least_time_left ? left : least_time_left;
    timed->pool.deadline = monotonic_seconds() + HUNT_GRACE_SECONDS / 8.0;
    plain_calls->compile(target, module);
}

TEST(each_of_many_compilers_has_time_for_the_last_module) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.3.33", no_fault);
    stand_in_add(settings, "13.4.92", no_fault);
    plain_calls = settings->targets[0].calls;
    const target_calls calls = {compile_until_late, plain_calls->run};
    settings->targets[0].calls = settings->targets[1].calls = &calls;
    program_generator *generator = program_generator_new(&settings->policy);
    const hunt_plan plan = {generator, 1, .stride = 1, .end_program = 4, .seconds = 60};
    timed = hunt_open(settings->targets, 2, NULL, 1);
    least_time_left = HUNT_GRACE_SECONDS;
    hunt_tally tallies[2] = {0};
    hunt_run(timed, &plan, tallies);
    ck_assert_uint_eq(tallies[1].judged, plan.end_program);
    ck_assert_double_gt(least_time_left, HUNT_GRACE_SECONDS / 4.0);
    program_generator_free(generator);
    close_hunt(timed, settings, NULL);
}
