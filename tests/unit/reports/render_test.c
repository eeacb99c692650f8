/* `render`: names stay text, and no form looks greener than the report. */
#include "tests/unit/reports/sample.h"

TEST_SUITE("render");

static const char *rendered(cJSON *report, const char *flag) {
    const program_run run = COMMAND("render", sample_save(report, "report.json.gz"), flag, "-");
    ASSERT_STATUS(run, EXIT_HOLDS);
    return run.out;
}

static const char *const forms[] = {"--junit", "--markdown", "--html"};

TEST_EACH(names_and_messages_stay_text, forms) {
    static const char text[] = "<b&\"]]>\001[a](b)";
    cJSON *report = sample_report();
    json_set_string(report, "tool", text);
    cJSON *result = sample_result(report, text, text, text, "fail");
    json_set_string(result, "suite", text);
    cJSON *discrepancy = json_get(result, "discrepancy");
    json_set_string(discrepancy, "message", text);
    static const char *const keys[] = {"array", "expected", "actual", "actual_value", "note"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_set_string(json_get(discrepancy, "examples")->child, keys[i], text);
    }
    const char *output = rendered(report, forms[_i]);
    ASSERT_CONTAINS(output, "&lt;b&amp;");
    ASSERT_LACKS(output, "<b&");
    ASSERT_LACKS(output, "]]>");
    ASSERT_LACKS(output, "\001");
    ASSERT_LACKS(output, same_string(forms[_i], "--markdown") ? "[a](b)" : "&amp;\"");
}

TEST(junit_counts_every_result_and_the_verdict) {
    static const char *const statuses[] = {"pass", "known", "skip", "fail", "crash", "not-run"};
    cJSON *report = sample_report();
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        sample_result(report, statuses[i], "kernel/a", NEW_O3, statuses[i]);
    }
    const char *xml = rendered(report, "--junit");
    ASSERT_CONTAINS(xml, "tests=\"7\" failures=\"2\" errors=\"2\" skipped=\"2\"");
    ASSERT_CONTAINS(xml, "<skipped message=\"known bug: a wrong word\">");
}

TEST(junit_of_an_empty_run_is_not_green) {
    ASSERT_CONTAINS(rendered(sample_report(), "--junit"), "<error type=\"incomplete\"");
}

TEST(the_table_of_miscompiles_says_only_what_ran) {
    static const char *const runs[][2] = {{"12.0.76-sm_90-O3", "pass"},
                                          {OLD_O0, "pass"},
                                          {OLD_O3, "known"},
                                          {"12.6.85-sm_90-O1", "pass"},
                                          {"12.6.85-sm_90-O3", "known"},
                                          {"12.10.1-sm_90-O0", "pass"},
                                          {"12.10.1-sm_90-O3", "fail"},
                                          {NEW_O3, "pass"}};
    cJSON *report = sample_report();
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        sample_result(report, REPRO_CASE, "repro/bug/line", runs[i][0], runs[i][1]);
    }
    ASSERT_CONTAINS(rendered(report, "--miscompiles"), "| ptxas | bug |\n"
                                                       "|---|---|\n"
                                                       "| 12.0.76 | right |\n"
                                                       "| 12.4.131 | **wrong** |\n"
                                                       "| 12.6.85 | **wrong for sm\\_90 -O3** |\n"
                                                       "| 12.10.1 | no result |\n"
                                                       "| 13.0.88 | fixed |\n");
}

static const char *const omissions[][2] = {
    {"{'left_out': [{'name': 'repros/bug', 'reason': 'built for sm_90a only with PROFILE=full'}]}",
     "| 13.0.88 | right |"},
    {"{'left_out': [{'name': 'repros/bug', 'reason': 'not in KERNEL_GROUPS'}]}",
     "| 13.0.88 | right in 1 of 2 builds |"},
    {"{'left_out': [{'name': 'repros/bug', 'reason': 'KERNEL_GROUPS', 'cause': 'profile'}]}",
     "| 13.0.88 | right |"},
    {"{'left_out': []}", "| 13.0.88 | right in 1 of 2 builds |"},
};

TEST_EACH(a_build_without_the_repro_counts_unless_it_leaves_that_to_full, omissions) {
    static const char further[] = "13.0.88-sm_90a-O3";
    cJSON *report = sample_report();
    sample_result(report, REPRO_CASE, "repro/bug/line", NEW_O3, "pass");
    sample_result(report, REPRO_CASE, "repro/other/line", further, "pass");
    sample_with(cJSON_GetArrayItem(json_get(report, "builds"), 1), omissions[_i][0]);
    ASSERT_CONTAINS(rendered(report, "--miscompiles"), omissions[_i][1]);
}

TEST(the_page_draws_the_boundary_and_marks_the_wrong_bits) {
    cJSON *report = sample_report();
    sample_with(sample_result(report, "topk/f32/a/n=1023,k=1", "topk/a", NEW_O3, "pass"),
                "{'path': 'sort', 'suite': 'shapes'}");
    sample_with(sample_result(report, "topk/f32/a/n=1024,k=1", "topk/a", NEW_O3, "fail"),
                "{'path': 'fast', 'suite': 'shapes'}");
    const char *page = rendered(report, "--html");
    ASSERT_CONTAINS(page, "<th>13.0.88</th><td class=\"fail\" title=\"1 pass, 1 fail\">");
    ASSERT_CONTAINS(page, "<td class=\"edge-right path0\" title=\"sort: pass\">");
    ASSERT_CONTAINS(page, "<td class=\"path1\" title=\"fast: fail\">");
    ASSERT_CONTAINS(page, "<td>0000 1<mark>0</mark>01 </td>");
    ASSERT_LACKS(page, "src=");
    ASSERT_LACKS(page, "href=");
}

TEST(a_real_matrix_gives_a_table_of_versions_and_miscompiles) {
    program_run run =
        COMMAND("render", "tests/fixtures/format-1/matrix.json.gz", "--miscompiles", "-");
    ASSERT_STATUS(run, 0);
    ASSERT_CONTAINS(run.out, "| ptxas | lane1 | neg-max3 | add16x2 |");
    ASSERT_CONTAINS(run.out, "| 12.4.131 | **wrong** | right | **wrong** |");
    ASSERT_CONTAINS(run.out, "| 13.4.92 | **wrong** | fixed | fixed |");
}

TEST(junit_stays_under_ten_megabytes_and_keeps_its_failures) {
    enum { RESULTS = 3000, NAME_LENGTH = 4000, LIMIT = 10000000 };
    cJSON *report = sample_report();
    const char *subject = text_of("kernel/%0*d", NAME_LENGTH, 0);
    for (int i = 0; i < RESULTS; i++) {
        sample_result(report, text_of("topk/f32/random/n=%d,k=1", i + 1), subject, NEW_O3, "pass");
    }
    sample_result(report, SOME_CASE, "kernel/last", NEW_O3, "fail");
    const char *xml = COMMAND("render", sample_save(report, "large.json"), "--junit", "-").out;
    ck_assert_uint_lt(strlen(xml), LIMIT);
    ASSERT_CONTAINS(xml, "name=\"pass results [" NEW_O3 "]\"");
    ASSERT_CONTAINS(xml, "name=\"" SOME_CASE " [" NEW_O3 "]\"><failure");
}

TEST(a_pass_with_wrong_results_says_so_first_and_is_not_green) {
    cJSON *report = sample_report();
    sample_result(report, SOME_CASE, "kernel/a", NEW_O3, "known");
    const char *html = COMMAND("render", sample_save(report, "known.json"), "--html", "-").out;
    ASSERT_CONTAINS(html, "<span class=\"known\">pass</span> No new fault, but known bugs");
    ASSERT_CONTAINS(html, "1 result is wrong because of 1 known bug.");
    ck_assert(starts_with(sample_summary(report), "answer      No new fault, but known bugs"));
}

TEST(the_grid_has_no_empty_row_and_no_bare_star) {
    cJSON *report = sample_report();
    sample_result(report, SOME_CASE, "kernel/a", NEW_O3, "pass");
    json_set(report, "results", cJSON_CreateArray());
    sample_result(report, "*", "*", "*", "not-run");
    cJSON_DeleteItemFromArray(json_get(report, "builds"), 1);
    const char *page = rendered(report, "--html");
    ASSERT_CONTAINS(page, "<tr><th>every build</th><td class=\"not-run\"");
    ASSERT_LACKS(page, "<tr><th>13.0.88</th>");
}
