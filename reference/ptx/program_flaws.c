/* What makes a program well formed: all that an assembler would refuse is refused here first. */
#include "reference/ptx/program.h"

#include <string.h>

enum { WIDEST_ACCESS_BITS = 128, MOST_REGISTERS = 255 };

static const char wrong_count[] = "it has the wrong number of operands";
static const char wrong_width[] = "a register has the wrong width for its type";

/* Whether the step has exactly its first `results` results and its first `operands` operands. */
static bool has_counts(const ptx_step *step, unsigned results, unsigned operands) {
    for (unsigned i = 0; i < PTX_STEP_RESULTS; i++) {
        if (step->results[i].kind != (i < results ? PTX_OPERAND_REGISTER : PTX_OPERAND_NONE)) {
            return false;
        }
    }
    for (unsigned i = 0; i < PTX_STEP_OPERANDS; i++) {
        if ((step->operands[i].kind != PTX_OPERAND_NONE) != (i < operands)) {
            return false;
        }
    }
    return true;
}

static bool holds(ptx_operand operand, ptx_type type) {
    if (ptx_is_immediate(operand)) {
        return operand.value <= ptx_mask(ptx_types[type].bits);
    }
    return operand.width == ptx_types[type].register_bits;
}

/* Loads and stores of integers may also use a register that is wider than their type. */
static bool moves(ptx_operand operand, ptx_type type) {
    bool integer = ptx_types[type].kind != PTX_KIND_FLOAT && type != PTX_PRED;
    bool wider = integer && !ptx_is_packed(type) && operand.width > ptx_types[type].bits;
    return ptx_is_register(operand) && (wider || holds(operand, type));
}

static const char *instruction_flaw(const ptx_step *step) {
    const ptx_form *form = step->form;
    bool with_predicate =
        form->optional_predicate && ptx_is_register(step->results[form->result_count]);
    unsigned results = form->result_count + with_predicate;
    if (!has_counts(step, results, form->operand_count)) {
        return wrong_count;
    }
    for (unsigned i = 0; i < results; i++) {
        if (!holds(step->results[i], ptx_result_type(step, i))) {
            return wrong_width;
        }
    }
    unsigned immediates = form->may_be_immediate | form->must_be_immediate | form->updates_cell;
    for (unsigned i = 0; i < form->operand_count; i++) {
        ptx_operand operand = step->operands[i];
        if (ptx_is_immediate(operand) && (immediates >> i & 1) == 0) {
            return "an operand cannot be an immediate";
        }
        if (ptx_is_register(operand) && (form->must_be_immediate >> i & 1) != 0) {
            return "an operand must be an immediate";
        }
        if (ptx_is_immediate(operand) && operand.value > ptx_greatest_immediate(form, i)) {
            return "an immediate is too large";
        }
        if (!holds(operand, ptx_operand_type(step, i))) {
            return wrong_width;
        }
    }
    if (form->updates_cell && !ptx_form_reaches(form, step->space)) {
        return "the atomic cannot address this memory";
    }
    return NULL;
}

static const char *input_flaw(const ptx_step *step) {
    unsigned count = 0;
    for (; count < PTX_STEP_OPERANDS && ptx_is_immediate(step->operands[count]); count++) {
        if (!holds(step->operands[count], ptx_operand_type(step, count))) {
            return "an immediate is too large for its type";
        }
    }
    if (count == 0 || !has_counts(step, 1, step->kind == PTX_STEP_INPUT ? count : 1)) {
        return "it takes a register and then immediates";
    }
    return moves(step->results[0], step->type) ? NULL : wrong_width;
}

static const char *access_flaw(const ptx_step *step) {
    unsigned count = ptx_step_elements(step);
    bool loads = step->kind == PTX_STEP_LOAD;
    if (count == 0 || count == 3 || !has_counts(step, loads ? count : 0, loads ? 1 : 1 + count)) {
        return wrong_count;
    }
    if (step->type == PTX_PRED || count * ptx_types[step->type].bits > WIDEST_ACCESS_BITS) {
        return "memory has no access of this size";
    }
    if (step->space == PTX_SPACE_LOCAL && step->manner == PTX_MANNER_VOLATILE) {
        return "local memory cannot be volatile";
    }
    const ptx_operand *elements = loads ? step->results : step->operands + 1;
    for (unsigned i = 0; i < count; i++) {
        if (!moves(elements[i], step->type) || elements[i].width != elements[0].width) {
            return wrong_width;
        }
    }
    return NULL;
}

static const char *swap_loop_flaw(const ptx_step *step) {
    if (step->form->updates_cell || !ptx_form_commutes_in_memory(step->form) ||
        step->space == PTX_SPACE_LOCAL) {
        return "a swap loop takes an integer add, min, max, and, or or xor, outside local memory";
    }
    if (!has_counts(step, 0, 2)) {
        return wrong_count;
    }
    return holds(step->operands[1], step->form->operands[1]) ? NULL : wrong_width;
}

static const char *operand_flaw(const ptx_step *step) {
    ptx_operand first = step->operands[0];
    switch (step->kind) {
    case PTX_STEP_INSTRUCTION:
        return instruction_flaw(step);
    case PTX_STEP_INPUT:
    case PTX_STEP_PARAMETER:
        return input_flaw(step);
    case PTX_STEP_SPECIAL:
        return has_counts(step, 1, 0) && step->results[0].width == 32 ? NULL : wrong_width;
    case PTX_STEP_OPAQUE:
        return has_counts(step, 1, 1) && holds(first, ptx_operand_type(step, 0)) ? NULL
                                                                                 : wrong_width;
    case PTX_STEP_OUTPUT:
        return has_counts(step, 0, 1) && ptx_is_register(first) && holds(first, step->type)
                   ? NULL
                   : "it takes one register, as wide as its type";
    case PTX_STEP_LOAD:
    case PTX_STEP_STORE:
        return access_flaw(step);
    case PTX_STEP_SWAP_LOOP:
        return swap_loop_flaw(step);
    case PTX_STEP_REGISTER_LIMIT:
        return has_counts(step, 0, 1) && ptx_is_immediate(first) &&
                       first.value >= PTX_LEAST_REGISTER_LIMIT && first.value <= MOST_REGISTERS
                   ? NULL
                   : "it takes a number from 24 to 255";
    default:
        return has_counts(step, 0, 0) ? NULL : wrong_count;
    }
}

static bool suits_manner(const ptx_step *step) {
    ptx_step_kind kind = step->kind;
    switch (step->manner) {
    case PTX_MANNER_READ_ONLY:
        return kind == PTX_STEP_INPUT;
    case PTX_MANNER_VOLATILE:
        return kind == PTX_STEP_INPUT || kind == PTX_STEP_LOAD || kind == PTX_STEP_STORE;
    case PTX_MANNER_UNIFORM:
        return kind == PTX_STEP_INPUT || kind == PTX_STEP_IF || kind == PTX_STEP_BREAK ||
               kind == PTX_STEP_CONTINUE || kind == PTX_STEP_REPEAT;
    case PTX_MANNER_NO_UNROLL:
        return kind == PTX_STEP_LOOP;
    case PTX_MANNER_DIVERGENT:
        return kind == PTX_STEP_OPAQUE;
    case PTX_MANNER_VECTOR:
        return step->guard.kind == PTX_OPERAND_NONE &&
               (step->type == PTX_PRED || ptx_types[step->type].bits == 32) &&
               (kind == PTX_STEP_OUTPUT ||
                (kind == PTX_STEP_INPUT && step->results[0].width <= 32));
    default:
        return true;
    }
}

static const char *guard_flaw(const ptx_step *step) {
    ptx_step_kind kind = step->kind;
    if (step->guard.kind == PTX_OPERAND_NONE) {
        return kind == PTX_STEP_IF ? "it needs a predicate" : NULL;
    }
    if (kind == PTX_STEP_ELSE || kind == PTX_STEP_END || kind == PTX_STEP_ENTRY ||
        kind == PTX_STEP_LABEL || kind == PTX_STEP_REGISTER_LIMIT) {
        return "it cannot have a guard";
    }
    return ptx_is_register(step->guard) && step->guard.width == 1 ? NULL
                                                                  : "a guard must be a predicate";
}

/* `widths` holds the width of each register that has been met, or 0. */
static bool keeps_width(const ptx_program *program, ptx_operand operand, uint8_t *widths) {
    if (!ptx_is_register(operand)) {
        return true;
    }
    if (operand.value >= program->register_count) {
        return false;
    }
    if (widths[operand.value] == 0) {
        widths[operand.value] = operand.width;
    }
    return widths[operand.value] == operand.width;
}

static const char *register_flaw(const ptx_program *program, const ptx_step *step,
                                 uint8_t *widths) {
    bool kept = keeps_width(program, step->guard, widths);
    unsigned negatable = step->kind == PTX_STEP_INSTRUCTION ? step->form->may_be_negated : 0;
    for (unsigned i = 0; i < PTX_STEP_OPERANDS; i++) {
        ptx_operand operand = step->operands[i];
        kept = kept && keeps_width(program, operand, widths);
        if (operand.negated && (!ptx_is_register(operand) || (negatable >> i & 1) == 0)) {
            return "an operand cannot be negated";
        }
    }
    for (unsigned i = 0; i < PTX_STEP_RESULTS && ptx_is_register(step->results[i]); i++) {
        kept = kept && keeps_width(program, step->results[i], widths);
        if (step->results[i].negated) {
            return "a result cannot be negated";
        }
        for (unsigned earlier = 0; earlier < i; earlier++) {
            if (ptx_same_register(step->results[earlier], step->results[i])) {
                return "it writes one register twice";
            }
        }
    }
    return kept ? NULL : "one register number has two widths";
}

static const char *step_flaw(const ptx_program *program, const ptx_step *step, uint8_t *widths) {
    if ((step->form != NULL) !=
        (step->kind == PTX_STEP_INSTRUCTION || step->kind == PTX_STEP_SWAP_LOOP)) {
        return "only instructions and swap loops have a form";
    }
    if (!suits_manner(step)) {
        return "it cannot have this modifier";
    }
    const char *flaw = operand_flaw(step);
    if (flaw == NULL && ptx_step_has_address(step) &&
        (!holds(step->operands[0], PTX_U32) || step->offset >= PTX_SCRATCH_BYTES)) {
        flaw = "an address is a 32-bit value and a small offset";
    }
    flaw = flaw != NULL ? flaw : guard_flaw(step);
    return flaw != NULL ? flaw : register_flaw(program, step, widths);
}

typedef struct nesting {
    /* IF, ELSE or LOOP; ENTRY for a loop that still needs its entry. */
    ptx_step_kind open[PTX_MAX_NESTING];
    unsigned depth;
    unsigned loops;
} nesting;

static const char *nesting_flaw(nesting *nest, const ptx_step *step) {
    ptx_step_kind inner = nest->depth == 0 ? PTX_STEP_LABEL : nest->open[nest->depth - 1];
    switch (step->kind) {
    case PTX_STEP_IF:
    case PTX_STEP_LOOP:
        if (nest->depth == PTX_MAX_NESTING) {
            return "control flow nests too deeply";
        }
        nest->loops += step->kind == PTX_STEP_LOOP;
        nest->open[nest->depth++] = step->kind == PTX_STEP_LOOP && ptx_is_register(step->guard)
                                        ? PTX_STEP_ENTRY
                                        : step->kind;
        return NULL;
    case PTX_STEP_ELSE:
        if (inner != PTX_STEP_IF) {
            return "this else has no if";
        }
        nest->open[nest->depth - 1] = PTX_STEP_ELSE;
        return NULL;
    case PTX_STEP_END:
        if (inner != PTX_STEP_IF && inner != PTX_STEP_ELSE) {
            return "this end has no if";
        }
        nest->depth--;
        return NULL;
    case PTX_STEP_ENTRY:
        if (inner != PTX_STEP_ENTRY) {
            return "an entry stands once, directly in a loop that has a guard";
        }
        nest->open[nest->depth - 1] = PTX_STEP_LOOP;
        return NULL;
    case PTX_STEP_REPEAT:
        if (inner != PTX_STEP_LOOP) {
            return inner == PTX_STEP_ENTRY ? "a loop with a guard needs an entry"
                                           : "this repeat has no loop";
        }
        nest->depth--;
        nest->loops--;
        return NULL;
    case PTX_STEP_BREAK:
    case PTX_STEP_CONTINUE:
        return nest->loops == 0 ? "it is not in a loop" : NULL;
    default:
        return step->manner == PTX_MANNER_VECTOR && nest->depth > 0
                   ? "a vector step cannot be in an if or a loop"
                   : NULL;
    }
}

const char *ptx_program_flaw(const ptx_program *program, size_t *step) {
    *step = 0;
    if (program->register_count > PTX_MAX_REGISTERS) {
        return "the program has too many registers";
    }
    uint8_t widths[PTX_MAX_REGISTERS];
    memset(widths, 0, program->register_count);
    nesting nest = {0};
    size_t parameters = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const ptx_step *next = &program->steps[i];
        *step = i;
        const char *flaw = step_flaw(program, next, widths);
        flaw = flaw != NULL ? flaw : nesting_flaw(&nest, next);
        if (flaw != NULL) {
            return flaw;
        }
        parameters += next->kind == PTX_STEP_PARAMETER || next->kind == PTX_STEP_OPAQUE;
        if (parameters > PTX_MAX_PARAMETERS) {
            return "the program has too many parameters";
        }
    }
    return nest.depth == 0 ? NULL : "an if or a loop is not closed";
}
