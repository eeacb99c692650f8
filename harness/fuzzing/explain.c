/* Tries the known list's signatures on a wrong program. */
#include "harness/fuzzing/explain.h"

#include "harness/base/memory.h"
#include "harness/programs/edit.h"

entry_list entries_for(const known_list *known, const program_target *target) {
    const build_key build = nvcc_build_key(target->tool.version, target->arch, target->level);
    entry_list list = {.version = target->tool.version};
    for (unsigned fixed = 0; fixed <= 1; fixed++) {
        list.unfixed_count = list.count;
        for (size_t i = 0; known != NULL && i < known->count; i++) {
            const known_entry *entry = &known->entries[i];
            if (entry->kind == ENTRY_MISCOMPILE && entry_admits_build(entry, &build) &&
                recorded_as_right(entry, &build) == fixed) {
                list.items = grow(list.items, list.count, sizeof(known_entry *));
                list.items[list.count++] = entry;
            }
        }
    }
    return list;
}

static bool has_steps(const ptx_program *program, uint32_t kinds) {
    for (size_t i = 0; i < program->step_count; i++) {
        kinds &= ~(UINT32_C(1) << program->steps[i].kind);
    }
    return kinds == 0;
}

static bool may_apply(const program_pattern *pattern, const char *version, const specimen *wrong) {
    return pattern->effect == wrong->result.fate &&
           (pattern->way != WAY_CURE ||
            (version_between(version, pattern->first_version, pattern->last_version) &&
             has_steps(&wrong->program, pattern->needed_steps)));
}

/* Returns the new count. */
static size_t add_sites(const program_pattern *pattern, const ptx_program *program,
                        rewrite_site sites[REWRITE_MAX_SITES], size_t count) {
    const size_t end =
        count + rewrite_find(pattern->rewrite, program, sites + count, REWRITE_MAX_SITES - count);
    for (size_t i = count; i < end; i++) {
        const size_t last = sites[i].steps[rewrite_length(pattern->rewrite) - 1];
        if (!pattern->guarded || ptx_is_register(program->steps[last].guard)) {
            sites[count++] = sites[i];
        }
    }
    return count;
}

static bool pattern_explains(const char *version, const specimen *wrong, explanation *found) {
    const program_signatures *signatures = &found->entry->programs;
    rewrite_site sites[REWRITE_MAX_SITES];
    size_t count = 0;
    for (size_t i = 0; i < signatures->pattern_count; i++) {
        const program_pattern *pattern = &signatures->patterns[i];
        if (pattern->way == found->way && may_apply(pattern, version, wrong)) {
            count = add_sites(pattern, &wrong->program, sites, count);
        }
    }
    unsigned chosen = (1U << count) - 1;
    if (count > 0 && found->way == WAY_REWRITE) {
        chosen = rewrite_predict(&wrong->program, &wrong->answer, wrong->result.got, sites, count);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; (chosen >> i & 1) != 0 && j < rewrite_length(sites[i].rewrite); j++) {
            found->steps[found->step_count++] = sites[i].steps[j];
        }
    }
    return chosen != 0;
}

static bool is_recorded(const program_signatures *signatures, const specimen *wrong,
                        uint64_t bits) {
    return program_signatures_recorded(signatures, bits) ||
           (wrong->result.fate == FATE_WRONG_VALUE &&
            program_signatures_varying(signatures, &wrong->program));
}

static explanation explain_among(const entry_list *entries, bool fixed, const specimen *wrong,
                                 signature_way last_way, bool wrong_unoptimised) {
    const size_t first = fixed ? entries->unfixed_count : 0;
    const size_t end = fixed ? entries->count : entries->unfixed_count;
    const uint64_t bits = end > first ? specimen_bits(wrong) : 0;
    for (signature_way way = WAY_RECORDED; way <= last_way; way++) {
        for (size_t i = first; i < end; i++) {
            const known_entry *entry = entries->items[i];
            explanation found = {.entry = entry, .way = way};
            /* A cure has no bits to go by, so it must fit at -O0 as well. */
            const bool fits_levels = way == WAY_CURE ? entry->every_level == wrong_unoptimised
                                                     : entry->every_level || !wrong_unoptimised;
            if (fits_levels &&
                (way == WAY_RECORDED ? is_recorded(&entry->programs, wrong, bits)
                                     : pattern_explains(entries->version, wrong, &found))) {
                return found;
            }
        }
    }
    return (explanation){0};
}

explanation explain_specimen(const entry_list *entries, const specimen *wrong,
                             signature_way last_way, bool wrong_unoptimised) {
    const explanation found = explain_among(entries, false, wrong, last_way, wrong_unoptimised);
    return found.entry != NULL ? found
                               : explain_among(entries, true, wrong, last_way, wrong_unoptimised);
}

explanation explain_unreduced(const entry_list *entries, const specimen *wrong) {
    const explanation found = explain_among(entries, false, wrong, WAY_REWRITE, false);
    return found.entry != NULL ? found : explain_among(entries, true, wrong, WAY_RECORDED, false);
}

ptx_program as_entry_computes(const known_entry *entry, const specimen *wrong) {
    rewrite_site sites[REWRITE_MAX_SITES];
    size_t count = 0;
    for (size_t i = 0; i < entry->programs.pattern_count; i++) {
        if (entry->programs.patterns[i].way == WAY_REWRITE) {
            count = add_sites(&entry->programs.patterns[i], &wrong->program, sites, count);
        }
    }
    ptx_program rewritten;
    return count > 0 && rewrite_apply(&wrong->program, sites, count, &rewritten)
               ? rewritten
               : program_copy(&wrong->program);
}
