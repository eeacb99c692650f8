/* The pages of `diff`: each form has the verdict of the comparison, and never that of the run. */
#include "tests/unit/reports/sample.h"

TEST_SUITE("decision");

static const char *upgrade(const char *old, const char *new) {
    cJSON *report = sample_report();
    sample_result(report, SOME_CASE, "kernel/steady", OLD_O3, "pass");
    sample_result(report, SOME_CASE, "kernel/steady", NEW_O3, "pass");
    sample_result(report, SOME_CASE, "kernel/a", OLD_O3, old);
    if (new != NULL) {
        sample_result(report, SOME_CASE, "kernel/a", NEW_O3, new);
    }
    return sample_save(report, "both.json");
}

static program_run page(const char *report, const char *form, const char *flag) {
    return COMMAND("diff", report, "--from=12.4", "--to=13.0", "--no-bundled-known", form, "-",
                   flag);
}

static const struct {
    const char *old;
    const char *new;
    exit_code code;
    const char *verdict;
    const char *heading;
    const char *counts;
} outcomes[] = {
    {"pass", "known", EXIT_DISCREPANCY, "fail", "What it brings", "failures=\"2\" errors=\"0\""},
    {"pass", "fail", EXIT_DISCREPANCY, "fail", "What it brings", "failures=\"2\" errors=\"0\""},
    {"pass", NULL, EXIT_DISCREPANCY, "fail", "What else got worse", "failures=\"2\" errors=\"0\""},
    {"pass", "skip", EXIT_DISCREPANCY, "fail", "What else got worse",
     "failures=\"2\" errors=\"0\""},
    {"pass", "not-run", EXIT_INCOMPLETE, "incomplete", "proves nothing",
     "failures=\"0\" errors=\"2\""},
    {"known", "pass", EXIT_HOLDS, "pass", "What it cures", "failures=\"0\" errors=\"0\""},
    {"known", "known", EXIT_HOLDS, "pass", "What stays wrong", "failures=\"0\" errors=\"0\""}};

TEST_EACH(the_job_page_and_junit_fail_when_the_upgrade_does, outcomes) {
    const char *report = upgrade(outcomes[_i].old, outcomes[_i].new);
    const char *verdict = outcomes[_i].verdict;
    const program_run markdown = page(report, "--markdown", NULL);
    ASSERT_STATUS(markdown, outcomes[_i].code);
    ck_assert(
        starts_with(markdown.out, text_of("## From CUDA 12.4.131 to CUDA 13.0.88: %s\n", verdict)));
    ASSERT_CONTAINS(markdown.out, outcomes[_i].heading);
    ASSERT_CONTAINS(page(report, "--html", NULL).out, text_of("<h1><span class=\"%s\">", verdict));
    ASSERT_CONTAINS(page(report, "--junit", NULL).out, outcomes[_i].counts);
    ASSERT_CONTAINS(page(report, "--json", NULL).out, text_of("\"verdict\":\t\"%s\"", verdict));
}

TEST(an_accepted_miscompile_is_shown_and_is_no_failure) {
    const char *report = upgrade("pass", "known");
    ASSERT_CONTAINS(page(report, "--junit", "--accept=bug").out,
                    "failures=\"0\" errors=\"0\" skipped=\"1\"");
    ASSERT_CONTAINS(page(report, "--markdown", "--accept=bug").out, "1 new fault (1 accepted)");
}

TEST(a_refused_comparison_leaves_no_older_page_and_an_unwritten_page_is_no_pass) {
    const char *report = upgrade("pass", "pass");
    const char *older = scratch_file("page.md", "pass");
    ASSERT_STATUS(COMMAND("diff", report, "--from=12.4", "--to=13.5", "--markdown", older),
                  EXIT_BAD_INPUT);
    ASSERT_STATUS(RUN_PROGRAM("test", "-e", older), 1);
    ASSERT_STATUS(COMMAND("diff", report, "--from=12.4", "--to=13.0", "--html", "/dev/full"),
                  EXIT_INCOMPLETE);
}

/* 13.1.115 has no record, and so is no better. */
TEST(a_cause_has_its_trigger_and_the_advice_names_a_release_that_was_tested) {
    const char *list = sample_list_file(
        "ours.json", BUG_ENTRY
        ", 'trigger': 'neg a; max <b>', 'plain_cpp': true, "
        "'seen': [{'version': '13.0.88', 'arch': 'sm_90', 'level': 3}], "
        "'fixed': [{'version': '13.2.51', 'arch': 'sm_90', 'level': 3}]}, "
        "{'id': 'other', 'kind': 'miscompile', 'title': 'T', 'workaround': 'W', 'repro': 'bug', "
        "'subjects': [{'name': 'repro/bug/x', 'signature': {'kind': 'exact', 'array': 'words', "
        "'elements': ['9']}}], "
        "'seen': [{'version': ['12.4.131', '13.1.115'], 'arch': 'sm_90', 'level': 3}]}");
    const program_run run = page(upgrade("pass", "known"), "--html", text_of("--known=%s", list));
    ASSERT_STATUS(run, EXIT_DISCREPANCY);
    ASSERT_CONTAINS(run.out, "<pre>neg a\nmax &lt;b&gt;</pre>");
    ASSERT_CONTAINS(run.out, "on sm_90. Plain C++ reaches it.");
    ASSERT_CONTAINS(run.out, "Avoid it.");
    ASSERT_CONTAINS(run.out, "The nearest better release is 13.2.51");
    ASSERT_CONTAINS(run.out, "neither met nor ruled out: other.");
}

static const struct {
    const char *wrong_in;
    exit_code code;
    const char *words;
} audits[] = {{"'" NEW_O3 "'", EXIT_DISCREPANCY, "it was right before"},
              {"'" OLD_O3 "', '" NEW_O3 "'", EXIT_HOLDS, "it was wrong before, too"},
              {"'" OLD_O3 "'", EXIT_HOLDS, "Not seen to be hit"}};

TEST_EACH(own_code_that_is_newly_wrong_fails_the_upgrade, audits) {
    cJSON *audit = sample_with(sample_report(),
                               text_of("{'audit': {'compilers': ["
                                       "{'path': 'a', 'kind': 'ptxas', 'known': [], 'version': "
                                       "'12.4.131', 'slices_run': 8, 'builds': ['" OLD_O3 "']},"
                                       "{'path': 'b', 'kind': 'ptxas', 'known': [], 'version': "
                                       "'13.0.88', 'slices_run': 8, 'builds': ['" NEW_O3 "']}],"
                                       "'ptx': {'kernels': 1, 'slices': 8}, 'wrong_slices': "
                                       "[{'id': 's-1', 'cause': 'p-1', 'wrong_in': [%s],"
                                       "'sites': [{'kernel': 'clamp', 'file': 'a.ptx'}]}]}}",
                                       audits[_i].wrong_in));
    const program_run run = page(upgrade("pass", "pass"), "--markdown",
                                 text_of("--audit=%s", sample_save(audit, "audit.json")));
    ASSERT_STATUS(run, audits[_i].code);
    ASSERT_CONTAINS(run.out, audits[_i].words);
    ASSERT_LACKS(run.out, "The audit is incomplete");
    sample_with(audit, "{'finished': false}");
    const program_run cut_short = page(upgrade("pass", "pass"), "--markdown",
                                       text_of("--audit=%s", sample_save(audit, "audit.json")));
    ASSERT_CONTAINS(cut_short.out, "The audit is incomplete");
}

TEST(the_pages_of_a_real_matrix_name_every_miscompile_that_it_shows) {
    static const char *const ids[] = {"lane1", "neg-max3",    "add16x2",
                                      "abs16", "peer-atomic", "cluster-loop"};
    const program_run run = RUN_GPUCONFORM("diff", "tests/fixtures/format-1/matrix.json.gz",
                                           "--from=12.4.1", "--to=13.2", "--markdown=-");
    ASSERT_STATUS(run, EXIT_DISCREPANCY);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        ASSERT_CONTAINS(run.out, text_of("<code>%s</code>", ids[i]));
    }
    ASSERT_CONTAINS(run.out, "(low 1, high 2)");
}

TEST(a_pass_on_the_host_is_not_named_after_a_toolchain_that_never_ran) {
    cJSON *report = sample_report();
    sample_result(report, SOME_CASE, "kernel/a", "host", "pass");
    sample_with(sample_result(report, SOME_CASE, "kernel/a", NEW_O3, "not-run"),
                "{'wants': 'gpu'}");
    const program_run run =
        COMMAND("diff", sample_save(report, "a.json"), sample_save(report, "b.json"),
                "--allow-no-gpu", "--markdown=-");
    ck_assert(starts_with(run.out, "## From host to host: pass\n"));
    ASSERT_CONTAINS(run.out, "1 result that did not run.");
}
