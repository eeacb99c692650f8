/* Judges a run's programs in one hunt over all builds, so that each is generated once, and a cause
 * that one compiler shows is tried with the others. */
#include "harness/run/programs.h"

#include "harness/base/memory.h"
#include "harness/base/system.h"
#include "harness/fuzzing/corpus.h"
#include "harness/fuzzing/results.h"
#include "harness/report/report.h"
#include "harness/run/progress.h"

#include <stdlib.h>

enum { CORPUS_PACK, ENTRIES_PACK, PACK_COUNT, ENTRIES_BATCH = FULL_BATCHES };

/* Builds for one architecture, which get the same programs. */
typedef struct program_run {
    session *run;
    size_t count;
    loaded_build *builds[MAX_TARGETS];
    program_target targets[MAX_TARGETS];
    module_pack packs[MAX_TARGETS][PACK_COUNT];
    pairing *pairings[MAX_TARGETS][FULL_BATCHES + 1]; /* NULL where there is no such job */
    size_t planned;                                   /* programs, for the progress line */
    progress *meter;
} program_run;

bool job_is_of_programs(const job *work) {
    return work->test.operation == &program_operation;
}

static void open_pack(const build_record *build, const char *set, module_pack *pack) {
    char *file = format_string("modules/%s.pack", set);
    const build_binary *binary = binary_named(&build->facts, file);
    char *path = binary != NULL ? build_binary_path(build, binary) : NULL;
    problem ignored; /* the build's worker has opened it, or has said why it could not */
    if (path != NULL) {
        (void)module_pack_open(pack, path, &ignored);
    }
    free(path);
    free(file);
}

/* The ptxas that made the pack, or another of its version. A bundle has neither. */
static void find_compiler(void *context, size_t index) {
    program_run *work = context;
    program_target *target = &work->targets[index];
    const module_pack *packs = work->packs[index];
    const pack_head *head =
        packs[packs[CORPUS_PACK].head != NULL ? CORPUS_PACK : ENTRIES_PACK].head;
    const char *version = work->builds[index]->record.facts.key.version;
    const char *const places[] = {head != NULL ? head->compiler : "ptxas", "ptxas"};
    problem ignored;
    for (size_t i = 0; i < COUNT_OF(places) && !target->has_compiler; i++) {
        target->has_compiler = compiler_identify(places[i], &target->tool, &ignored) &&
                               same_string(target->tool.version, version);
    }
    if (!target->has_compiler) {
        target->tool = (compiler){.kind = COMPILER_PTXAS};
        format_into(target->tool.version, sizeof target->tool.version, "%s", version);
    }
}

/* Returns false when the build must wait for another hunt. */
static bool take_pairing(program_run *work, const job *owner, pairing *pair) {
    loaded_build *build = pair->subject->build;
    const build_facts *facts = &build->record.facts;
    size_t index = 0;
    while (index < work->count && work->builds[index] != build) {
        index++;
    }
    if (index == MAX_TARGETS ||
        (work->count > 0 && !same_string(work->targets[0].arch, facts->key.arch))) {
        return false;
    }
    if (index == work->count) {
        module_pack *packs = work->packs[work->count++];
        open_pack(&build->record, CORPUS_SET, &packs[CORPUS_PACK]);
        open_pack(&build->record, ENTRIES_SET, &packs[ENTRIES_PACK]);
        work->builds[index] = build;
        work->targets[index] =
            (program_target){.build = facts->id,
                             .arch = facts->key.arch,
                             .level = facts->key.level,
                             .has_gpu = true,
                             .packs = {&packs[CORPUS_PACK], &packs[ENTRIES_PACK]},
                             .calls = &real_target_calls};
    }
    const int64_t batch = program_case_batch(&owner->test);
    work->pairings[index][batch >= 0 ? batch : ENTRIES_BATCH] = pair;
    return true;
}

static void give_result(pairing *pair, cJSON *result) {
    json_set_string(result, "subject", pair->subject->declared.name);
    pair->result = result_read(result);
    pair->subject->judged = true;
}

static void show(const void *context, hunt *state) {
    const program_run *work = context;
    const hunt_progress so_far = hunt_progress_of(state);
    char text[128];
    format_into(text, sizeof text, "%zu of %zu programs%s", so_far.programs, work->planned,
                so_far.activity);
    progress_show_text(work->meter, text);
}

static size_t batch_of(size_t module) {
    return module / BATCH_MODULES;
}

static bool takes_corpus(const void *context, size_t module, size_t target) {
    const program_run *work = context;
    return work->pairings[target][batch_of(module)] != NULL &&
           corpus_has_module(module, work->targets[target].level);
}

static void judge_corpus(program_run *work, hunt *state) {
    hunt_tally *tallies = allocate(FULL_BATCHES * work->count, sizeof *tallies);
    for (size_t i = 0; i < (size_t)FULL_BATCHES * BATCH_MODULES * work->count; i++) {
        work->planned += takes_corpus(work, i / work->count, i % work->count) ? MODULE_PROGRAMS : 0;
    }
    program_generator *generator = corpus_generator(work->targets[0].arch);
    const hunt_plan plan = {.generator = generator,
                            .seed = CORPUS_SEED,
                            .stride = 1,
                            .end_program = (size_t)FULL_BATCHES * BATCH_PROGRAMS,
                            .pack_prefix = CORPUS_SET,
                            .takes = takes_corpus,
                            .group_of = batch_of,
                            .show = show,
                            .context = work};
    hunt_run(state, &plan, tallies);
    for (const job *owner = work->run->jobs; owner != work->run->jobs + work->run->job_count;
         owner++) {
        const int64_t batch = job_is_of_programs(owner) ? program_case_batch(&owner->test) : -1;
        for (size_t i = 0; batch >= 0 && i < work->count && !interrupted(); i++) {
            const hunt_tally *tally = &tallies[(size_t)batch * work->count + i];
            if (work->pairings[i][batch] != NULL) {
                give_result(work->pairings[i][batch],
                            tally_result(&work->targets[i], owner->test.id, tally));
            }
        }
    }
    program_generator_free(generator);
    free(tallies);
}

static void judge_entries(program_run *work, hunt *state) {
    if (work->pairings[0][ENTRIES_BATCH] == NULL) {
        return;
    }
    hunt_tally *tallies = allocate(work->count, sizeof *tallies);
    hunt_add_entry_results(state, work->run->known, work->run->builds.notes, tallies);
    for (size_t i = 0; i < work->count; i++) {
        if (work->pairings[i][ENTRIES_BATCH] != NULL) {
            give_result(work->pairings[i][ENTRIES_BATCH],
                        tally_result(&work->targets[i], ENTRIES_CASE, &tallies[i]));
        }
    }
    free(tallies);
}

static bool takes_fuzz(const void *context, size_t module, size_t target) {
    (void)module;
    return ((const program_run *)context)->targets[target].level > 0;
}

/* These follow the run's seed, and go with the shard that has the entries' programs. */
static void judge_fuzz(program_run *work, hunt *state) {
    const session *run = work->run;
    if (run->fuzz_programs == 0 || work->pairings[0][ENTRIES_BATCH] == NULL) {
        return;
    }
    hunt_tally *tallies = allocate(work->count, sizeof *tallies);
    const program_policy policy = program_default_policy(arch_number(work->targets[0].arch));
    program_generator *generator = program_generator_new(&policy);
    const hunt_plan plan = {.generator = generator,
                            .seed = run->settings.seed,
                            .stride = 1,
                            .end_program = (size_t)run->fuzz_programs,
                            .takes = takes_fuzz,
                            .show = show,
                            .context = work};
    for (size_t i = 0; i < work->count; i++) {
        work->planned += takes_fuzz(work, 0, i) ? plan.end_program : 0;
    }
    hunt_run(state, &plan, tallies);
    for (size_t i = 0; i < work->count; i++) {
        if (takes_fuzz(work, 0, i)) {
            cJSON_AddItemToArray(run->builds.notes,
                                 tally_result(&work->targets[i], FUZZ_CASE, &tallies[i]));
        }
    }
    program_generator_free(generator);
    free(tallies);
}

static void judge_builds(program_run *work) {
    session *run = work->run;
    module_runner *runner =
        module_runner_open((int)run->settings.device, run->builds.gpu.exclusive ? 1 : HUNT_WORKERS);
    module_runner_start(runner);
    parallel_for(work->count, find_compiler, work);
    for (size_t i = 0; i < work->count; i++) {
        work->targets[i].runner = runner;
    }
    hunt *state = hunt_open(work->targets, work->count, run->known, (size_t)run->settings.jobs);
    progress meter;
    progress_begin(&meter);
    work->meter = &meter;
    judge_corpus(work, state);
    judge_fuzz(work, state);
    judge_entries(work, state);
    hunt_finish(state);
    progress_end(&meter);
    hunt_add_results(state, run->builds.notes);
    hunt_close(state);
    module_runner_close(runner);
    for (size_t i = 0; i < work->count * PACK_COUNT; i++) {
        module_pack_close(&work->packs[i / PACK_COUNT][i % PACK_COUNT]);
    }
}

/* Returns false once nothing is left. */
static bool run_some(session *run) {
    program_run *work = allocate(1, sizeof *work);
    work->run = run;
    for (job *owner = run->jobs; owner != run->jobs + run->job_count; owner++) {
        if (!job_is_of_programs(owner)) {
            continue;
        }
        owner->started = true;
        for (pairing *pair = owner->pairings; pair != owner->pairings + owner->pairing_count;
             pair++) {
            if (pair->result.json == NULL) {
                (void)take_pairing(work, owner, pair);
            }
        }
    }
    const bool any = work->count > 0;
    if (any) {
        judge_builds(work);
    }
    free(work);
    return any;
}

void session_run_programs(session *run) {
    while (run_some(run) && !interrupted()) {
    }
}

exit_code exit_code_but_for_findings(const cJSON *report, const string_list *versions,
                                     bool allow_no_gpu) {
    cJSON *copy = cJSON_Duplicate(report, true);
    cJSON *item = NULL;
    cJSON_ArrayForEach(item, json_get(copy, "results")) {
        result_facts result = result_read(item);
        if (result.status == STATUS_FAIL &&
            (result.finding.json != NULL || same_string(result.case_id, ENTRIES_CASE))) {
            const cJSON *build = json_member_with(json_get(copy, "builds"), "id", result.build);
            if (string_list_has(versions, build_key_read(build).version)) {
                result_set_status(&result, STATUS_KNOWN);
            }
        }
    }
    const exit_code code = report_exit_code(copy, allow_no_gpu);
    cJSON_Delete(copy);
    return code;
}
