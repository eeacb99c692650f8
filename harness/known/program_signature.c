/* Reads an entry's signatures for generated programs. */
#include "harness/known/program_signature.h"

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/base/words.h"
#include "harness/programs/edit.h"
#include "harness/programs/text.h"

#include <stdlib.h>

enum { MAX_PATTERNS = 256 };

const char *const way_names[WAY_COUNT + 1] = {"recorded", "rewrite", "cure"};

static bool read_recorded(program_signatures *made, const cJSON *object, problem *why) {
    static const char *const keys[] = {"kind", "bits", "note", NULL};
    const cJSON *list = json_get(object, "bits");
    if (!json_only_keys(object, keys, why)) {
        return false;
    }
    if (!cJSON_IsArray(list) || list->child == NULL) {
        return problem_set(why, "\"bits\" must be a list, as `gpuconform known record` writes it");
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, list) {
        made->recorded = grow(made->recorded, made->recorded_count, sizeof *made->recorded);
        if (!cJSON_IsString(item) ||
            !parse_hex(item->valuestring, &made->recorded[made->recorded_count++])) {
            return problem_set(why, "each of \"bits\" must be a string of at most 16 hex digits");
        }
    }
    sort_words(made->recorded, made->recorded_count);
    return true;
}

/* It stands among the recorded bits. */
static uint64_t any_bits_of(const ptx_program *program) {
    return random_derive(program_hash(program), "varying");
}

static bool read_varying(program_signatures *made, const cJSON *object, problem *why) {
    static const char *const keys[] = {"kind", "program", "note", NULL};
    const char *text = NULL;
    ptx_program program;
    if (!json_only_keys(object, keys, why) || !json_need_string(object, "program", &text, why) ||
        !program_parse_defined(&program, text, why)) {
        return false;
    }
    made->recorded = grow(made->recorded, made->recorded_count, sizeof *made->recorded);
    made->recorded[made->recorded_count++] = any_bits_of(&program);
    sort_words(made->recorded, made->recorded_count);
    made->has_varying = true;
    program_free(&program);
    return true;
}

static bool read_needs(program_pattern *pattern, const cJSON *object, problem *why) {
    static const char *const names[] = {"if",   "loop",  "entry", "barrier",
                                        "load", "store", "guard", NULL};
    static const ptx_step_kind kinds[] = {PTX_STEP_IF,      PTX_STEP_LOOP, PTX_STEP_ENTRY,
                                          PTX_STEP_BARRIER, PTX_STEP_LOAD, PTX_STEP_STORE};
    string_list words = {0};
    bool good = json_may_strings(object, "with", &words, why);
    for (size_t i = 0; good && i < words.count; i++) {
        const int position = word_position(names, words.items[i]);
        if (position < 0) {
            good = problem_unknown(why, "step", words.items[i], names);
        } else if (position == COUNT_OF(kinds)) {
            pattern->guarded = true;
        } else {
            pattern->needed_steps |= UINT32_C(1) << kinds[position];
        }
    }
    string_list_free(&words);
    return good;
}

static bool read_cure(program_pattern *pattern, const cJSON *object, problem *why) {
    static const char *const keys[] = {"kind", "where", "with", "effect", "versions", "note", NULL};
    const char *effect = effect_names[FATE_WRONG_VALUE];
    if (!json_only_keys(object, keys, why) || !json_may_string(object, "effect", &effect, why)) {
        return false;
    }
    const int position = word_position(effect_names, effect);
    if (position < 0) {
        return problem_unknown(why, "effect", effect, effect_names);
    }
    pattern->effect = (program_fate)position;
    const cJSON *versions = json_get(object, "versions");
    pattern->first_version = json_string(versions, "from");
    pattern->last_version = json_string(versions, "to");
    if (cJSON_GetArraySize(versions) != 2 || version_parts(pattern->first_version) == 0 ||
        version_parts(pattern->last_version) == 0 ||
        !version_between(pattern->first_version, "", pattern->last_version)) {
        return problem_set(why,
                           "a \"cure\" predicts no bits, so it needs \"versions\" with both ends, "
                           "such as {\"from\": \"12.6\", \"to\": \"13.0\"}");
    }
    return read_needs(pattern, object, why);
}

static bool read_pattern(program_signatures *made, signature_way way, const cJSON *object,
                         problem *why) {
    static const char *const keys[] = {"kind", "where", "computes", "note", NULL};
    program_pattern pattern = {.way = way, .effect = FATE_WRONG_VALUE};
    const char *where = NULL;
    const char *computes = NULL;
    const bool good = way == WAY_CURE ? read_cure(&pattern, object, why)
                                      : json_only_keys(object, keys, why) &&
                                            json_need_string(object, "computes", &computes, why);
    if (!good || !json_need_string(object, "where", &where, why)) {
        return false;
    }
    if (made->pattern_count == MAX_PATTERNS) {
        return problem_set(why, "an entry can have at most %d patterns", MAX_PATTERNS);
    }
    pattern.rewrite = rewrite_parse(where, computes, why);
    if (pattern.rewrite == NULL) {
        return false;
    }
    made->patterns = grow(made->patterns, made->pattern_count, sizeof pattern);
    made->patterns[made->pattern_count++] = pattern;
    return true;
}

static bool read_signature(program_signatures *made, const cJSON *object, problem *why) {
    const char *kind = NULL;
    const char *note = NULL;
    if (!cJSON_IsObject(object)) {
        return problem_set(why, "must be an object");
    }
    if (!json_need_string(object, "kind", &kind, why) ||
        !json_may_string(object, "note", &note, why)) {
        return false;
    }
    if (same_string(kind, "varying")) {
        return read_varying(made, object, why);
    }
    const int way = word_position(way_names, kind);
    if (way < 0) {
        return problem_unknown(
            why, "kind", kind,
            (const char *const[]){"recorded", "rewrite", "cure", "varying", NULL});
    }
    return way == WAY_RECORDED ? read_recorded(made, object, why)
                               : read_pattern(made, (signature_way)way, object, why);
}

bool program_parse_defined(ptx_program *program, const char *text, problem *why) {
    if (!program_parse(program, text, why)) {
        return false;
    }
    program_answer answer;
    const bool defined = program_answer_of(program, &answer) ||
                         problem_set(why, "it is undefined: %s", ptx_outcome_names[answer.outcome]);
    program_answer_free(&answer);
    if (!defined) {
        program_free(program);
    }
    return defined;
}

bool program_signatures_read(program_signatures *made, const cJSON *entry, problem *why) {
    if (!json_may_string(entry, "program", &made->program, why)) {
        return false;
    }
    if (json_get(entry, "program") != NULL) {
        ptx_program program;
        if (!program_parse_defined(&program, made->program, why)) {
            return problem_within(why, "program");
        }
        program_free(&program);
    }
    const cJSON *list = json_get(entry, "signatures");
    if (list != NULL && !cJSON_IsArray(list)) {
        return problem_set(why, "\"signatures\" must be a list");
    }
    size_t position = 0;
    const cJSON *object = NULL;
    cJSON_ArrayForEach(object, list) {
        if (!read_signature(made, object, why)) {
            return problem_within(why, "signatures[%zu]", position);
        }
        position++;
    }
    return true;
}

void program_signatures_free(program_signatures *read) {
    for (size_t i = 0; i < read->pattern_count; i++) {
        rewrite_free(read->patterns[i].rewrite);
    }
    free(read->patterns);
    free(read->recorded);
    *read = (program_signatures){0};
}

bool program_signatures_recorded(const program_signatures *read, uint64_t bits) {
    return sorted_words_have(read->recorded, read->recorded_count, bits);
}

bool program_signatures_varying(const program_signatures *read, const ptx_program *program) {
    return read->has_varying && program_signatures_recorded(read, any_bits_of(program));
}
