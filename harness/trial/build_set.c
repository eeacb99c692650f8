/* Starts each build's first worker, and takes in the subjects that it declares. */
#include "harness/trial/build_set.h"

#include "harness/base/memory.h"
#include "harness/base/system.h"

#include <stdlib.h>

cJSON *build_set_note(build_set *builds, const char *subject_name, const char *build_id,
                      status value, const char *reason) {
    cJSON *note = result_note(subject_name, build_id, value, reason);
    cJSON_AddItemToArray(builds->notes, note);
    return note;
}

/* Threads on a GPU share its workers, and are there to make inputs and judge meanwhile. */
static size_t choose_thread_count(const build_set *builds, const run_settings *settings) {
    enum { LEAST_USEFUL = 8 };
    size_t useful = builds->loaded_count > LEAST_USEFUL ? MAX_ARENAS : LEAST_USEFUL;
    size_t cores = core_count();
    return settings->jobs > 0 ? (size_t)settings->jobs : (cores < useful ? cores : useful);
}

static void write_recipe(loaded_build *build, const build_set *builds,
                         const run_settings *settings) {
    build->recipe = (worker_recipe){.arenas = builds->arenas,
                                    .arena_count = builds->thread_count,
                                    .show_output = settings->show_output};
    build->shared = build->record.facts.key.kind != BUILD_HOST;
    char *words =
        format_string("--device %d %s", (int)settings->device, build->shared ? "" : "--emulated");
    string_list_split(&build->recipe.arguments, words, " ");
    free(words);
    for (size_t i = 0; i < build->record.facts.binary_count; i++) {
        const build_binary *binary = &build->record.facts.binaries[i];
        char *path = build_binary_path(&build->record, binary);
        char *word = format_string("--%s=%s", binary_kind_name(binary->kind), path);
        string_list_add(&build->recipe.arguments, word);
        free(word);
        free(path);
    }
    for (size_t i = 0; i < MAX_ARENAS; i++) {
        build->workers[i].recipe = &build->recipe;
    }
}

static void start_build(void *context, size_t index) {
    loaded_build *build = ((build_set *)context)->loaded[index];
    build->start = build_is_current(&build->record, &build->trouble)
                       ? worker_start(&build->workers[0], 0, &build->greeting, &build->trouble)
                       : STATUS_NOT_RUN;
}

static bool take_subjects(loaded_build *build, const cJSON *file, const build_binary *binary,
                          problem *why) {
    if (json_get(file, "error") != NULL) {
        return problem_set(why, "%s", json_string(file, "error"));
    }
    const cJSON *declaration = NULL;
    cJSON_ArrayForEach(declaration, json_get(file, "subjects")) {
        declared_subject declared;
        if (!subject_from_json(&declared, declaration, why)) {
            return false;
        }
        for (size_t i = 0; i < build->subject_count; i++) {
            if (same_string(build->subjects[i].declared.name, declared.name)) {
                return problem_set(why, "two subjects are named \"%s\"", declared.name);
            }
        }
        declared.index = json_count(declaration, "index");
        build->subjects = grow(build->subjects, build->subject_count, sizeof *build->subjects);
        loaded_subject *made = &build->subjects[build->subject_count++];
        made->declared = declared;
        made->build = build;
        made->emulated = cJSON_IsTrue(json_get(declaration, "emulated"));
        made->is_repro = binary->kind == BINARY_REPRO;
        made->library = binary->file;
        made->users_own = binary->users_own;
    }
    return true;
}

/* Some groups are left out because the toolchain lacks them, which is no gap in the run. Those that
 * make was merely told to leave out are. */
static void note_gaps(build_set *builds, const build_facts *build, const run_settings *settings) {
    for (size_t i = 0; i < build->omission_count; i++) {
        const omission *left_out = &build->omissions[i];
        if ((settings_whole(settings) && left_out->cause == OMITTED_BY_GROUPS) ||
            (settings->full && left_out->cause == OMITTED_BY_PROFILE)) {
            build_set_note(builds, left_out->file, build->id, STATUS_NOT_RUN, left_out->reason);
        }
    }
}

static bool load_subjects(build_set *builds, loaded_build *build, const run_settings *settings,
                          problem *why) {
    note_gaps(builds, &build->record.facts, settings);
    if (build->start != STATUS_PASS) {
        build_set_note(builds, "*", build->record.facts.id, build->start, build->trouble.text);
        return true;
    }
    const cJSON *files = json_get(build->greeting, "files");
    for (size_t i = 0; i < build->record.facts.binary_count; i++) {
        const build_binary *binary = &build->record.facts.binaries[i];
        const cJSON *file = cJSON_GetArrayItem(files, (int)i);
        if (take_subjects(build, file, binary, why)) {
            continue;
        }
        if (settings->libraries.count > 0) {
            return problem_within(why, "%s", binary->file);
        }
        build_set_note(builds, binary->file, build->record.facts.id, STATUS_NOT_RUN, why->text);
    }
    return true;
}

exit_code build_set_open(build_set *builds, const run_settings *settings, problem *why) {
    *builds = (build_set){
        .gpu = device_read(NULL), .described = cJSON_CreateArray(), .notes = cJSON_CreateArray()};
    exit_code code = choose_builds(builds, settings, why);
    if (code != EXIT_HOLDS) {
        return code;
    }
    for (size_t wanted = choose_thread_count(builds, settings); builds->thread_count < wanted;
         builds->thread_count++) {
        if (!arena_create(&builds->arenas[builds->thread_count], why)) {
            return EXIT_INCOMPLETE;
        }
    }
    for (size_t i = 0; i < builds->loaded_count; i++) {
        write_recipe(builds->loaded[i], builds, settings);
    }
    parallel_for(builds->loaded_count, start_build, builds);
    for (size_t i = 0; i < builds->loaded_count; i++) {
        if (!load_subjects(builds, builds->loaded[i], settings, why)) {
            return EXIT_BAD_INPUT;
        }
    }
    return EXIT_HOLDS;
}

static void recheck_build(void *context, size_t index) {
    loaded_build *build = ((build_set *)context)->loaded[index];
    build->replaced =
        build->start == STATUS_PASS && !build_binaries_unchanged(&build->record, &build->trouble);
}

void build_set_note_replaced(build_set *builds) {
    parallel_for(builds->loaded_count, recheck_build, builds);
    for (size_t i = 0; i < builds->loaded_count; i++) {
        loaded_build *build = builds->loaded[i];
        if (build->replaced) {
            problem_within(&build->trouble, "during the run");
            build_set_note(builds, "*", build->record.facts.id, STATUS_NOT_RUN,
                           build->trouble.text);
        }
    }
}

void build_set_dismiss(build_set *builds) {
    for (size_t i = 0; i < builds->loaded_count * MAX_ARENAS; i++) {
        worker_dismiss(&builds->loaded[i / MAX_ARENAS]->workers[i % MAX_ARENAS]);
    }
}

void build_set_close(build_set *builds) {
    const double grace_seconds = 5;
    build_set_dismiss(builds);
    for (size_t i = 0; i < builds->loaded_count; i++) {
        loaded_build *build = builds->loaded[i];
        for (size_t j = 0; j < MAX_ARENAS; j++) {
            worker_end(&build->workers[j], grace_seconds);
        }
        for (size_t j = 0; j < SHARED_WORKERS; j++) {
            pthread_mutex_destroy(&build->locks[j]);
        }
        string_list_free(&build->recipe.arguments);
        build_free(&build->record);
        cJSON_Delete(build->greeting);
        free(build->subjects);
        free(build);
    }
    for (size_t i = 0; i < builds->thread_count; i++) {
        arena_destroy(&builds->arenas[i]);
    }
    free(builds->loaded);
    cJSON_Delete(builds->device);
    cJSON_Delete(builds->described);
    cJSON_Delete(builds->notes);
    *builds = (build_set){0};
}

loaded_subject *build_set_next(const build_set *builds, loaded_subject *subject) {
    if (subject != NULL &&
        subject + 1 != subject->build->subjects + subject->build->subject_count) {
        return subject + 1;
    }
    bool passed = subject == NULL;
    for (size_t i = 0; i < builds->loaded_count; i++) {
        if (passed && builds->loaded[i]->subject_count > 0) {
            return builds->loaded[i]->subjects;
        }
        passed = passed || builds->loaded[i] == subject->build;
    }
    return NULL;
}

bool subject_needs_gpu(const loaded_subject *subject) {
    return subject->declared.on_device && !subject->emulated;
}
