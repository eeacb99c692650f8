/* One program while it is generated: its steps so far, and the values that the next may use.
 *
 * C leaves the order of a call's arguments open. So that every C compiler gives the same programs,
 * no expression here has two parts that draw a random number or add a step. */
#ifndef HARNESS_PROGRAMS_GENERATOR_BUILDER_H
#define HARNESS_PROGRAMS_GENERATOR_BUILDER_H

#include "harness/programs/edit.h"
#include "harness/programs/generator/form_choice.h"

enum { MOST_VALUES = 1024, MOST_FAVOURITE_ROWS = 6, CELL_BYTES = 16 };

#define NO_OPERAND ((ptx_operand){0})

/* A register that every thread here has written. */
typedef struct known_value {
    ptx_operand operand;
    ptx_type type;
    uint64_t sample; /* what one thread holds in it, or is likely to */
    bool used;
} known_value;

typedef struct builder {
    const program_policy *policy;
    const program_chances *chances;
    const form_choice *choice;
    ptx_program *program;
    uint64_t random;

    unsigned theme;
    const form_row *favourite_rows[MOST_FAVOURITE_ROWS];
    unsigned favourite_count; /* 0 if any row will do */
    bool all_uniform;
    unsigned sampled_thread;
    uint32_t next_stream;
    unsigned origin_depth; /* origins that are being made of other origins */

    known_value values[MOST_VALUES];
    size_t value_count;
    ptx_operand focus; /* the value that the next step should take, or none */

    unsigned depth;          /* of ifs and loops */
    unsigned trips;          /* the most times that a step here runs */
    bool converged;          /* all threads get here together */
    ptx_operand member_mask; /* of the warp's threads that get here, or none if that is not known */
    ptx_space space;         /* once it has memory: where each thread has a cell that is written */
    ptx_operand own_cell;
} builder;

/* builder.c */
unsigned draw(builder *b, unsigned bound);
bool chance(builder *b, unsigned in_100);
unsigned draw_weighted(builder *b, const unsigned *weights, unsigned count);
const ptx_form *form_for(const char *opcode, ptx_type type); /* "add" and s32 give add.s32 */
ptx_type integer_type(unsigned bits, bool is_signed);
ptx_type themed_type(builder *b);
known_value *find_value(builder *b, ptx_operand operand); /* NULL for an immediate */
/* Appends the step, giving registers to the first `results` that have none. Returns the first. */
ptx_operand add_step(builder *b, ptx_step *step, unsigned results);
ptx_operand add_plain(builder *b, const ptx_form *form, ptx_operand first, ptx_operand second,
                      ptx_operand third);
ptx_operand add_special(builder *b, ptx_special special);
ptx_operand add_parameter(builder *b, ptx_type type, uint64_t bits);
void add_marker(builder *b, ptx_step_kind kind, ptx_operand guard);
void add_output(builder *b, ptx_operand value);
void output_unused(builder *b, size_t first_value);
/* Keeps the value from becoming an output for want of a use. */
ptx_operand reserved(builder *b, ptx_operand value);

/* operands.c */
ptx_operand new_origin(builder *b, ptx_type type);
ptx_operand any_register(builder *b, ptx_type type);
ptx_operand any_operand(builder *b, ptx_type type);
ptx_operand in_register(builder *b, ptx_operand operand, ptx_type type);
ptx_operand with_width(builder *b, ptx_operand value, ptx_type type);
uint64_t choose_immediate(builder *b, const ptx_step *step, unsigned operand);
void fill_operands(builder *b, ptx_step *step);              /* those that are none */
ptx_operand new_condition(builder *b, ptx_operand compared); /* `compared` may be none */

/* instructions.c */
const ptx_form *any_form(builder *b, const form_row *row, const known_value *taken);
/* Adds an instruction, with whatever operands, carry, mask or cell it lacks. Returns its result. */
ptx_operand add_instruction(builder *b, ptx_step *step);
void add_on_focus(builder *b, const form_row *row); /* NULL for any row */
void add_chain(builder *b, unsigned length);
void add_guarded(builder *b);

/* control.c */
typedef void statement_maker(builder *b);
void add_branch(builder *b, statement_maker *inside);
void add_loop(builder *b, statement_maker *inside);

/* memory_steps.c */
ptx_operand add_private_atomic(builder *b, ptx_step *step);
void prepare_memory(builder *b);
void add_memory_statement(builder *b);

/* integer_chains.c */
void add_integer_chain(builder *b);

/* pairs.c */
uint64_t count_pairs(const form_choice *choice);
void add_pair(builder *b, uint64_t number);

/* idioms.c */
typedef struct idiom_set idiom_set;
idiom_set *idiom_set_new(const program_policy *policy);
void idiom_set_free(idiom_set *idioms);
void add_idiom(builder *b, const idiom_set *idioms);

#endif
