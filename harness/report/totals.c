/* Counts a report's results, and gives its verdict and exit code. */
#include "harness/report/totals.h"

#include "harness/report/facts.h"

static void count_not_run(totals *counts, const result_facts *result) {
    counts->not_run += result->status == STATUS_NOT_RUN;
    counts->wanting_gpu += result->wants_gpu;
}

totals report_totals(const cJSON *report) {
    report_facts facts = report_facts_read(report);
    totals counts = {.finished = facts.finished};
    cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_get(report, "results")) {
        const status value = result_status(item);
        counts.by_status[value]++;
        counts.failures += status_fails(value);
        counts.judged += status_is_judged(value);
        if (value == STATUS_NOT_RUN) {
            const result_facts result = result_read(item);
            counts.chosen_for_gpu += result.wants_gpu && !result.whole_build;
            count_not_run(&counts, &result);
        }
    }
    size_t missed = 0;
    for (size_t i = 0; i < facts.self_check_count; i++) {
        count_not_run(&counts, &facts.self_checks[i]);
        missed += self_check_missed(&facts.self_checks[i]);
    }
    for (size_t i = 0; i < facts.check_count; i++) {
        counts.failed_checks += !facts.checks[i].holds;
    }
    /* Each miss has a failed check, unless the run ended before its checks were made. */
    if (missed > counts.failed_checks) {
        counts.failed_checks = missed;
    }
    report_facts_free(&facts);
    return counts;
}

static exit_code exit_code_of(const totals *counts, bool allow_no_gpu) {
    if (counts->failures > 0 || counts->failed_checks > 0) {
        return EXIT_DISCREPANCY;
    }
    const size_t excused = allow_no_gpu ? counts->wanting_gpu : 0;
    /* A note that there is no GPU does not make an empty selection into a run. */
    const bool selected = counts->judged > 0 || (allow_no_gpu && counts->chosen_for_gpu > 0);
    return counts->finished && counts->not_run == excused && selected ? EXIT_HOLDS
                                                                      : EXIT_INCOMPLETE;
}

void report_total(cJSON *report) {
    const totals counts = report_totals(report);
    cJSON *by_status = cJSON_CreateObject();
    for (size_t i = 0; i < STATUS_COUNT; i++) {
        cJSON_AddNumberToObject(by_status, status_name((status)i), (double)counts.by_status[i]);
    }
    json_set(report, "totals", by_status);
    const exit_code code = exit_code_of(&counts, false);
    const char *verdict = code == EXIT_DISCREPANCY ? "fail" : "incomplete";
    json_set_string(report, "verdict", code == EXIT_HOLDS ? "pass" : verdict);
}

exit_code report_exit_code(const cJSON *report, bool allow_no_gpu) {
    const totals counts = report_totals(report);
    return exit_code_of(&counts, allow_no_gpu);
}
