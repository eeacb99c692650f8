/* Names a program's registers within its kernel, and spells operands and addresses. */
#include "harness/programs/emitter/writer.h"

#include "harness/base/text.h"
#include "harness/programs/words.h"

unsigned kernel_new_registers(kernel_writer *writer, unsigned width, unsigned count) {
    unsigned *taken = &writer->register_counts[width == 64 ? 3 : width / 16];
    *taken += count;
    return *taken - count;
}

static word register_word(unsigned width, unsigned number, bool negated) {
    word name;
    format_into(name.text, sizeof name.text, "%s%%%c%u", negated ? "!" : "", register_letter(width),
                number);
    return name;
}

word kernel_temporary(kernel_writer *writer, unsigned width) {
    return register_word(width, kernel_new_registers(writer, width, 1), false);
}

word kernel_operand(kernel_writer *writer, ptx_operand operand, ptx_type type) {
    if (ptx_is_immediate(operand)) {
        word immediate;
        ptx_format_immediate(type, operand.value, immediate.text);
        return immediate;
    }
    unsigned *number = &writer->numbers[operand.value];
    if (*number == 0) {
        *number = 1 + kernel_new_registers(writer, operand.width, 1);
    }
    return register_word(operand.width, *number - 1, operand.negated);
}

word kernel_register(kernel_writer *writer, ptx_operand operand) {
    return kernel_operand(writer, operand, PTX_B32);
}

const char *kernel_space_suffix(ptx_space space) {
    static const char *const suffixes[PTX_SPACE_COUNT] = {".shared", ".global", ".local", "", ""};
    return suffixes[space];
}

word kernel_address(kernel_writer *writer, const ptx_step *step) {
    static const char *const bases[PTX_SPACE_COUNT] = {"%shared", "%out", "%local", "%any_shared",
                                                       "%any_out"};
    bool global = step->space == PTX_SPACE_GLOBAL || step->space == PTX_SPACE_GENERIC_GLOBAL;
    size_t offset = step->offset + (global ? writer->kernel->scratch_offset : 0);
    word address;
    word sum = kernel_temporary(writer, step->space == PTX_SPACE_SHARED ? 32 : 64);
    word index = kernel_operand(writer, step->operands[0], PTX_U32);
    if (step->space != PTX_SPACE_SHARED && ptx_is_register(step->operands[0])) {
        word wide = kernel_temporary(writer, 64);
        fprintf(writer->body, "\tcvt.u64.u32 %s, %s;\n", wide.text, index.text);
        index = wide;
    }
    fprintf(writer->body, "\tadd.u%d %s, %s, %s;\n", step->space == PTX_SPACE_SHARED ? 32 : 64,
            sum.text, bases[step->space], index.text);
    format_into(address.text, sizeof address.text, "[%s+%zu]", sum.text, offset);
    return address;
}
