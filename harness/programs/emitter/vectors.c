/* Loads and stores a kernel's `vector` inputs and outputs four at a time. To ptxas one such
 * instruction costs little more than a plain one. */
#include "harness/programs/emitter/writer.h"

#include "harness/programs/edit.h"

static void write_input(kernel_writer *writer, const ptx_step *step) {
    const unsigned element = writer->inputs.vector_used;
    const layout_place place = layout_take(&writer->inputs, step);
    if (element == 0) {
        const unsigned first = kernel_new_registers(writer, 32, VECTOR_ELEMENTS);
        writer->loaded_vector = first;
        fprintf(writer->body, "\tld.global.v4.b32 {%%r%u, %%r%u, %%r%u, %%r%u}, [%%in16+%zu];\n",
                first, first + 1, first + 2, first + 3, place.offset);
    }
    const unsigned loaded = writer->loaded_vector + element;
    if (step->type == PTX_PRED) {
        fprintf(writer->body, "\tsetp.ne.u32 %s, %%r%u, 0;\n",
                kernel_register(writer, step->results[0]).text, loaded);
    } else {
        /* No other step has this element, so the program's register can simply be that one. */
        writer->numbers[step->results[0].value] = 1 + loaded;
    }
}

static bool is_written_after(const ptx_program *program, size_t position, ptx_operand value) {
    for (size_t i = position + 1; i < program->step_count; i++) {
        if (step_writes(&program->steps[i], value)) {
            return true;
        }
    }
    return false;
}

/* A register that holds the output's word until its vector is stored. */
static word kept_output(kernel_writer *writer, const ptx_program *program, size_t position) {
    const ptx_operand output = program->steps[position].operands[0];
    const word value = kernel_register(writer, output);
    if (output.width == 32 && !is_written_after(program, position, output)) {
        return value;
    }
    const word copy = kernel_temporary(writer, 32);
    fprintf(writer->body, output.width == 1 ? "\tselp.u32 %s, 1, 0, %s;\n" : "\tmov.b32 %s, %s;\n",
            copy.text, value.text);
    return copy;
}

static void write_output(kernel_writer *writer, const ptx_step *step, word value) {
    word *values = writer->unstored_vector;
    const unsigned element = writer->outputs.vector_used;
    values[element] = value;
    (void)layout_take(&writer->outputs, step);
    if (element + 1 == VECTOR_ELEMENTS) {
        fprintf(writer->body, "\tst.global.v4.b32 [%%out16+%zu], {%s, %s, %s, %s};\n",
                writer->outputs.vector_start, values[0].text, values[1].text, values[2].text,
                values[3].text);
    }
}

void kernel_write_vector_step(kernel_writer *writer, const ptx_program *program, size_t position) {
    const ptx_step *step = &program->steps[position];
    writer->uses_vectors = true;
    if (step->kind == PTX_STEP_INPUT) {
        write_input(writer, step);
    } else {
        write_output(writer, step, kept_output(writer, program, position));
    }
}

void kernel_write_last_vector(kernel_writer *writer) {
    for (unsigned i = 0; i < writer->outputs.vector_used; i++) {
        fprintf(writer->body, "\tst.global.b32 [%%out16+%zu], %s;\n",
                writer->outputs.vector_start + i * sizeof(uint32_t),
                writer->unstored_vector[i].text);
    }
}
