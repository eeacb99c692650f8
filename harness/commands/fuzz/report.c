/* Runs the hunt that `fuzz` was asked for, and makes an ordinary report of it. */
#include "harness/report/report.h"
#include "harness/base/memory.h"
#include "harness/base/outline.h"
#include "harness/base/system.h"
#include "harness/commands/fuzz/fuzz.h"
#include "harness/fuzzing/results.h"
#include "harness/run/progress.h"
#include "harness/verdict/conclude.h"
#include "harness/worker/supervisor.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { SAVE_EVERY_SECONDS = 20 };

typedef struct fuzz_run {
    const fuzz_settings *settings;
    run_journal *journal;
    const cJSON *head;
    double started;
    progress *meter;
    double *next_saved;
} fuzz_run;

static cJSON *describe_selection(const fuzz_settings *settings) {
    cJSON *selection = cJSON_CreateObject();
    json_set_string(selection, "profile", "fuzz");
    cJSON_AddBoolToObject(selection, "whole", false);
    if (settings->shard_count > 1) {
        cJSON *shard = cJSON_AddObjectToObject(selection, "shard");
        cJSON_AddNumberToObject(shard, "index", (double)settings->shard);
        cJSON_AddNumberToObject(shard, "count", (double)settings->shard_count);
    }
    char digest[SHA256_HEX_SIZE];
    known_digest(settings->known, digest);
    json_set_string(selection, "known_lists", digest);
    return selection;
}

static cJSON *report_head(const fuzz_settings *settings) {
    cJSON *report = report_begin(settings->seed, settings->device);
    json_set(report, "selection", describe_selection(settings));
    cJSON *builds = cJSON_AddArrayToObject(report, "builds");
    for (size_t i = 0; i < settings->target_count; i++) {
        cJSON_AddItemToArray(builds, target_description(&settings->targets[i]));
    }
    cJSON_AddArrayToObject(report, "results");
    return report;
}

/* Even a run that is killed leaves its findings up to then. */
static void save_so_far(const fuzz_run *run, hunt *state) {
    cJSON *report = cJSON_Duplicate(run->head, true);
    problem ignored; /* the final report will meet the same trouble, and say so */
    hunt_add_results(state, json_get(report, "results"));
    (void)journal_begin(run->journal, report, &ignored);
    cJSON_Delete(report);
}

static void show(const void *context, hunt *state) {
    const fuzz_run *run = context;
    const hunt_progress so_far = hunt_progress_of(state);
    const double now = monotonic_seconds();
    char text[160];
    format_into(text, sizeof text, "%.0f s: %zu programs, %zu wrong; %zu new cause%s, %zu known%s",
                now - run->started, so_far.programs, so_far.wrong, so_far.new_causes,
                plural(so_far.new_causes), so_far.known_causes, so_far.activity);
    progress_show_text(run->meter, text);
    if (run->journal != NULL && now > *run->next_saved) {
        save_so_far(run, state);
        *run->next_saved = now + SAVE_EVERY_SECONDS;
    }
}

static void judge_generated(const fuzz_run *run, hunt *state, hunt_tally *tallies) {
    const fuzz_settings *settings = run->settings;
    program_generator *generator = program_generator_new(&settings->policy);
    const hunt_plan plan = {
        .generator = generator,
        .seed = settings->seed,
        .first_module = (size_t)settings->shard - 1,
        .stride = (size_t)settings->shard_count,
        .end_program = settings->programs > 0 ? (size_t)settings->programs : SIZE_MAX / 2,
        .seconds = (double)settings->seconds,
        .per_module = settings->one_by_one ? 1 : hunt_per_module(&settings->policy),
        .no_reducing = settings->no_reducing,
        .show = show,
        .context = run};
    hunt_run(state, &plan, tallies);
    program_generator_free(generator);
}

static void judge_given(const fuzz_settings *settings, hunt *state, hunt_tally *tallies) {
    const size_t count = settings->given_count * settings->target_count;
    hunt_verdict *verdicts = allocate(count, sizeof *verdicts);
    hunt_examine(state, settings->given, settings->given_count, true, verdicts);
    for (size_t i = 0; i < count; i++) {
        hunt_tally_add(&tallies[i / settings->given_count], &verdicts[i].result);
        program_results_free(&verdicts[i].result, 1);
    }
    free(verdicts);
}

static double cpu_seconds(int who) {
    struct rusage used = {0};
    (void)getrusage(who, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static double rounded(double seconds) {
    return round(seconds * 100) / 100;
}

/* The times are those of all targets together. */
static void add_tallies(const fuzz_run *run, hunt *state, const hunt_tally *tallies,
                        cJSON *results) {
    const fuzz_settings *settings = run->settings;
    char case_id[64] = FUZZ_CASE;
    if (settings->shard_count > 1) {
        format_append(case_id, sizeof case_id, "/shard=%d", (int)settings->shard);
    }
    for (size_t i = 0; i < settings->target_count; i++) {
        if (tallies[i].judged + tallies[i].compiled + tallies[i].not_run == 0) {
            continue;
        }
        cJSON *result = tally_result(&settings->targets[i], case_id, &tallies[i]);
        cJSON *measures = json_get(result, "measures");
        cJSON_AddNumberToObject(result, "seconds", rounded(monotonic_seconds() - run->started));
        cJSON_AddNumberToObject(measures, "compiler_cpu_seconds",
                                rounded(hunt_progress_of(state).compiler_seconds));
        cJSON_AddNumberToObject(measures, "own_cpu_seconds", rounded(cpu_seconds(RUSAGE_SELF)));
        cJSON_AddItemToArray(results, result);
    }
}

cJSON *fuzz_report(const fuzz_settings *settings, run_journal *journal) {
    cJSON *report = report_head(settings);
    cJSON *results = json_get(report, "results");
    progress meter;
    double next_saved = 0;
    const fuzz_run run = {settings, journal, report, monotonic_seconds(), &meter, &next_saved};
    hunt_tally *tallies = allocate(settings->target_count, sizeof *tallies);
    hunt *state = hunt_open(settings->targets, settings->target_count, settings->known,
                            (size_t)settings->jobs);
    progress_begin(&meter);
    if (settings->given_count > 0) {
        judge_given(settings, state, tallies);
    } else {
        judge_generated(&run, state, tallies);
    }
    progress_end(&meter);
    add_tallies(&run, state, tallies, results);
    if (settings->given_count == 0 && settings->shard == 1) {
        hunt_add_entry_results(state, settings->known, results, tallies);
    }
    hunt_finish(state);
    hunt_add_results(state, results);
    hunt_close(state);
    free(tallies);
    if (interrupted()) {
        cJSON_AddItemToArray(results,
                             result_note("*", "*", STATUS_NOT_RUN, "the run was interrupted"));
    }
    json_set(report, "finished", cJSON_CreateBool(!interrupted()));
    cJSON_AddNumberToObject(report, "seconds", rounded(monotonic_seconds() - run.started));
    report_conclude(report, settings->known);
    return report;
}
