/* Writes each step of a program as PTX. */
#include "harness/programs/emitter/writer.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/programs/edit.h"
#include "harness/programs/layout.h"

#include <stdlib.h>

enum { LINE_SIZE = 256 };

/* ld and st know only the scalar types. */
static const char *memory_type(ptx_type type) {
    const ptx_type_facts *facts = &ptx_types[type];
    bool scalar =
        facts->kind == PTX_KIND_FLOAT ? type == PTX_F32 || type == PTX_F64 : !ptx_is_packed(type);
    if (type == PTX_PRED) {
        return "u32";
    }
    return scalar ? facts->name : facts->bits == 8 ? "b8" : facts->bits == 16 ? "b16" : "b32";
}

static void write_form(kernel_writer *writer, const char *guard, const ptx_form *form,
                       const char *const *results, const char *const *operands) {
    char line[LINE_SIZE];
    (void)ptx_format_instruction(form, results, operands, line, sizeof line);
    fprintf(writer->body, "\t%s%s\n", guard, line);
}

static void write_instruction(kernel_writer *writer, const ptx_step *step) {
    word words[PTX_STEP_OPERANDS + PTX_STEP_RESULTS];
    const char *operands[PTX_STEP_OPERANDS] = {NULL};
    const char *results[PTX_STEP_RESULTS] = {NULL};
    for (unsigned i = 0; i < step->form->operand_count; i++) {
        words[i] = i == 0 && step->form->updates_cell
                       ? kernel_address(writer, step)
                       : kernel_operand(writer, step->operands[i], step->form->operands[i]);
        operands[i] = words[i].text;
    }
    for (unsigned i = 0; i < PTX_STEP_RESULTS && ptx_is_register(step->results[i]); i++) {
        words[PTX_STEP_OPERANDS + i] = kernel_register(writer, step->results[i]);
        results[i] = words[PTX_STEP_OPERANDS + i].text;
    }
    write_form(writer, writer->guard.text, step->form, results, operands);
}

/* An input or a parameter. A predicate comes as a word that is 0 or 1. */
static void write_load(kernel_writer *writer, const ptx_step *step, const char *instruction,
                       const char *base, size_t offset) {
    word result = kernel_register(writer, step->results[0]);
    word loaded = step->type == PTX_PRED ? kernel_temporary(writer, 32) : result;
    fprintf(writer->body, "\t%s%s.%s %s, [%s+%zu];\n",
            step->type == PTX_PRED ? "" : writer->guard.text, instruction, memory_type(step->type),
            loaded.text, base, offset);
    if (step->type == PTX_PRED) {
        fprintf(writer->body, "\t%ssetp.ne.u32 %s, %s, 0;\n", writer->guard.text, result.text,
                loaded.text);
    }
}

static void write_input(kernel_writer *writer, const ptx_step *step) {
    const char *instruction = step->manner == PTX_MANNER_READ_ONLY  ? "ld.global.nc"
                              : step->manner == PTX_MANNER_VOLATILE ? "ld.volatile.global"
                                                                    : "ld.global";
    const layout_place place = layout_take(&writer->inputs, step);
    const char *base = step->manner == PTX_MANNER_UNIFORM ? "%in"
                       : place.stride == 8                ? "%in8"
                                                          : "%in4";
    write_load(writer, step, instruction, base, place.offset);
}

static void write_output(kernel_writer *writer, const ptx_step *step) {
    word value = kernel_register(writer, step->operands[0]);
    if (step->type == PTX_PRED) {
        word number = kernel_temporary(writer, 32);
        fprintf(writer->body, "\tselp.u32 %s, 1, 0, %s;\n", number.text, value.text);
        value = number;
    }
    const char *type = ptx_types[step->type].bits == 8 ? "b16" : memory_type(step->type);
    const layout_place place = layout_take(&writer->outputs, step);
    fprintf(writer->body, "\t%sst.global.%s [%%out%zu+%zu], %s;\n", writer->guard.text, type,
            place.stride, place.offset, value.text);
}

/* An exclusive or with a parameter, which is zero. */
static void write_opaque(kernel_writer *writer, const ptx_step *step) {
    unsigned width = step->results[0].width;
    unsigned bits = width == 1 ? 32 : width;
    word zero = kernel_temporary(writer, bits);
    fprintf(writer->body, "\tld.param.u%u %s, [values+%zu];\n", bits, zero.text,
            writer->value_offset);
    if (step->manner == PTX_MANNER_DIVERGENT) {
        word thread = kernel_temporary(writer, bits);
        fprintf(writer->body, "\tcvt.u%u.u32 %s, %%thread;\n\tmul.lo.u%u %s, %s, %s;\n", bits,
                thread.text, bits, zero.text, zero.text, thread.text);
    }
    if (width == 1) {
        word never = kernel_temporary(writer, 1);
        fprintf(writer->body, "\tsetp.ne.u32 %s, %s, 0;\n", never.text, zero.text);
        zero = never;
    }
    ptx_type type = ptx_type_of_width(width);
    word source = kernel_operand(writer, step->operands[0], type);
    fprintf(writer->body, "\t%sxor.%s %s, %s, %s;\n", writer->guard.text, ptx_types[type].name,
            kernel_register(writer, step->results[0]).text, zero.text, source.text);
}

static void write_access(kernel_writer *writer, const ptx_step *step) {
    bool loads = step->kind == PTX_STEP_LOAD;
    unsigned count = ptx_step_elements(step);
    word address = kernel_address(writer, step);
    char elements[LINE_SIZE] = "";
    for (unsigned i = 0; i < count; i++) {
        word element = kernel_register(writer, loads ? step->results[i] : step->operands[1 + i]);
        list_word(elements, sizeof elements, element.text);
    }
    char data[LINE_SIZE];
    format_into(data, sizeof data, count > 1 ? "{%s}" : "%s", elements);
    static const char *const vectors[] = {[1] = "", [2] = ".v2", [4] = ".v4"};
    fprintf(writer->body, "\t%s%s%s%s%s.%s %s, %s;\n", writer->guard.text, loads ? "ld" : "st",
            step->manner == PTX_MANNER_VOLATILE ? ".volatile" : "",
            kernel_space_suffix(step->space), vectors[count], memory_type(step->type),
            loads ? data : address.text, loads ? address.text : data);
}

static void write_swap_loop(kernel_writer *writer, const ptx_step *step) {
    unsigned bits = ptx_types[step->form->operands[0]].bits;
    unsigned top = writer->labels++;
    unsigned end = writer->labels++;
    if (ptx_is_register(step->guard)) {
        kernel_write_branch(writer, ptx_negated(step->guard), PTX_MANNER_PLAIN, end);
    }
    word address = kernel_address(writer, step);
    word operand = kernel_operand(writer, step->operands[1], step->form->operands[1]);
    word found = kernel_temporary(writer, bits);
    word assumed = kernel_temporary(writer, bits);
    word wanted = kernel_temporary(writer, bits);
    word failed = kernel_temporary(writer, 1);
    const char *space = kernel_space_suffix(step->space);
    fprintf(writer->body, "\tld.volatile%s.b%u %s, %s;\n", space, bits, found.text, address.text);
    kernel_write_label(writer, top);
    fprintf(writer->body, "\tmov.b%u %s, %s;\n", bits, assumed.text, found.text);
    write_form(writer, "", step->form, (const char *[]){wanted.text, NULL},
               (const char *[]){assumed.text, operand.text});
    fprintf(writer->body, "\tatom%s.cas.b%u %s, %s, %s, %s;\n", space, bits, found.text,
            address.text, assumed.text, wanted.text);
    fprintf(writer->body, "\tsetp.ne.b%u %s, %s, %s;\n\t@%s bra L%u;\n", bits, failed.text,
            found.text, assumed.text, failed.text, top);
    kernel_write_label(writer, end);
}

static void write_step(kernel_writer *writer, const ptx_step *step) {
    writer->guard.text[0] = '\0';
    if (ptx_is_register(step->guard)) {
        format_into(writer->guard.text, sizeof writer->guard.text, "@%s ",
                    kernel_register(writer, step->guard).text);
    }
    switch (step->kind) {
    case PTX_STEP_INSTRUCTION:
        write_instruction(writer, step);
        break;
    case PTX_STEP_INPUT:
        write_input(writer, step);
        break;
    case PTX_STEP_PARAMETER:
        write_load(writer, step, "ld.param", "values", writer->value_offset);
        break;
    case PTX_STEP_SPECIAL:
        fprintf(writer->body, "\t%smov.u32 %s, %s;\n", writer->guard.text,
                kernel_register(writer, step->results[0]).text, ptx_special_names[step->special]);
        break;
    case PTX_STEP_OPAQUE:
        write_opaque(writer, step);
        break;
    case PTX_STEP_OUTPUT:
        write_output(writer, step);
        break;
    case PTX_STEP_LOAD:
    case PTX_STEP_STORE:
        write_access(writer, step);
        break;
    case PTX_STEP_SWAP_LOOP:
        write_swap_loop(writer, step);
        break;
    case PTX_STEP_BARRIER:
        fprintf(writer->body, "\t%sbar.sync 0;\n", writer->guard.text);
        break;
    case PTX_STEP_REGISTER_LIMIT:
        writer->register_limit = (unsigned)step->operands[0].value;
        break;
    default:
        kernel_write_control(writer, step);
        break;
    }
    writer->value_offset += layout_takes_value(step) ? LAYOUT_VALUE_BYTES : 0;
}

void kernel_write_program(kernel_writer *writer, const ptx_program *program,
                          const emitted_program *place) {
    if (program_uses_memory(program)) {
        /* A kernel's programs take turns with its memory. */
        fputs(writer->uses_memory ? "\tbar.sync 0;\n" : "", writer->body);
        writer->uses_memory = true;
    }
    writer->numbers = allocate(program->register_count, sizeof *writer->numbers);
    writer->inputs = place->inputs;
    writer->outputs = place->outputs;
    for (size_t i = 0; i < program->step_count; i++) {
        if (program->steps[i].manner == PTX_MANNER_VECTOR) {
            kernel_write_vector_step(writer, program, i);
        } else {
            write_step(writer, &program->steps[i]);
        }
    }
    free(writer->numbers);
}
