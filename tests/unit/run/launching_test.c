/* Streams, graphs and kept workspaces: a right use passes, and each wrong one is named. */
#include "tests/unit/run/runs.h"

TEST_SUITE_WITH_SET_UP("launching", prepare_runs);

#define SCATTER " --shape scatter/u32/repeats/op=add,n=9,updates=30"
#define LAUNCHING " --subject-lib " TEST_LIBRARY("launching") SCATTER

static const struct {
    const char *subject;
    const char *status;
    const char *says;
} uses[] = {
    {"stream", "pass", ""},
    {"graph", "pass", ""},
    {"kept", "pass", ""},
    {"graph-kept", "pass", ""},
    {"stream-waits", "pass", ""},
    {"stream-reads-on-host", "pass", ""},
    {"zeroed-leaves-sums", "pass", ""},
    {"graph-declines", "pass", ""},
    {"default-stream", "fail", "wrong-"},
    {"clears-elsewhere", "fail", ""},
    {"graph-waits", "crash", "cannot be captured in a CUDA graph"},
    {"graph-reads-on-host", "fail", "right at first, but wrong when replayed from a graph"},
    {"leaves-sums", "fail", "right at first, but wrong after calls on other inputs"},
    {"trusts-old-size", "fail",
     "call 2 of 4, which has other inputs (scatter/u32/repeats/op=add,n=5,"},
};

TEST_EACH(each_use_of_a_stream_graph_or_workspace_gets_its_status, uses) {
    use_fake_gpu("fine");
    const program_run run = gpuconform(RUN LAUNCHING " --subject test/%s", uses[_i].subject);
    ASSERT_STATUS(run, same_string(uses[_i].status, "pass") ? 0 : 1);
    ck_assert_str_eq(statuses(scratch_report()), uses[_i].status);
    ASSERT_CONTAINS(file_text(scratch_path("report.json")), uses[_i].says);
}

static const struct {
    const char *subject;
    bool bundled;
    const char *status;
} arrivals[] = {
    {"own-stream", false, "pass"}, {"own-stream", true, "fail"}, {"kept", true, "pass"},
    {"stream", true, "pass"},      {"graph", true, "pass"},
};

TEST_EACH(only_a_bundled_subject_on_the_default_stream_is_called_before_its_inputs_arrive,
          arrivals) {
    use_fake_gpu("lagging");
    FAKE_BUILD("12.4.131-sm_90-O3", "library", "launching");
    gpuconform(RUN "%s --subject test/%s",
               arrivals[_i].bundled ? "--builds-dir builds" SCATTER : LAUNCHING,
               arrivals[_i].subject);
    ck_assert_str_eq(statuses(scratch_report()), arrivals[_i].status);
}

TEST(a_stale_workspace_shrinks_and_replays_in_a_new_process) {
    use_fake_gpu("fine");
    ASSERT_STATUS(gpuconform("run --report report.json" LAUNCHING " --subject test/leaves-sums"),
                  1);
    const cJSON *shrunk =
        json_get(json_get(result_at(scratch_report(), 0), "discrepancy"), "shrunk");
    ck_assert_str_eq(json_string(shrunk, "case"), "scatter/u32/repeats/op=add,n=1,updates=2");
    ASSERT_STATUS(run_replay(scratch_folder(), json_string(shrunk, "replay")), 1);
}

TEST(each_repeat_starts_from_a_zeroed_workspace) {
    use_fake_gpu("fine");
    ASSERT_STATUS(gpuconform(RUN LAUNCHING " --subject test/leaves-sums --repeat 3"), 1);
    ASSERT_CONTAINS(file_text(scratch_path("report.json")), "right at first");
    ASSERT_STATUS(gpuconform(RUN LAUNCHING " --subject test/graph-kept --repeat 3"), 0);
}

/* Each subject lets the zeros tie at some time, and the known list expects that of `total`. */
static const struct {
    const char *subject;
    int code;
    const char *status;
} changes[] = {
    {"open/always", 0, "pass"},     {"open/later", 1, "fail"},  {"total/always", 0, "known"},
    {"total/at-first", 1, "fail"},  {"total/later", 1, "fail"}, {"open/unstable", 0, "pass"},
    {"open/not-stable", 1, "fail"},
};

TEST_EACH(both_calls_on_a_cases_own_inputs_must_follow_one_rule_or_one_entry, changes) {
    scratch_file("known.json",
                 "{\"format\": 1, \"entries\": [{\"id\": \"zeros\", \"kind\": \"paths-disagree\","
                 " \"title\": \"t\", \"workaround\": \"w\", \"releases\": [\"test 1\"],"
                 " \"subjects\": [{\"name\": "
                 "\"test/total/*\", \"signature\": {\"kind\": \"contract\", "
                 "\"words\": \"order=radix\"}}]}]}");
    const program_run run =
        gpuconform(RUN "--known known.json --shape sort/f32/zeros/n=64 --subject test/%s "
                       "--subject-lib %s",
                   changes[_i].subject, TEST_LIBRARY("changing_order"));
    ck_assert_str_eq(statuses(scratch_report()), changes[_i].status);
    ASSERT_STATUS(run, changes[_i].code);
}
