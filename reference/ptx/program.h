/* The typed program: one form for the generator, interpreter, emitter, reducer, rewrites and
 * slices.
 *
 * A program is a list of steps that one block of PTX_BLOCK_THREADS threads executes. Registers may
 * be written more than once. Control flow is structured, and marked by steps of its own:
 *
 *     if p ... [else ...] end
 *     loop ... [entry ...] repeat         with break and continue inside
 *
 * harness/programs/edit.h builds programs, and harness/programs/text.h prints and parses them. */
#ifndef REFERENCE_PTX_PROGRAM_H
#define REFERENCE_PTX_PROGRAM_H

#include "reference/ptx/forms.h"

enum {
    PTX_BLOCK_THREADS = 128,
    PTX_STEP_RESULTS = 4,
    PTX_STEP_OPERANDS = 5,
    PTX_MAX_REGISTERS = 1 << 14,
    PTX_MAX_NESTING = 16,
    PTX_MAX_PARAMETERS = 499, /* parameter steps and opaque steps together */
    PTX_LEAST_REGISTER_LIMIT = 24,
    PTX_SCRATCH_BYTES = 2048, /* of shared memory, and again of global memory */
    PTX_LOCAL_BYTES = 32,     /* of each thread's own memory */
    PTX_POISON_BYTE = 0xa5    /* fills an output until a thread writes it */
};

typedef enum ptx_operand_kind {
    PTX_OPERAND_NONE,
    PTX_OPERAND_REGISTER,
    PTX_OPERAND_IMMEDIATE
} ptx_operand_kind;

/* All zeros is no operand. A register has one width wherever it is named. */
typedef struct ptx_operand {
    ptx_operand_kind kind;
    uint8_t width;  /* of a register: 1, 16, 32 or 64 */
    bool negated;   /* a predicate register, read as !p */
    uint64_t value; /* a register's number, or an immediate's bits */
} ptx_operand;

typedef enum ptx_step_kind {
    /* `form` on `operands`, into `results`; the carry is implicit. results[result_count] may hold
     * the optional predicate. For an atomic, operands[0] is an address. */
    PTX_STEP_INSTRUCTION,
    /* results[0] is this thread's element of the next input, loaded as `type` and extended if the
     * register is wider. The operands are immediates that choose the values: operands[0] names a
     * stream, and any others are values near which some elements lie. */
    PTX_STEP_INPUT,
    PTX_STEP_PARAMETER, /* results[0] is the immediate operands[0], passed as a kernel parameter */
    PTX_STEP_SPECIAL,   /* results[0], of 32 bits, is the `special` register */
    PTX_STEP_OPAQUE,    /* results[0] is operands[0], in a way that no compiler can see through */
    PTX_STEP_OUTPUT,    /* the register operands[0] is this thread's element of the next output */
    PTX_STEP_LOAD,      /* 1, 2 or 4 results of `type` from the address operands[0] */
    PTX_STEP_STORE,     /* 1, 2 or 4 registers, from operands[1], to the address operands[0] */
    /* Replaces the cell at operands[0] with `form` of it and operands[1], in a compare-and-swap
     * loop. The form is an add, min, max, and, or or xor of 32-bit or 64-bit integers. */
    PTX_STEP_SWAP_LOOP,
    PTX_STEP_BARRIER,        /* of the block */
    PTX_STEP_REGISTER_LIMIT, /* the kernel may use operands[0] registers a thread, 24 to 255 */
    PTX_STEP_IF,             /* on `guard` */
    PTX_STEP_ELSE,
    PTX_STEP_END,
    PTX_STEP_LOOP,     /* threads for which `guard` holds start at the loop's entry step */
    PTX_STEP_ENTRY,    /* directly inside a loop that has a guard, once */
    PTX_STEP_BREAK,    /* to just after the innermost loop */
    PTX_STEP_CONTINUE, /* to the innermost loop's repeat step */
    PTX_STEP_REPEAT,   /* ends a loop: threads for which `guard` holds go round again */
    PTX_STEP_LABEL,    /* a label that nothing jumps to */
    PTX_STEP_KIND_COUNT
} ptx_step_kind;

typedef enum ptx_manner {
    PTX_MANNER_PLAIN,
    PTX_MANNER_READ_ONLY, /* an input, by ld.global.nc */
    PTX_MANNER_VOLATILE,  /* an input, load or store */
    /* An input that has one element for all threads; or an if, break, continue or repeat that
     * promises not to divide a warp (bra.uni). */
    PTX_MANNER_UNIFORM,
    PTX_MANNER_NO_UNROLL, /* a loop */
    PTX_MANNER_DIVERGENT, /* an opaque step that also hides that all threads have the same value */
    /* An input or output of 1 or 32 bits, which shares one load or store with up to three more of
     * its kernel. It has no guard, and is in no if or loop. */
    PTX_MANNER_VECTOR,
    PTX_MANNER_COUNT
} ptx_manner;

/* An address is a byte offset into one of these: a 32-bit register or an immediate, plus `offset`.
 * All start unwritten, and none is an output. */
typedef enum ptx_space {
    PTX_SPACE_SHARED,
    PTX_SPACE_GLOBAL,
    PTX_SPACE_LOCAL,
    PTX_SPACE_GENERIC_SHARED, /* the same bytes as PTX_SPACE_SHARED, by a generic address */
    PTX_SPACE_GENERIC_GLOBAL,
    PTX_SPACE_COUNT
} ptx_space;

typedef enum ptx_special {
    PTX_SPECIAL_TID_X,
    PTX_SPECIAL_TID_Y,
    PTX_SPECIAL_NTID_X,
    PTX_SPECIAL_CTAID_X,
    PTX_SPECIAL_NCTAID_X,
    PTX_SPECIAL_LANEID,
    PTX_SPECIAL_LANEMASK_EQ,
    PTX_SPECIAL_LANEMASK_LT,
    PTX_SPECIAL_LANEMASK_LE,
    PTX_SPECIAL_LANEMASK_GT,
    PTX_SPECIAL_LANEMASK_GE,
    PTX_SPECIAL_COUNT
} ptx_special;

extern const char *const ptx_special_names[PTX_SPECIAL_COUNT]; /* "%tid.x" */

/* Fields that a kind does not use are zero. */
typedef struct ptx_step {
    ptx_step_kind kind;
    ptx_manner manner;
    const ptx_form *form;
    ptx_type type; /* of an input, parameter, output, load or store */
    ptx_space space;
    ptx_special special;
    uint32_t offset;
    uint32_t tag;      /* the caller's, such as a source line; every edit keeps it */
    ptx_operand guard; /* none, or a predicate register */
    ptx_operand results[PTX_STEP_RESULTS];
    ptx_operand operands[PTX_STEP_OPERANDS];
} ptx_step;

/* All zeros is an empty program. Inputs and outputs are numbered in the order of their steps. */
typedef struct ptx_program {
    ptx_step *steps;
    size_t step_count;
    size_t capacity;
    unsigned register_count; /* more than the number of any register */
} ptx_program;

static inline ptx_operand ptx_register(unsigned number, unsigned width) {
    return (ptx_operand){PTX_OPERAND_REGISTER, (uint8_t)width, false, number};
}

static inline ptx_operand ptx_immediate(uint64_t bits) {
    return (ptx_operand){PTX_OPERAND_IMMEDIATE, 0, false, bits};
}

static inline ptx_operand ptx_negated(ptx_operand predicate) {
    predicate.negated = !predicate.negated;
    return predicate;
}

static inline bool ptx_is_register(ptx_operand operand) {
    return operand.kind == PTX_OPERAND_REGISTER;
}

static inline bool ptx_is_immediate(ptx_operand operand) {
    return operand.kind == PTX_OPERAND_IMMEDIATE;
}

static inline bool ptx_same_register(ptx_operand left, ptx_operand right) {
    return ptx_is_register(left) && ptx_is_register(right) && left.value == right.value;
}

static inline bool ptx_same_operand(ptx_operand left, ptx_operand right) {
    return left.kind == right.kind && left.value == right.value && left.negated == right.negated;
}

static inline bool ptx_step_is_control(const ptx_step *step) {
    return step->kind >= PTX_STEP_IF;
}

/* Whether operands[0] is an address. */
bool ptx_step_has_address(const ptx_step *step);

/* The type in which a step reads an operand, or writes a result, that it has. */
ptx_type ptx_operand_type(const ptx_step *step, unsigned operand);
ptx_type ptx_result_type(const ptx_step *step, unsigned result);

/* The greatest immediate that an assembler takes for an operand of a form. */
uint64_t ptx_greatest_immediate(const ptx_form *form, unsigned operand);

/* PTX_PRED, PTX_B16, PTX_B32 or PTX_B64. */
ptx_type ptx_type_of_width(unsigned width);

/* Whether an atomic form's spelling can address this space. */
bool ptx_form_reaches(const ptx_form *form, ptx_space space);

/* The number of elements that a load or store moves. */
unsigned ptx_step_elements(const ptx_step *step);

/* Whether updates by this form, be it an atomic or that of a swap loop, give one result in any
 * order. */
bool ptx_form_commutes_in_memory(const ptx_form *form);

size_t ptx_program_count(const ptx_program *program, ptx_step_kind kind);

/* The step that closes the if, else or loop at `opening`, in a well-formed program. That of an if
 * is its else, where it has one. */
size_t ptx_program_closing(const ptx_program *program, size_t opening);

/* NULL if every step has the operands that its kind and form ask for and control flow nests.
 * Otherwise what is wrong, in words, and `*step` is where. */
const char *ptx_program_flaw(const ptx_program *program, size_t *step);

#endif
