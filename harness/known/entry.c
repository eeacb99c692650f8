/* One entry of a known list: reading it, and whom it may excuse. */
#include "harness/known/entry.h"

#include "harness/base/memory.h"
#include "harness/known/other_forms.h"
#include "harness/programs/edit.h"
#include "harness/programs/emit.h"
#include "harness/programs/text.h"

#include <stdlib.h>

static const char *const kind_names[ENTRY_KIND_COUNT] = {"miscompile", "breaks-documentation",
                                                         "paths-disagree"};

const char *entry_kind_name(entry_kind kind) {
    return kind_names[kind];
}

static bool read_kind(known_entry *entry, const cJSON *object, bool is_new, problem *why) {
    const char *name = NULL;
    if (!json_may_string(object, "kind", &name, why)) {
        return false;
    }
    if (name == NULL) {
        return !is_new || problem_set(why, "\"kind\" is missing, and no earlier list has this id");
    }
    for (size_t kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
        if (same_string(name, kind_names[kind])) {
            /* A copy of one of ours may predate our finding that nothing was documented. */
            if (!is_new && kind == ENTRY_BREAKS_DOCUMENTATION &&
                entry->kind == ENTRY_PATHS_DISAGREE) {
                return true;
            }
            if (!is_new && kind != entry->kind) {
                return problem_set(why, "an earlier list has this id as a %s entry; use another id",
                                   kind_names[entry->kind]);
            }
            entry->kind = (entry_kind)kind;
            return true;
        }
    }
    return problem_set(why, "\"kind\" is \"%s\"; use %s, %s or %s", name, kind_names[0],
                       kind_names[1], kind_names[2]);
}

static bool read_versions(known_entry *entry, const cJSON *range, problem *why) {
    static const char *const keys[] = {"from", "to", NULL};
    if (!json_only_keys(range, keys, why)) {
        return false;
    }
    const cJSON *end = NULL;
    cJSON_ArrayForEach(end, range) {
        if (!cJSON_IsString(end) || version_parts(end->valuestring) == 0) {
            return problem_set(why, "\"%s\" must be a version in quotes, such as \"12.6\"",
                               end->string);
        }
    }
    entry->first_version = json_string(range, "from");
    entry->last_version = json_string(range, "to");
    if (*entry->first_version != '\0' &&
        !version_between(entry->first_version, "", entry->last_version)) {
        return problem_set(why, "the range is reversed: %s is later than %s", entry->first_version,
                           entry->last_version);
    }
    return true;
}

static bool same_scope(const entry_scope *left, const entry_scope *right) {
    if (!same_string(left->predicts.cases, right->predicts.cases) ||
        left->bound_count != right->bound_count) {
        return false;
    }
    for (size_t i = 0; i < left->bound_count; i++) {
        if (!same_string(left->bounds[i].parameter, right->bounds[i].parameter) ||
            left->bounds[i].least != right->bounds[i].least ||
            left->bounds[i].most != right->bounds[i].most) {
            return false;
        }
    }
    return true;
}

/* A row that repeats an earlier one's subject and cases would be ignored. */
static bool check_scope(const known_entry *entry, size_t position, problem *why) {
    const entry_scope *row = &entry->scopes[position];
    if (row->rule != NULL && entry->kind != ENTRY_PATHS_DISAGREE) {
        return problem_set(why, "only a paths-disagree entry takes a \"rule\" signature");
    }
    for (size_t earlier = 0; earlier < position; earlier++) {
        if (!same_scope(&entry->scopes[earlier], row)) {
            continue;
        }
        for (size_t i = 0; i < row->names.count; i++) {
            if (string_list_has(&entry->scopes[earlier].names, row->names.items[i])) {
                return problem_set(why, "%s already has a signature for these cases, in row %zu",
                                   row->names.items[i], earlier);
            }
        }
    }
    return true;
}

static bool read_scopes(known_entry *entry, const cJSON *rows, bool bundled, problem *why) {
    enum { MAX_SCOPES = 2000 };
    if (!cJSON_IsArray(rows) || cJSON_GetArraySize(rows) > MAX_SCOPES) {
        return problem_set(why, "\"subjects\" must be a list of at most %d rows", MAX_SCOPES);
    }
    const size_t added = (size_t)cJSON_GetArraySize(rows);
    entry_scope *scopes = allocate(added + entry->scope_count + 1, sizeof *scopes);
    for (size_t i = 0; i < entry->scope_count; i++) {
        scopes[added + i] = entry->scopes[i];
    }
    free(entry->scopes);
    entry->scopes = scopes;
    entry->scope_count += added;
    size_t position = 0;
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, rows) {
        scopes[position].bundled = bundled;
        scopes[position].predicts.entry = entry->id;
        if (!scope_read(&scopes[position], row, why) || !check_scope(entry, position, why)) {
            return problem_within(why, "subjects[%zu]", position);
        }
        position++;
    }
    return true;
}

static bool check_keys_suit_kind(const known_entry *entry, const cJSON *object, problem *why) {
    static const char *const miscompile_keys[] = {
        "seen", "fixed", "versions", "every_level", "program", "signatures", "race"};
    if (entry->kind == ENTRY_MISCOMPILE) {
        return json_get(object, "releases") == NULL ||
               problem_set(why, "\"releases\" is for framework bugs; a miscompile has \"seen\"");
    }
    for (size_t i = 0; i < COUNT_OF(miscompile_keys); i++) {
        if (json_get(object, miscompile_keys[i]) != NULL) {
            return problem_set(why, "\"%s\" is for miscompiles; a framework bug has \"releases\"",
                               miscompile_keys[i]);
        }
    }
    return true;
}

static bool check_whole(const known_entry *entry, problem *why) {
    if (*entry->title == '\0' || *entry->workaround == '\0') {
        return problem_set(why, "\"%s\" is missing or empty",
                           *entry->title == '\0' ? "title" : "workaround");
    }
    if (entry->kind == ENTRY_MISCOMPILE &&
        entry->scope_count + entry->programs.pattern_count + entry->programs.recorded_count == 0) {
        return problem_set(why, "\"subjects\" must have at least one row, or \"signatures\" one");
    }
    if (entry->kind != ENTRY_MISCOMPILE && entry->releases.count == 0) {
        return problem_set(why, "\"releases\" must name the releases that have the bug");
    }
    return true;
}

bool entry_read(known_entry *entry, const cJSON *object, bool bundled, problem *why) {
    const bool is_new = entry->id == NULL;
    if (is_new) {
        *entry = (known_entry){.id = json_string(object, "id"),
                               .title = "",
                               .description = "",
                               .trigger = "",
                               .workaround = "",
                               .credit = "",
                               .repro = "",
                               .first_version = "",
                               .last_version = ""};
    }
    if (!read_kind(entry, object, is_new, why) || !check_keys_suit_kind(entry, object, why) ||
        !json_may_string(object, "title", &entry->title, why) ||
        !json_may_string(object, "description", &entry->description, why) ||
        !json_may_string(object, "trigger", &entry->trigger, why) ||
        !json_may_string(object, "workaround", &entry->workaround, why) ||
        !json_may_string(object, "credit", &entry->credit, why) ||
        !json_may_string(object, "repro", &entry->repro, why) ||
        !json_may_strings(object, "releases", &entry->releases, why) ||
        !json_may_bool(object, "every_level", &entry->every_level, why) ||
        !json_may_bool(object, "race", &entry->race, why) ||
        !json_may_bool(object, "plain_cpp", &entry->plain_cpp, why) ||
        !program_signatures_read(&entry->programs, object, why) ||
        !records_read(entry, object, why) || !other_forms_read(entry, object, why)) {
        return false;
    }
    const cJSON *versions = json_get(object, "versions");
    if (versions != NULL && !read_versions(entry, versions, why)) {
        return problem_within(why, "versions");
    }
    const cJSON *rows = json_get(object, "subjects");
    return (rows == NULL || read_scopes(entry, rows, bundled, why)) && check_whole(entry, why);
}

void entry_free(known_entry *entry) {
    for (size_t i = 0; i < entry->scope_count; i++) {
        string_list_free(&entry->scopes[i].names);
    }
    string_list_free(&entry->releases);
    program_signatures_free(&entry->programs);
    free(entry->scopes);
    free(entry->records);
    free(entry->rights);
    free(entry->other_forms);
    *entry = (known_entry){0};
}

bool entry_admits_build(const known_entry *entry, const build_key *build) {
    if (entry->kind == ENTRY_MISCOMPILE && build->level == 0 && !entry->every_level) {
        return false;
    }
    const bool limited = *entry->first_version != '\0' || *entry->last_version != '\0';
    return !limited || (version_parts(build->version) > 0 &&
                        version_between(build->version, entry->first_version, entry->last_version));
}

bool entry_program_for(const known_entry *entry, const char *arch, ptx_program *program) {
    problem ignored; /* it was checked when the list was read */
    if (entry->programs.program == NULL ||
        !program_parse(program, entry->programs.program, &ignored)) {
        return false;
    }
    unsigned least_sm = 0;
    unsigned least_ptx = 0;
    program_needs(program, &least_sm, &least_ptx);
    const bool fits = least_sm <= arch_number(arch);
    if (!fits) {
        program_free(program);
    }
    return fits;
}

char *entry_program_subject(const known_entry *entry) {
    return format_string("repro/%s/program", entry->id);
}

const entry_scope *entry_scope_for(const known_entry *entry, const subject_identity *identity,
                                   const char *case_id) {
    const bool miscompile = entry->kind == ENTRY_MISCOMPILE;
    if (!entry_admits_build(entry, &identity->build)) {
        return NULL;
    }
    if (!miscompile && !string_list_has(&entry->releases, identity->release)) {
        return NULL;
    }
    const bool ours_from_ptxas =
        !identity->users_own && identity->build.level >= entry_least_level(entry);
    for (size_t i = 0; i < entry->scope_count; i++) {
        const entry_scope *row = &entry->scopes[i];
        if ((!miscompile || !row->bundled || ours_from_ptxas) &&
            scope_covers(row, identity->subject, case_id)) {
            return row;
        }
    }
    return NULL;
}
