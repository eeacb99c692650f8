/* Counts the findings of a report. */
#ifndef TESTS_UNIT_FUZZING_FINDINGS_H
#define TESTS_UNIT_FUZZING_FINDINGS_H

#include "harness/fuzzing/results.h"
#include "harness/report/report.h"

typedef struct findings {
    size_t failed;
    size_t known;
    result_facts last_failed;
    result_facts last_known;
} findings;

static inline findings findings_of(const cJSON *report) {
    findings found = {0};
    cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_get(report, "results")) {
        const result_facts result = result_read(item);
        if (result.finding.json != NULL && result.status == STATUS_FAIL) {
            found.failed++;
            found.last_failed = result;
        } else if (result.finding.json != NULL) {
            found.known++;
            found.last_known = result;
        }
    }
    return found;
}

#endif
