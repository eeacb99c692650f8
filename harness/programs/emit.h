/* Many programs as one PTX module.
 *
 * Each kernel is launched as one block of PTX_BLOCK_THREADS threads, with no dynamic shared memory:
 *
 *     .entry k0(.param .u64 inputs, .param .u64 outputs, .param .align 8 .b8 values[N])
 *
 * All kernels of a module get the same two buffers, aligned to 16 bytes, and may run in any order
 * or at once. `inputs` holds the module's `inputs`. `outputs` starts as `output_size` bytes of
 * PTX_POISON_BYTE. `values` is the kernel's own. */
#ifndef HARNESS_PROGRAMS_EMIT_H
#define HARNESS_PROGRAMS_EMIT_H

#include "harness/programs/answer.h"

enum { PROGRAM_MAX_VALUE_BYTES = 8 * (PTX_MAX_PARAMETERS + 1) }; /* of one kernel */

typedef struct emit_options {
    const char *architecture; /* "sm_90" */
    /* 80 for PTX ISA 8.0; 0 for the least that the programs and the architecture need. */
    unsigned ptx_version;
    /* The most programs in one kernel: 1 for each alone, 0 for the usual number. A kernel also
     * closes once it has many steps. */
    size_t per_kernel;
    /* May be NULL. One for each program, which spares making its inputs again. */
    const program_answer *answers;
} emit_options;

typedef struct emitted_kernel {
    char name[16];
    size_t first_program;
    size_t program_count;
    uint8_t *values;
    size_t value_size;     /* N, a multiple of 8, and at least 8 */
    size_t scratch_offset; /* of its global memory, in the output buffer */
} emitted_kernel;

/* Where the next input or output will lie in its buffer; see layout_take. */
typedef struct layout_cursor {
    size_t end;           /* of those so far */
    size_t vector_start;  /* of the last array of vectors */
    unsigned vector_used; /* its elements that are taken; 0 once it is full */
} layout_cursor;

typedef struct emitted_program {
    size_t kernel;
    layout_cursor inputs;
    layout_cursor outputs;
} emitted_program;

typedef struct program_module {
    char *ptx;
    size_t ptx_size; /* without the final zero */
    emitted_kernel *kernels;
    size_t kernel_count;
    emitted_program *programs;
    size_t program_count;
    uint8_t *inputs;
    size_t input_size;
    size_t output_size;
} program_module;

/* `programs` is an array of `count` well-formed programs. */
void program_module_emit(program_module *module, const ptx_program *programs, size_t count,
                         const emit_options *options);

/* The same but for `ptx`, which stays NULL: for running a module that is compiled already. */
void program_module_lay_out(program_module *module, const ptx_program *programs, size_t count,
                            const emit_options *options);
void program_module_free(program_module *module);

/* Reads one program's results from the output buffer: PTX_BLOCK_THREADS for each output step. */
void program_module_read(const program_module *module, size_t index, const ptx_program *program,
                         const uint8_t *outputs, uint64_t *got);

/* The reverse, for a stand-in that runs a module without a GPU. */
void program_module_write(const program_module *module, size_t index, const ptx_program *program,
                          const uint64_t *got, uint8_t *outputs);

/* The least architecture (90) and PTX version (78) that have all of a program's forms. */
void program_needs(const ptx_program *program, unsigned *sm, unsigned *ptx_version);

#endif
