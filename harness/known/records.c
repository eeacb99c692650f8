/* An entry's sightings and fixes, by version, architecture and level. */
#include "harness/base/memory.h"
#include "harness/known/entry.h"

#include <ctype.h>

enum { MAX_RECORDS = 4096 };

const record *record_of(const known_entry *entry, const build_key *build) {
    for (size_t i = 0; i < entry->record_count; i++) {
        const record *one = &entry->records[i];
        if (same_but_for_version(&one->build, build) && same_toolchain(&one->build, build)) {
            return one;
        }
    }
    return NULL;
}

static const record *latest_before(const known_entry *entry, const build_key *build,
                                   bool fixes_too) {
    const record *latest = NULL;
    for (size_t i = 0; i < entry->record_count; i++) {
        const record *one = &entry->records[i];
        if ((one->wrong || fixes_too) && same_but_for_version(&one->build, build) &&
            compare_versions(one->build.version, build->version) < 0 &&
            (latest == NULL || compare_versions(one->build.version, latest->build.version) > 0)) {
            latest = one;
        }
    }
    return latest;
}

const record *sighting_before(const known_entry *entry, const build_key *build) {
    return latest_before(entry, build, false);
}

bool recorded_as_right(const known_entry *entry, const build_key *build) {
    const record *own = record_of(entry, build);
    const record *last = own != NULL ? own : latest_before(entry, build, true);
    return last != NULL && !last->wrong;
}

/* `layer` holds the records of this file alone. */
static bool add_record(known_entry *layer, const cJSON *version, const cJSON *arch,
                       const cJSON *level, bool wrong, problem *why) {
    int64_t number = 0;
    if (!cJSON_IsString(version) || version_parts(version->valuestring) != FULL_VERSION_PARTS) {
        return problem_set(why, "\"version\" must be a full version in quotes, such as "
                                "\"13.0.88\", or a list of them");
    }
    if (!cJSON_IsString(arch) || !starts_with(arch->valuestring, "sm_")) {
        return problem_set(why, "\"arch\" must be such as \"sm_90\", or a list of them");
    }
    if (!json_integer(level, &number) || number < entry_least_level(layer) || number > MAX_LEVEL) {
        return problem_set(why,
                           "\"level\" must be 1, 2 or 3, or a list of them; what is wrong at "
                           "-O0 is not a miscompile here, unless the entry has \"every_level\"");
    }
    const record made = {.build =
                             nvcc_build_key(version->valuestring, arch->valuestring, (int)number),
                         .wrong = wrong};
    const record *earlier = record_of(layer, &made.build);
    if (earlier != NULL) {
        return earlier->wrong == wrong ||
               problem_set(why, "%s for %s at -O%d is under both \"seen\" and \"fixed\"",
                           made.build.version, made.build.arch, made.build.level);
    }
    if (layer->record_count == MAX_RECORDS) {
        return problem_set(why, "an entry can record at most %d builds", MAX_RECORDS);
    }
    layer->records = grow(layer->records, layer->record_count, sizeof made);
    layer->records[layer->record_count++] = made;
    return true;
}

static bool read_row(known_entry *layer, const cJSON *row, bool wrong, problem *why) {
    static const char *const keys[] = {"version", "arch", "level", NULL};
    if (!json_only_keys(row, keys, why)) {
        return false;
    }
    size_t product = 1;
    for (const char *const *key = keys; *key != NULL; key++) {
        const cJSON *value = json_get(row, *key);
        if (json_first(value) == NULL) {
            return problem_set(why, "\"%s\" is missing or empty", *key);
        }
        product *= cJSON_IsArray(value) ? (size_t)cJSON_GetArraySize(value) : 1;
        if (product > MAX_RECORDS) {
            return problem_set(why, "an entry can record at most %d builds", MAX_RECORDS);
        }
    }
    const cJSON *versions = json_get(row, "version");
    const cJSON *arches = json_get(row, "arch");
    const cJSON *levels = json_get(row, "level");
    for (const cJSON *version = json_first(versions); version;
         version = json_next(versions, version)) {
        for (const cJSON *arch = json_first(arches); arch; arch = json_next(arches, arch)) {
            for (const cJSON *level = json_first(levels); level; level = json_next(levels, level)) {
                if (!add_record(layer, version, arch, level, wrong, why)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool read_rows(known_entry *layer, const cJSON *object, const char *key, problem *why) {
    const cJSON *rows = json_get(object, key);
    if (rows != NULL && !cJSON_IsArray(rows)) {
        return problem_set(why, "\"%s\" must be a list", key);
    }
    size_t position = 0;
    const cJSON *row = NULL;
    cJSON_ArrayForEach(row, rows) {
        if (!read_row(layer, row, same_string(key, "seen"), why)) {
            return problem_within(why, "%s[%zu]", key, position);
        }
        position++;
    }
    return true;
}

static bool fix_follows_sighting(const known_entry *entry, const record *fix, problem *why) {
    if (sighting_before(entry, &fix->build) != NULL) {
        return true;
    }
    return problem_set(why,
                       "\"fixed\" has %s for %s at -O%d, but \"seen\" has no earlier version "
                       "there; are the versions reversed?",
                       fix->build.version, fix->build.arch, fix->build.level);
}

/* No result's status rests on these, and a sighting outranks them. */
static bool read_rights(known_entry *entry, const cJSON *object, problem *why) {
    known_entry layer = {.every_level = entry->every_level};
    const bool good = read_rows(&layer, object, "right", why);
    for (size_t i = 0; good && i < layer.record_count; i++) {
        entry->rights = grow(entry->rights, entry->right_count, sizeof *entry->rights);
        entry->rights[entry->right_count] = layer.records[i];
        entry->rights[entry->right_count++].origin = object;
    }
    entry_free(&layer);
    return good;
}

bool records_read(known_entry *entry, const cJSON *object, problem *why) {
    known_entry layer = {.every_level = entry->every_level};
    bool good = read_rows(&layer, object, "seen", why) && read_rows(&layer, object, "fixed", why);
    for (size_t i = 0; good && i < layer.record_count; i++) {
        const record *one = &layer.records[i];
        const record *under = record_of(entry, &one->build);
        const size_t place = under != NULL ? (size_t)(under - entry->records) : entry->record_count;
        if (under == NULL) {
            entry->records = grow(entry->records, entry->record_count++, sizeof *one);
        }
        entry->records[place] = *one;
        entry->records[place].origin = object;
    }
    for (size_t i = 0; good && i < layer.record_count; i++) {
        good = layer.records[i].wrong || fix_follows_sighting(entry, &layer.records[i], why);
    }
    entry_free(&layer);
    return good && read_rights(entry, object, why);
}
