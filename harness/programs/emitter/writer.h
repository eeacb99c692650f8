/* Inside the PTX emitter: the body of one kernel, while its programs are written into it. */
#ifndef HARNESS_PROGRAMS_EMITTER_WRITER_H
#define HARNESS_PROGRAMS_EMITTER_WRITER_H

#include "harness/programs/layout.h"

#include <stdio.h>

enum { WIDTH_COUNT = 4 }; /* of registers: 1, 16, 32 and 64 */

typedef struct word {
    char text[48];
} word;

/* An if or a loop that is open. It owns LABELS_EACH labels from `label`. */
typedef struct open_construct {
    unsigned label;
    bool is_loop;
    bool has_else;
    bool has_continue;
    bool has_break;
} open_construct;

enum { LABEL_ELSE = 0, LABEL_TOP = 0, LABEL_END, LABEL_ENTRY, LABEL_REPEAT, LABELS_EACH };

typedef struct kernel_writer {
    FILE *body;
    const emitted_kernel *kernel;
    unsigned register_counts[WIDTH_COUNT];
    unsigned *numbers; /* for each register of the program, 1 plus its number in the kernel, or 0 */
    unsigned labels;
    open_construct open[PTX_MAX_NESTING];
    unsigned depth;
    layout_cursor inputs;
    layout_cursor outputs;
    unsigned loaded_vector; /* the number of its first register */
    word unstored_vector[VECTOR_ELEMENTS];
    size_t value_offset;
    unsigned register_limit; /* or 0 */
    bool uses_memory;
    bool uses_vectors;
    word guard; /* of the step: "" or "@%p1 " */
} kernel_writer;

void kernel_write_program(kernel_writer *writer, const ptx_program *program,
                          const emitted_program *place);

/* operands.c */

/* Returns the number of the first. */
unsigned kernel_new_registers(kernel_writer *writer, unsigned width, unsigned count);
word kernel_temporary(kernel_writer *writer, unsigned width); /* a new register */
word kernel_operand(kernel_writer *writer, ptx_operand operand, ptx_type type);
word kernel_register(kernel_writer *writer, ptx_operand operand);
const char *kernel_space_suffix(ptx_space space);
/* Writes the instructions that work out the step's address, and returns it in brackets. */
word kernel_address(kernel_writer *writer, const ptx_step *step);

/* vectors.c */

void kernel_write_vector_step(kernel_writer *writer, const ptx_program *program, size_t position);
void kernel_write_last_vector(kernel_writer *writer);

/* control.c */

void kernel_write_label(kernel_writer *writer, unsigned label);
void kernel_write_branch(kernel_writer *writer, ptx_operand guard, ptx_manner manner,
                         unsigned label);
void kernel_write_control(kernel_writer *writer, const ptx_step *step);

#endif
