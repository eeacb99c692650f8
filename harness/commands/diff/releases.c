/* Which other release would be a better one to move to, going by the known miscompiles. */
#include "harness/base/memory.h"
#include "harness/commands/diff/diff.h"
#include "harness/present/page.h"
#include "harness/present/timeline.h"

#include <stdlib.h>

/* A release gets no credit for being untested: with no record, it has what the new side has. */
typedef struct release_score {
    size_t brings; /* miscompiles that the old side is not known to have */
    size_t has;
    size_t no_record;
} release_score;

static size_t column_of(const timeline *made, const char *version) {
    size_t column = 0;
    while (!same_string(made->versions.items[column], version)) {
        column++;
    }
    return column;
}

static release_score score_of(const timeline *made, size_t column, size_t from, size_t to) {
    release_score score = {0};
    for (size_t i = 0; i < made->count; i++) {
        const standing *cells = made->rows[i].cells;
        const bool untested = cells[column] == STANDING_NO_RECORD;
        const bool wrong = standing_is_wrong(cells[untested ? to : column]);
        score.no_record += untested || cells[column] == STANDING_LIKELY;
        score.has += wrong;
        score.brings += wrong && !standing_is_wrong(cells[from]);
    }
    return score;
}

static bool is_better(release_score left, release_score right) {
    return left.brings != right.brings ? left.brings < right.brings : left.has < right.has;
}

static size_t distance(size_t left, size_t right) {
    return left > right ? left - right : right - left;
}

static void advise(cJSON *decision, const char *lead, const char *version, release_score score) {
    char untested[sizeof "18446744073709551615 were not tested there" + 4] = "";
    if (score.no_record > 0) {
        format_into(untested, sizeof untested, "; %zu %s not tested there", score.no_record,
                    score.no_record == 1 ? "was" : "were");
    }
    add_sentence(json_get(decision, "advice"), "%s is %s: it brings %zu, and has %zu in all%s.",
                 lead, version, score.brings, score.has, untested);
    cJSON *release = cJSON_CreateObject();
    json_set_string(release, "version", version);
    cJSON_AddNumberToObject(release, "brings", (double)score.brings);
    cJSON_AddNumberToObject(release, "has", (double)score.has);
    cJSON_AddNumberToObject(release, "no_record", (double)score.no_record);
    cJSON_AddItemToArray(json_get(decision, "better_releases"), release);
}

static void compare_releases(const timeline *made, size_t from, size_t to, cJSON *decision) {
    const release_score own = score_of(made, to, from, to);
    size_t nearest = to;
    size_t best = to;
    /* Somebody who is moving forward has no use for a release before their own. */
    for (size_t column = to > from ? from + 1 : 0; column < made->versions.count; column++) {
        const release_score score = score_of(made, column, from, to);
        const bool helps = own.brings > 0 ? score.brings < own.brings : is_better(score, own);
        if (column == from || !helps) {
            continue;
        }
        if (nearest == to || distance(column, to) <= distance(nearest, to)) {
            nearest = column;
        }
        if (is_better(score, score_of(made, best, from, to))) {
            best = column;
        }
    }
    add_sentence(json_get(decision, "advice"),
                 "Of the miscompiles in the known list, %s brings %zu and has %zu in all.",
                 made->versions.items[to], own.brings, own.has);
    if (nearest == to) {
        add_sentence(json_get(decision, "advice"), "No other release is known to be better.");
        return;
    }
    advise(decision, "The nearest better release", made->versions.items[nearest],
           score_of(made, nearest, from, to));
    if (is_better(score_of(made, best, from, to), score_of(made, nearest, from, to))) {
        advise(decision, "The best on record", made->versions.items[best],
               score_of(made, best, from, to));
    }
}

void decision_add_releases(const diff *work, cJSON *decision) {
    cJSON_AddArrayToObject(decision, "better_releases");
    cJSON_AddArrayToObject(decision, "advice");
    const char *from = diff_side_version(&work->older);
    const char *to = diff_side_version(&work->newer);
    if (from == NULL || to == NULL || !string_list_has(&work->older.table.versions, from) ||
        !string_list_has(&work->newer.table.versions, to)) {
        return;
    }
    const timeline made = timeline_make(work->known, &work->older.table, &work->newer.table);
    if (made.count > 0) {
        compare_releases(&made, column_of(&made, from), column_of(&made, to), decision);
    }
    timeline_free(&made);
}
