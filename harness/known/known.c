/* Loads known lists, one over another, and finds the signatures for a wrong answer. */
#include "harness/base/file_kind.h"
#include "harness/base/memory.h"
#include "harness/base/tree.h"
#include "harness/known/entry.h"

#include <stdlib.h>

enum { MAX_ENTRIES = 2000 };

static const char id_letters[] = LETTERS_AND_DIGITS "-_.";

const known_entry *known_find(const known_list *list, const char *id) {
    for (size_t i = 0; list != NULL && i < list->count; i++) {
        if (same_string(list->entries[i].id, id)) {
            return &list->entries[i];
        }
    }
    return NULL;
}

static bool withdraw(known_list *list, size_t place, const cJSON *object, problem *why) {
    static const char *const keys[] = {"id", "withdrawn", "description", NULL};
    const char *description = NULL;
    if (!json_only_keys(object, keys, why) ||
        !json_may_string(object, "description", &description, why)) {
        return problem_within(why, "a withdrawn entry");
    }
    if (place == list->count) {
        return problem_set(why, "no earlier list has this id, so it cannot be withdrawn");
    }
    entry_free(&list->entries[place]);
    list->count--;
    memmove(&list->entries[place], &list->entries[place + 1],
            (list->count - place) * sizeof *list->entries);
    return true;
}

static bool lay_entry(known_list *list, const cJSON *object, bool bundled, string_list *ids,
                      problem *why) {
    static const char *const keys[] = {
        "id",        "kind",      "title",       "description", "workaround", "credit",
        "repro",     "subjects",  "seen",        "fixed",       "versions",   "releases",
        "plain_cpp", "withdrawn", "every_level", "program",     "signatures", "other_forms",
        "right",     "trigger",   "race",        NULL};
    const char *id = NULL;
    bool withdrawn = false;
    if (!json_only_keys(object, keys, why) || !json_need_string(object, "id", &id, why) ||
        !json_may_bool(object, "withdrawn", &withdrawn, why)) {
        return false;
    }
    if (*id == '\0' || id[strspn(id, id_letters)] != '\0') {
        return problem_set(why, "\"id\" takes only letters, digits, \"-\", \"_\" and \".\"");
    }
    if (string_list_has(ids, id)) {
        return problem_set(why, "an earlier entry of this file has the same id");
    }
    string_list_add(ids, id);
    const known_entry *under = known_find(list, id);
    const size_t place = under != NULL ? (size_t)(under - list->entries) : list->count;
    if (withdrawn) {
        return withdraw(list, place, object, why);
    }
    if (under == NULL) {
        list->entries = reallocate(list->entries, ++list->count, sizeof *list->entries);
        list->entries[place] = (known_entry){0};
    }
    return entry_read(&list->entries[place], object, bundled, why);
}

bool known_lay(known_list *list, cJSON *file, bool bundled, problem *why) {
    static const char *const keys[] = {"format", "description", "entries", NULL};
    const char *description = NULL;
    cJSON_AddItemToArray(list->files, file);
    if (!file_check_kind(file, FILE_KNOWN_LIST, why) ||
        !json_check_format(file, KNOWN_FORMAT, why) || !json_only_keys(file, keys, why) ||
        !json_may_string(file, "description", &description, why)) {
        return false;
    }
    const cJSON *entries = json_get(file, "entries");
    if (!cJSON_IsArray(entries) || cJSON_GetArraySize(entries) > MAX_ENTRIES) {
        return problem_set(why, "\"entries\" must be a list of at most %d entries", MAX_ENTRIES);
    }
    string_list ids = {0};
    size_t position = 0;
    const cJSON *object = entries->child;
    while (object != NULL && lay_entry(list, object, bundled, &ids, why)) {
        object = object->next;
        position++;
    }
    string_list_free(&ids);
    if (object == NULL) {
        return true;
    }
    const char *id = json_string(object, "id");
    return *id == '\0' ? problem_within(why, "entries[%zu]", position)
                       : problem_within(why, "entries[%zu] (%s)", position, id);
}

static bool lay_file(known_list *list, const char *path, bool bundled, problem *why) {
    cJSON *file = json_read_file(path, JSON_SMALL_FILE, why);
    return file != NULL && (known_lay(list, file, bundled, why) || problem_within(why, "%s", path));
}

static bool lay_bundled(known_list *list, problem *why) {
    static const char *const names[] = {BUNDLED_MISCOMPILES, "repros/known-framework-bugs.json",
                                        "repros/known-corpus-bits.json"};
    bool good = true;
    for (size_t i = 0; good && i < COUNT_OF(names); i++) {
        char *path = data_path(names[i]);
        good = lay_file(list, path, true, why);
        free(path);
    }
    return good;
}

known_list *known_load(bool bundled, const string_list *paths, problem *why) {
    known_list *list = allocate(1, sizeof *list);
    list->files = cJSON_CreateArray();
    bool good = !bundled || lay_bundled(list, why);
    for (size_t i = 0; good && paths != NULL && i < paths->count; i++) {
        good = lay_file(list, paths->items[i], false, why);
    }
    if (!good) {
        known_free(list);
        return NULL;
    }
    return list;
}

const option_rule known_list_flags[] = {
    OPTION_HEADING("Known bugs"),
    {"known", "FILE",
     "Also use this known list. It adds to the bundled lists, and wins where they differ", true},
    {"no-bundled-known", NULL, "Do not use the known lists that come with the program", false},
    {0},
};

known_list *known_from_options(const options *given, problem *why) {
    string_list paths = {0};
    option_values(given, "known", &paths);
    known_list *list = known_load(!option_given(given, "no-bundled-known"), &paths, why);
    string_list_free(&paths);
    return list;
}

void known_free(known_list *list) {
    if (list == NULL) {
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        entry_free(&list->entries[i]);
    }
    free(list->entries);
    cJSON_Delete(list->files);
    free(list);
}

void known_digest(const known_list *list, char digest[SHA256_HEX_SIZE]) {
    char *text = json_to_line(list->files);
    sha256_bytes(text, strlen(text), digest);
    free(text);
}

size_t known_signatures(const known_list *list, const subject_identity *identity,
                        const char *case_id, const signature **found, size_t most) {
    size_t count = 0;
    for (size_t i = 0; list != NULL && i < list->count && count < most; i++) {
        const entry_scope *row = entry_scope_for(&list->entries[i], identity, case_id);
        if (row != NULL && row->rule == NULL) {
            found[count++] = &row->predicts;
        }
    }
    return count;
}
