/* What `make conform` makes of its steps' exit codes, with a script standing in for the program. */
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void prepare_gate(void) {
    scratch_link("program", checkout_path("tests/unit/make/stand-in.sh"));
    scratch_link("gate", checkout_path("harness/gate/gate.sh"));
    ASSERT_STATUS(RUN_IN_SCRATCH("mkdir", "-p", "build/chosen"), 0);
    scratch_file("build/chosen/cuda", "build/builds/x\n");
    scratch_file("build/chosen/toolchains", "12.4.131 12.4\n13.2.86 13.2\n");
    setenv("ACCEPT", "", 1);
}

TEST_SUITE_WITH_SET_UP("make-gate", prepare_gate);

static program_run gate(const char *settings, const char *step) {
    const char *words = text_of("PROGRAM=./program REPORT=report.json PROFILE=quick REQUIRE_GPU=1 "
                                "FROM= TO= BASELINE= %s ./gate %s",
                                settings, step);
    return run_program(scratch_folder(), words_of("env", words));
}

static const char CONFORM[] = "conform build/chosen/cuda";

static const struct {
    const char *settings;
    int status;
} OUTCOMES[] = {
    {"", 0},
    {"EXIT_run=1", 1},
    {"EXIT_run=3", 3},
    {"EXIT_run=137", 137},
    {"EXIT_scan=1", 1},
    {"EXIT_scan=1 EXIT_run=3", 1},
    {"EXIT_scan=3 REQUIRE_GPU=0", 0},
    {"FROM=12.4 TO=13.2 EXIT_diff=1", 1},
    {"FROM=12.4 TO=13.2 EXIT_run=1", 1},
    {"FROM=12.4 TO=13.2 EXIT_run=1 EXIT_diff=3", 1},
    {"BASELINE=old.json EXIT_diff=2", 2},
};

TEST_EACH(a_step_that_fails_fails_the_gate, OUTCOMES) {
    ASSERT_STATUS(gate(OUTCOMES[_i].settings, CONFORM), OUTCOMES[_i].status);
}

TEST(no_gpu_is_allowed_only_when_none_is_required) {
    ASSERT_LACKS(gate("REQUIRE_GPU=1", CONFORM).out, "--allow-no-gpu");
    ASSERT_CONTAINS(gate("REQUIRE_GPU=0", CONFORM).out, "--allow-no-gpu");
}

TEST(the_diff_gets_full_versions_and_what_is_accepted) {
    setenv("ACCEPT", "a b", 1);
    ASSERT_CONTAINS(gate("FROM=12.4 TO=13.2", CONFORM).out,
                    "diff report.json --from 12.4.131 --to 13.2.86 --accept a --accept b");
}

TEST(the_run_leaves_only_the_findings_of_both_sides_to_the_diff) {
    ASSERT_CONTAINS(gate("FROM=12.4 TO=13.2", CONFORM).out,
                    "--allow-findings 12.4.131 --allow-findings 13.2.86");
    ASSERT_LACKS(gate("", CONFORM).out, "--allow-findings");
}

/* Its runner has no compiler, so it must not ask for new programs. */
TEST(the_program_takes_the_run_of_the_upgrade_workflow) {
    static const char program[] = "gpuconform/bin/gpuconform";
    const char *flags =
        strstr(file_text(".github/workflows/upgrade-gate.yml"), text_of("%s run", program));
    ck_assert_ptr_nonnull(flags);
    flags += strlen(program);
    flags = text_of("%.*s", (int)(strstr(flags, "\n      - ") - flags), flags);
    ASSERT_LACKS(flags, "--fuzz");
    const char *line =
        text_of("FROM=12.4.131 TO=13.2.86; '%s' %s --build host --subject topk/dispatch "
                "--shape topk/f32/random/n=8,k=2",
                checkout_path(GPUCONFORM_PROGRAM), flags);
    ASSERT_STATUS(RUN_IN_SCRATCH("sh", "-c", line), 0);
    ASSERT_CONTAINS(file_text(scratch_path("results/report.json")), "topk/dispatch");
}

TEST(the_last_report_goes_before_the_build_but_can_be_the_baseline) {
    scratch_file("report.json", "green");
    ASSERT_STATUS(gate("BASELINE=report.json", "begin"), 0);
    ck_assert_int_ne(access(scratch_path("report.json"), F_OK), 0);
    ck_assert_str_eq(file_text(scratch_path("build/chosen/baseline.json")), "green");
    ASSERT_STATUS(gate("BASELINE=report.json", "begin"), 2);
}

TEST(the_last_report_is_not_moved_onto_the_baseline) {
    const char *baseline = scratch_file("build/chosen/previous-report.json", "older");
    scratch_file("report.json", "newer");
    ASSERT_STATUS(gate("BASELINE=build/chosen/previous-report.json", "begin"), 0);
    ck_assert_str_eq(file_text(baseline), "older");
    ck_assert_int_ne(access(scratch_path("report.json"), F_OK), 0);
}

TEST(a_report_that_another_run_is_writing_is_left_alone) {
    scratch_file("report.json", "running");
    ASSERT_STATUS(gate("flock report.json.journal", "begin"), 3);
    ck_assert_str_eq(file_text(scratch_path("report.json")), "running");
}

static const struct {
    const char *settings;
    const char *message;
} BAD_SETTINGS[] = {
    {"PROFILE=fast", "quick or full"}, {"REQUIRE_GPU=yes", "0 or 1"},
    {"LEVELS=4", "from 0 to 3"},       {"ARCH=90", "sm_80 sm_90"},
    {"FROM=12.4", "go together"},      {"ACCEPT=lane1", "ACCEPT needs"},
    {"FETCH_LIBRARIES=yes", "0 or 1"},
};

TEST_EACH(a_bad_variable_stops_make_at_once, BAD_SETTINGS) {
    program_run run = RUN_PROGRAM("env", "MAKEFLAGS=", "make", "help", BAD_SETTINGS[_i].settings);
    ASSERT_STATUS(run, 2);
    ASSERT_CONTAINS(run.err, BAD_SETTINGS[_i].message);
}

TEST(an_upgrade_gets_its_pages_and_loses_the_older_ones) {
    const char *page = scratch_file("upgrade.md", "pass");
    ASSERT_STATUS(gate("", "begin"), 0);
    ck_assert_int_ne(access(page, F_OK), 0);
    ASSERT_CONTAINS(
        gate("FROM=12.4 TO=13.2 AUDIT=a.json", text_of("%s --known k.json", CONFORM)).out,
        "--audit a.json --known k.json --markdown ./upgrade.md --html ./upgrade.html "
        "--junit ./upgrade.junit.xml --json ./upgrade.decision.json");
}

TEST_EACH(a_bad_variable_leaves_no_older_report, BAD_SETTINGS) {
    static const char *const parts[] = {"Makefile", "harness",   "kernels",
                                        "python",   "reference", "tests"};
    for (size_t i = 0; i < sizeof parts / sizeof parts[0]; i++) {
        scratch_link(parts[i], checkout_path(parts[i]));
    }
    ASSERT_STATUS(RUN_IN_SCRATCH("mkdir", "-p", "reports/latest"), 0);
    const char *report = scratch_file("reports/latest/report.json", "green");
    ASSERT_STATUS(
        RUN_IN_SCRATCH("env", "MAKEFLAGS=", "make", "-n", "conform", BAD_SETTINGS[_i].settings), 2);
    ck_assert_int_eq(access(report, F_OK), 0);
    ASSERT_STATUS(RUN_IN_SCRATCH("env", "MAKEFLAGS=", "make", "conform", BAD_SETTINGS[_i].settings),
                  2);
    ck_assert_int_ne(access(report, F_OK), 0);
}
