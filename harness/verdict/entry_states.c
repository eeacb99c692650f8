/* What the known list says about a finished set of results: the -O0 rule and each entry's state. */
#include "harness/base/memory.h"
#include "harness/known/decode.h"
#include "harness/known/entry.h"
#include "harness/verdict/steps.h"

#include <stdlib.h>

/* What one build's results show of one entry. */
typedef struct tally {
    size_t known;       /* results that the entry explains */
    size_t repro_known; /* of those, lines of its repro */
    size_t repro_right; /* lines that the entry names, and that pass */
    size_t repro_open;  /* lines that it names, and that neither pass nor skip */
} tally;

static void revoke(result_row *row, const char *cause) {
    char *reason =
        format_string("it has the bits that %s predicts, but %s", row->result.known, cause);
    json_set_string(row->result.json, "reason", reason);
    cJSON_DeleteItemFromObjectCaseSensitive(row->result.json, "known");
    result_set_status(&row->result, STATUS_FAIL);
    free(reason);
}

/* Without the other build, a replay would call the result known. */
static void replay_with(result_row *row, const char *build_id) {
    cJSON *discrepancy = row->result.wrong.json;
    if (json_get(discrepancy, "replay") != NULL) {
        char *word = shell_word(build_id);
        char *line = format_string("%s --build %s", json_string(discrepancy, "replay"), word);
        json_set_string(discrepancy, "replay", line);
        free(line);
        free(word);
    }
}

static void revoke_unfounded(const known_list *list, result_table *table) {
    for (row_range peers = {0}; table_next_peers(table, &peers);) {
        for (size_t i = peers.first; i < peers.end; i++) {
            result_row *row = &table->rows[i];
            if (row->result.status != STATUS_KNOWN) {
                continue;
            }
            const known_entry *entry = known_find(list, row->result.known);
            const result_row *unoptimised = table_unoptimised_peer(table, &peers, row);
            if (entry == NULL) {
                revoke(row, "no known list in use has that entry");
            } else if (entry->kind == ENTRY_MISCOMPILE && !entry->every_level &&
                       unoptimised != NULL && status_is_wrong(unoptimised->result.status)) {
                revoke(row, "the -O0 build is wrong too, so a miscompile is not the cause");
                replay_with(row, table->builds[unoptimised->build].id);
            }
        }
    }
}

/* One flag for each subject: is it a line of the repro that the entry expects to go wrong? The
 * other lines are controls. */
static bool *repro_lines(const known_entry *entry, const result_table *table) {
    bool *lines = allocate(table->subjects.count, sizeof *lines);
    char *prefix = format_string("repro/%s/", entry->repro);
    char *program = entry_program_subject(entry);
    for (size_t subject = 0; subject < table->subjects.count; subject++) {
        const char *name = table->subjects.names[subject];
        lines[subject] = same_string(name, program);
        for (size_t i = 0; starts_with(name, prefix) && i < entry->scope_count; i++) {
            lines[subject] = lines[subject] || scope_covers(&entry->scopes[i], name, NULL);
        }
    }
    free(program);
    free(prefix);
    return lines;
}

static tally *count_builds(const known_entry *entry, const result_table *table) {
    tally *tallies = allocate(table->build_ids.count, sizeof *tallies);
    bool *lines = repro_lines(entry, table);
    for (size_t i = 0; i < table->count; i++) {
        const result_row *row = &table->rows[i];
        tally *counts = &tallies[row->build];
        if (row->result.status == STATUS_KNOWN && same_string(row->result.known, entry->id)) {
            counts->known++;
            counts->repro_known += lines[row->subject];
        } else if (lines[row->subject] && row->result.status != STATUS_SKIP) {
            counts->repro_right += row->result.status == STATUS_PASS;
            counts->repro_open += row->result.status != STATUS_PASS;
        }
    }
    free(lines);
    return tallies;
}

/* A filter may leave out the one line that is still wrong; the others then prove nothing. */
static bool whole_repro_selected(const known_entry *entry, const result_table *table) {
    char *prefix = format_string("repro/%s/", entry->repro);
    bool whole = table->facts.finished;
    for (size_t i = 0; i < entry->scope_count; i++) {
        const string_list *names = &entry->scopes[i].names;
        for (size_t j = 0; j < names->count; j++) {
            whole = whole && (!starts_with(names->items[j], prefix) ||
                              globs_admit(&table->facts.subject_filters, names->items[j]));
        }
    }
    free(prefix);
    return whole;
}

static entry_state state_in(const known_entry *entry, const build_facts *build, const tally *counts,
                            bool whole_repro) {
    const record *recorded = record_of(entry, &build->key);
    const bool repro_right = whole_repro && counts->repro_right > 0 && counts->repro_open == 0 &&
                             counts->repro_known == 0;
    if (repro_right && recorded != NULL && recorded->wrong) {
        return STATE_STALE;
    }
    if (counts->known > 0) {
        return recorded_as_right(entry, &build->key) ? STATE_BACK : STATE_PRESENT;
    }
    if (!repro_right) {
        return STATE_UNSHOWN;
    }
    return sighting_before(entry, &build->key) ? STATE_FIXED : STATE_ABSENT;
}

/* NULL when the results show nothing about the entry. */
static cJSON *describe_entry(const known_entry *entry, const result_table *table) {
    tally *tallies = count_builds(entry, table);
    const bool whole_repro = whole_repro_selected(entry, table);
    cJSON *states = cJSON_CreateArray();
    for (size_t i = 0; i < table->build_ids.count; i++) {
        const entry_state state = state_in(entry, &table->builds[i], &tallies[i], whole_repro);
        if (state != STATE_UNSHOWN) {
            cJSON *one = cJSON_CreateObject();
            json_set_string(one, "build", table->builds[i].id);
            json_set_string(one, "state", entry_state_name(state));
            cJSON_AddNumberToObject(one, "results", (double)tallies[i].known);
            cJSON_AddBoolToObject(one, "repro_wrong", tallies[i].repro_known > 0);
            cJSON_AddItemToArray(states, one);
        }
    }
    free(tallies);
    if (states->child == NULL) {
        cJSON_Delete(states);
        return NULL;
    }
    cJSON *described = cJSON_CreateObject();
    json_set_string(described, "id", entry->id);
    json_set_string(described, "kind", entry_kind_name(entry->kind));
    json_set_string(described, "title", entry->title);
    json_set_string(described, "workaround", entry->workaround);
    json_set_string(described, "credit", entry->credit);
    json_set(described, "states", states);
    return described;
}

void conclude_entry_states(const known_list *list, result_table *table, cJSON *report) {
    for (size_t i = 0; i < table->count; i++) {
        if (table->rows[i].result.status == STATUS_KNOWN) {
            known_decode_examples(list, &table->rows[i].result);
        }
    }
    revoke_unfounded(list, table);
    cJSON *entries = cJSON_CreateArray();
    cJSON *ids = cJSON_CreateArray();
    for (size_t i = 0; list != NULL && i < list->count; i++) {
        cJSON_AddItemToArray(ids, cJSON_CreateString(list->entries[i].id));
        cJSON *described = describe_entry(&list->entries[i], table);
        if (described != NULL) {
            cJSON_AddItemToArray(entries, described);
        }
    }
    json_set(report, "known", entries);
    json_set(report, "known_ids", ids);
    report_facts_free(&table->facts);
    table->facts = report_facts_read(report);
}
