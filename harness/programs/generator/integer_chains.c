/* The cheapest family: a few instructions on 32-bit integers, counting those that make operands. */
#include "harness/programs/generator/builder.h"

enum { FEWEST_INSTRUCTIONS = 2, MOST_INSTRUCTIONS = 6 };

static size_t count_instructions(const builder *b) {
    return ptx_program_count(b->program, PTX_STEP_INSTRUCTION);
}

void add_integer_chain(builder *b) {
    const size_t length =
        FEWEST_INSTRUCTIONS + draw(b, MOST_INSTRUCTIONS - FEWEST_INSTRUCTIONS + 1);
    while (count_instructions(b) != length) {
        if (count_instructions(b) > length) {
            program_free(b->program);
            b->value_count = 0;
            b->focus = NO_OPERAND;
        }
        add_on_focus(b, NULL);
    }
    output_unused(b, 0);
    for (size_t i = 0; i < b->program->step_count; i++) {
        ptx_step *step = &b->program->steps[i];
        if (step->kind == PTX_STEP_OUTPUT ||
            (step->kind == PTX_STEP_INPUT && step->manner != PTX_MANNER_UNIFORM)) {
            step->manner = PTX_MANNER_VECTOR;
        }
    }
}
