/* Each register becomes an unsigned variable, and each step a statement. */
#include "harness/programs/emit_cuda.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/base/text_stream.h"
#include "harness/programs/cuda_forms.h"
#include "harness/programs/edit.h"
#include "harness/programs/layout.h"
#include "harness/programs/words.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct source_writer {
    FILE *out;
    const emitted_kernel *kernel;
    layout_cursor inputs;
    layout_cursor outputs;
    size_t values_taken;
    unsigned labels;
    unsigned entry_labels[PTX_MAX_NESTING]; /* of the open loops */
    unsigned loop_depth;
} source_writer;

static const char *const special_values[PTX_SPECIAL_COUNT] = {"threadIdx.x",
                                                              "threadIdx.y",
                                                              "blockDim.x",
                                                              "blockIdx.x",
                                                              "gridDim.x",
                                                              "thread % 32",
                                                              "1u << thread % 32",
                                                              "~(~0u << thread % 32)",
                                                              "~(~1u << thread % 32)",
                                                              "~1u << thread % 32",
                                                              "~0u << thread % 32"};

static const char *bits_type(unsigned width) {
    return width == 8 ? "u8" : cuda_type(ptx_type_of_width(width));
}

/* The integer type as which memory holds an element. A signed one extends its sign. */
static const char *stored_type(ptx_type type) {
    return ptx_types[type].kind == PTX_KIND_SIGNED ? cuda_type(type)
           : type == PTX_PRED                      ? "u32"
                                                   : bits_type(ptx_types[type].bits);
}

static void write_bits(const source_writer *writer, ptx_operand operand, unsigned width) {
    if (ptx_is_immediate(operand)) {
        fprintf(writer->out, "0x%" PRIx64 "u%s", operand.value & ptx_mask(width),
                width == 64 ? "ll" : "");
    } else {
        fprintf(writer->out, "%s%c%" PRIu64,
                operand.negated       ? "!"
                : operand.width == 16 ? "(u32)"
                                      : "",
                register_letter(operand.width), operand.value);
    }
}

static void write_typed(const source_writer *writer, ptx_operand operand, ptx_type type) {
    bool is_float = ptx_types[type].kind == PTX_KIND_FLOAT;
    fprintf(writer->out, "%s%s(", is_float ? "as_" : "", cuda_type(type));
    write_bits(writer, operand, ptx_types[type].register_bits);
    fputc(')', writer->out);
}

static void write_address(const source_writer *writer, const ptx_step *step) {
    bool global = step->space == PTX_SPACE_GLOBAL || step->space == PTX_SPACE_GENERIC_GLOBAL;
    fprintf(writer->out, "%s + (",
            global                           ? "out"
            : step->space == PTX_SPACE_LOCAL ? "own"
                                             : "shared");
    write_bits(writer, step->operands[0], 32);
    fprintf(writer->out, " + %zuull)",
            step->offset + (global ? writer->kernel->scratch_offset : 0));
}

static void write_expression(const source_writer *writer, const ptx_step *step, const char *text);

static void write_comparison(const source_writer *writer, const ptx_step *step) {
    static const char *const joins[] = {[PTX_COMBINE_NONE] = "))",
                                        [PTX_COMBINE_AND] = ") && $2)",
                                        [PTX_COMBINE_OR] = ") || $2)",
                                        [PTX_COMBINE_XOR] = ") != $2)"};
    fputs("((", writer->out);
    write_expression(writer, step, cuda_comparison(step->form));
    write_expression(writer, step, joins[step->form->modifiers.combine]);
}

static void write_expression(const source_writer *writer, const ptx_step *step, const char *text) {
    static const char *const roundings[] = {"rn", "rz", "rd", "ru"};
    const ptx_form *form = step->form;
    for (; *text != '\0'; text++) {
        char mark = *text;
        if (mark != '$' && mark != '#') {
            fputc(mark, writer->out);
        } else if (*++text == 'T') {
            fputs(cuda_type(form->results[0]), writer->out);
        } else if (*text == 'R') {
            fputs(roundings[form->modifiers.rounding], writer->out);
        } else if (*text == 'C') {
            write_comparison(writer, step);
        } else if (*text == '0' && form->updates_cell) {
            fprintf(writer->out, "(%s *)(", cuda_type(form->operands[0]));
            write_address(writer, step);
            fputc(')', writer->out);
        } else if (mark == '$') {
            write_typed(writer, step->operands[*text - '0'], form->operands[*text - '0']);
        } else {
            write_bits(writer, step->operands[*text - '0'],
                       ptx_types[form->operands[*text - '0']].register_bits);
        }
    }
}

static void write_assignment(const source_writer *writer, ptx_operand result) {
    fprintf(writer->out, "%c%" PRIu64 " = ", register_letter(result.width), result.value);
}

/* More than one result is a mov that takes its operand apart. */
static void write_instruction(const source_writer *writer, const ptx_step *step) {
    const ptx_form *form = step->form;
    if (form->result_count == 0) {
        write_expression(writer, step, cuda_expression(step));
        fputc(';', writer->out);
    }
    for (unsigned i = 0; i < form->result_count; i++) {
        const ptx_type_facts *type = &ptx_types[form->results[i]];
        write_assignment(writer, step->results[i]);
        fprintf(writer->out, "%s(%s((", type->kind == PTX_KIND_FLOAT ? "bits" : "",
                cuda_type(form->results[i]));
        write_expression(writer, step, cuda_expression(step));
        fprintf(writer->out, i > 0 ? ") >> %u));" : ")));", i * type->bits);
    }
}

static void write_access(const source_writer *writer, const ptx_step *step) {
    size_t size = ptx_types[step->type].bits / 8;
    /* A load may overwrite the register of its own address. */
    fputs("u8 *at = ", writer->out);
    write_address(writer, step);
    fputs("; ", writer->out);
    for (unsigned i = 0; i < ptx_step_elements(step); i++) {
        if (step->kind == PTX_STEP_LOAD) {
            write_assignment(writer, step->results[i]);
            fprintf(writer->out, "load<%s>(at + %zu);", stored_type(step->type), i * size);
        } else {
            fprintf(writer->out, "store<%s>(at + %zu, ", stored_type(step->type), i * size);
            write_bits(writer, step->operands[1 + i], 64);
            fputs(");", writer->out);
        }
    }
}

static void write_input(source_writer *writer, const ptx_step *step) {
    const layout_place place = layout_take(&writer->inputs, step);
    write_assignment(writer, step->results[0]);
    fprintf(writer->out, "load<%s>(in + %zu + %zu * thread);", stored_type(step->type),
            place.offset, step->manner == PTX_MANNER_UNIFORM ? 0 : place.stride);
}

static void write_output(source_writer *writer, const ptx_step *step) {
    unsigned width = step->operands[0].width;
    const layout_place place = layout_take(&writer->outputs, step);
    fprintf(writer->out, "store<%s>(out + %zu + %zu * thread, ", bits_type(width == 1 ? 32 : width),
            place.offset, place.stride);
    write_bits(writer, step->operands[0], width);
    fputs(");", writer->out);
}

static void write_value(source_writer *writer, const ptx_step *step) {
    size_t place = writer->values_taken++;
    write_assignment(writer, step->results[0]);
    if (step->kind == PTX_STEP_PARAMETER) {
        fprintf(writer->out, "(%s)values.at[%zu];", stored_type(step->type), place);
        return;
    }
    write_bits(writer, step->operands[0], step->results[0].width);
    fprintf(writer->out, " ^ (%s)(values.at[%zu]%s);", bits_type(step->results[0].width), place,
            step->manner == PTX_MANNER_DIVERGENT ? " * thread" : "");
}

static void write_test(const source_writer *writer, const char *before, ptx_operand guard) {
    fprintf(writer->out, "%s (", before);
    write_bits(writer, ptx_is_register(guard) ? guard : ptx_immediate(1), 1);
    fputc(')', writer->out);
}

static void write_control(source_writer *writer, const ptx_step *step) {
    switch (step->kind) {
    case PTX_STEP_IF:
        write_test(writer, "if", step->guard);
        fputs(" {", writer->out);
        break;
    case PTX_STEP_ELSE:
    case PTX_STEP_END:
        fputs(step->kind == PTX_STEP_ELSE ? "} else {" : "}", writer->out);
        break;
    case PTX_STEP_LOOP:
        writer->entry_labels[writer->loop_depth++] = ++writer->labels;
        if (ptx_is_register(step->guard)) {
            write_test(writer, "if", step->guard);
            fprintf(writer->out, " goto entry%u;", writer->labels);
        }
        fputs(step->manner == PTX_MANNER_NO_UNROLL ? "\n#pragma unroll 1\n    do {" : " do {",
              writer->out);
        break;
    case PTX_STEP_ENTRY:
        fprintf(writer->out, "entry%u:;", writer->entry_labels[writer->loop_depth - 1]);
        break;
    case PTX_STEP_BREAK:
    case PTX_STEP_CONTINUE:
        write_test(writer, "if", step->guard);
        fputs(step->kind == PTX_STEP_BREAK ? " break;" : " continue;", writer->out);
        break;
    case PTX_STEP_REPEAT:
        write_test(writer, "} while", step->guard);
        fputc(';', writer->out);
        writer->loop_depth--;
        break;
    default:
        break;
    }
}

static void write_plain(source_writer *writer, const ptx_step *step) {
    if (ptx_is_register(step->guard)) {
        write_test(writer, "if", step->guard);
    }
    fputs("{ ", writer->out);
    if (step->kind == PTX_STEP_INSTRUCTION) {
        write_instruction(writer, step);
    } else if (step->kind == PTX_STEP_INPUT) {
        write_input(writer, step);
    } else if (step->kind == PTX_STEP_OUTPUT) {
        write_output(writer, step);
    } else if (layout_takes_value(step)) {
        write_value(writer, step);
    } else if (step->kind == PTX_STEP_SPECIAL) {
        write_assignment(writer, step->results[0]);
        fprintf(writer->out, "%s;", special_values[step->special]);
    } else if (step->kind == PTX_STEP_LOAD || step->kind == PTX_STEP_STORE) {
        write_access(writer, step);
    } else if (step->kind == PTX_STEP_BARRIER) {
        fputs("__syncthreads();", writer->out);
    }
    fputs(" }", writer->out);
}

static void declare_registers(const source_writer *writer, const ptx_program *program) {
    bool *declared = allocate(program->register_count, sizeof *declared);
    for (size_t i = 0; i < program->step_count; i++) {
        for (size_t j = 0; j < PTX_STEP_RESULTS; j++) {
            ptx_operand result = program->steps[i].results[j];
            if (ptx_is_register(result) && !declared[result.value]) {
                declared[result.value] = true;
                fprintf(writer->out, " %s ", bits_type(result.width));
                write_assignment(writer, result);
                fputs("0;", writer->out);
            }
        }
    }
    free(declared);
}

static void write_kernel(FILE *out, const program_module *module, const emitted_kernel *kernel,
                         const ptx_program *programs) {
    source_writer writer = {.out = out, .kernel = kernel};
    fprintf(
        out,
        "\nextern \"C\" __global__ void %s(const u8 *in, u8 *out, const parameters<%zu> values) {\n"
        "  const u32 thread = threadIdx.x;\n"
        "  __shared__ __align__(16) u8 shared[%d];\n"
        "  __align__(16) u8 own[%d];\n",
        kernel->name, kernel->value_size / LAYOUT_VALUE_BYTES, PTX_SCRATCH_BYTES, PTX_LOCAL_BYTES);
    bool memory_is_used = false;
    for (size_t i = kernel->first_program; i < kernel->first_program + kernel->program_count; i++) {
        if (!program_is_expressible(&programs[i])) {
            for (size_t position = 0; position < programs[i].step_count; position++) {
                writer.values_taken += layout_takes_value(&programs[i].steps[position]);
            }
            continue;
        }
        if (program_uses_memory(&programs[i])) {
            /* A kernel's programs take turns with its memory. */
            fputs(memory_is_used ? "  __syncthreads();\n" : "", out);
            memory_is_used = true;
        }
        writer.inputs = module->programs[i].inputs;
        writer.outputs = module->programs[i].outputs;
        fputs("  {", out);
        declare_registers(&writer, &programs[i]);
        for (size_t position = 0; position < programs[i].step_count; position++) {
            const ptx_step *step = &programs[i].steps[position];
            fputs("\n    ", out);
            (ptx_step_is_control(step) ? write_control : write_plain)(&writer, step);
        }
        fputs("\n  }\n", out);
    }
    fputs("}\n", out);
}

char *program_module_cuda(const program_module *module, const ptx_program *programs) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = text_stream(&text, &size);
    fputs(cuda_prelude, out);
    for (size_t i = 0; i < module->kernel_count; i++) {
        write_kernel(out, module, &module->kernels[i], programs);
    }
    text_stream_close(out);
    return text;
}

bool program_is_expressible(const ptx_program *program) {
    for (size_t i = 0; i < program->step_count; i++) {
        const ptx_step *step = &program->steps[i];

        if (step->kind == PTX_STEP_SWAP_LOOP ||
            (step->kind == PTX_STEP_INSTRUCTION && cuda_expression(step) == NULL)) {
            return false;
        }
    }
    return true;
}
