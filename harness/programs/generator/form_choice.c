/* Lists the forms that a policy admits, and draws among them. */
#include "harness/programs/generator/form_choice.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <stdlib.h>

static type_group group_of(ptx_type type) {
    const ptx_type_facts *facts = &ptx_types[type];
    if (facts->kind == PTX_KIND_FLOAT) {
        return type == PTX_F32 ? GROUP_F32 : type == PTX_F64 ? GROUP_F64 : GROUP_SMALL_FLOAT;
    }
    if (ptx_is_packed(type)) {
        return GROUP_INTEGER_PAIR;
    }
    switch (facts->bits) {
    case 1:
        return GROUP_PREDICATE;
    case 8:
        return GROUP_INTEGER_8;
    case 16:
        return GROUP_INTEGER_16;
    case 32:
        return GROUP_INTEGER_32;
    default:
        return GROUP_INTEGER_64;
    }
}

/* How well a form's types suit a theme: from 1 to 256. */
static uint64_t affinity(const type_theme *theme, const ptx_form *form) {
    return (uint64_t)theme->group_weights[group_of(form->type)] *
           theme->group_weights[group_of(form->source_type)];
}

/* Plain forms are what compilers mostly write, and what optimisers mostly match. */
static uint64_t plainness(const ptx_form *form) {
    const ptx_modifiers *modifiers = &form->modifiers;
    unsigned rare_flags =
        PTX_FTZ | PTX_SAT | PTX_SATFINITE | PTX_RELU | PTX_KEEPS_NAN | PTX_XORSIGN;
    unsigned oddities = (unsigned)__builtin_popcount(modifiers->flags & rare_flags);
    oddities += modifiers->rounding != PTX_ROUND_NEAREST_EVEN;
    if (form->instruction_class == PTX_CLASS_COMPARE) {
        oddities += 2 * (modifiers->combine != PTX_COMBINE_NONE);
        oddities += modifiers->mode >= PTX_MODE_LO && modifiers->mode <= PTX_MODE_HS;
    }
    oddities += modifiers->mode >= PTX_MODE_F4E && modifiers->mode <= PTX_MODE_RC16 ? 2 : 0;
    bool copies = form->instruction_class >= PTX_CLASS_CONVERT && form->operand_count == 1 &&
                  form->result_count == 1 && form->type == form->source_type;
    oddities += copies;
    static const uint64_t weights[] = {81, 27, 9, 3};
    return oddities < COUNT_OF(weights) ? weights[oddities] : 1;
}

static uint64_t weight_of_opcode(const program_policy *policy, const ptx_form *form) {
    if (form->carry_out && !form->carry_in) {
        return USUAL_OPCODE_WEIGHT / 2; /* add.cc is no add */
    }
    for (const opcode_weight *entry = policy->opcode_weights; entry->opcode != NULL; entry++) {
        if (entry->instruction_class == form->instruction_class &&
            same_string(entry->opcode, form->opcode)) {
            return entry->weight;
        }
    }
    return USUAL_OPCODE_WEIGHT;
}

static bool is_integer_word(ptx_type type) {
    return type == PTX_PRED ||
           (ptx_types[type].register_bits == 32 && ptx_types[type].kind != PTX_KIND_FLOAT);
}

static bool is_integer_arithmetic(const ptx_form *form) {
    bool holds = form->instruction_class < PTX_CLASS_WARP;
    for (unsigned i = 0; i < form->operand_count; i++) {
        holds = holds && is_integer_word(form->operands[i]);
    }
    for (unsigned i = 0; i < form->result_count; i++) {
        holds = holds && is_integer_word(form->results[i]);
    }
    return holds;
}

bool policy_admits(const program_policy *policy, const ptx_form *form) {
    return form->least_sm <= policy->sm && form->least_ptx <= policy->ptx_version &&
           (!policy->integers_only || is_integer_arithmetic(form));
}

static void weigh(form_choice *choice, const program_policy *policy, unsigned theme) {
    choice->running_weights[theme] = allocate(choice->row_count, sizeof(uint64_t));
    uint64_t all_rows = 0;
    for (size_t i = 0; i < choice->row_count; i++) {
        form_row *row = &choice->rows[i];
        row->running_weights[theme] = allocate(row->count, sizeof(uint64_t));
        uint64_t total = 0;
        uint64_t best = 0;
        for (size_t form = 0; form < row->count; form++) {
            uint64_t suits = affinity(&policy->themes[theme], row->forms[form]);
            best = suits > best ? suits : best;
            total += suits * plainness(row->forms[form]);
            row->running_weights[theme][form] = total;
        }
        all_rows += best * weight_of_opcode(policy, row->forms[0]);
        choice->running_weights[theme][i] = all_rows;
    }
}

void form_choice_make(form_choice *choice, const program_policy *policy) {
    *choice = (form_choice){0};
    size_t count = 0;
    const ptx_form *forms = ptx_forms(&count);
    form_row *row = NULL;
    for (const ptx_form *form = forms; form < forms + count; form++) {
        if (!policy_admits(policy, form)) {
            continue;
        }
        if (row == NULL || row->forms[0]->row_index != form->row_index) {
            choice->rows = grow(choice->rows, choice->row_count, sizeof *row);
            row = &choice->rows[choice->row_count++];
        }
        row->forms = grow(row->forms, row->count, sizeof *row->forms);
        row->forms[row->count++] = form;
    }
    for (unsigned theme = 0; theme < THEME_COUNT; theme++) {
        weigh(choice, policy, theme);
    }
}

void form_choice_free(form_choice *choice) {
    for (unsigned theme = 0; theme < THEME_COUNT; theme++) {
        for (size_t i = 0; i < choice->row_count; i++) {
            free(choice->rows[i].running_weights[theme]);
        }
        free(choice->running_weights[theme]);
    }
    for (size_t i = 0; i < choice->row_count; i++) {
        free(choice->rows[i].forms);
    }
    free(choice->rows);
}

static size_t choose(const uint64_t *running_weights, size_t count, uint64_t random) {
    uint64_t target = random % running_weights[count - 1];
    size_t low = 0;
    size_t high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (running_weights[middle] > target) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

const form_row *choose_row(const form_choice *choice, unsigned theme, uint64_t random) {
    return &choice->rows[choose(choice->running_weights[theme], choice->row_count, random)];
}

const ptx_form *choose_form(const form_row *row, unsigned theme, uint64_t random) {
    return row->forms[choose(row->running_weights[theme], row->count, random)];
}

const form_row *row_of_form(const form_choice *choice, const ptx_form *form) {
    const form_row *row = choice->rows;
    while (row + 1 < choice->rows + choice->row_count &&
           row->forms[0]->row_index != form->row_index) {
        row++;
    }
    return row;
}
