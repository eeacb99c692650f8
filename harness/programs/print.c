/* Prints a program in the text form. */
#include "harness/base/text.h"
#include "harness/base/text_stream.h"
#include "harness/programs/text.h"
#include "harness/programs/words.h"

#include <inttypes.h>

enum { TEXT_SIZE = PROGRAM_STEP_TEXT_SIZE, LEAST_IN_HEX = 33 };

const char *const step_kind_words[PTX_STEP_KIND_COUNT + 1] = {
    [PTX_STEP_INSTRUCTION] = "",
    [PTX_STEP_INPUT] = "input",
    [PTX_STEP_PARAMETER] = "param",
    [PTX_STEP_SPECIAL] = "special",
    [PTX_STEP_OPAQUE] = "opaque",
    [PTX_STEP_OUTPUT] = "output",
    [PTX_STEP_LOAD] = "ld",
    [PTX_STEP_STORE] = "st",
    [PTX_STEP_SWAP_LOOP] = "swap-loop",
    [PTX_STEP_BARRIER] = "barrier",
    [PTX_STEP_REGISTER_LIMIT] = "maxnreg",
    [PTX_STEP_IF] = "if",
    [PTX_STEP_ELSE] = "else",
    [PTX_STEP_END] = "end",
    [PTX_STEP_LOOP] = "loop",
    [PTX_STEP_ENTRY] = "entry",
    [PTX_STEP_BREAK] = "break",
    [PTX_STEP_CONTINUE] = "continue",
    [PTX_STEP_REPEAT] = "repeat",
    [PTX_STEP_LABEL] = "label",
};

const char *const manner_words[PTX_MANNER_COUNT + 1] = {
    "", "nc", "volatile", "uniform", "nounroll", "divergent", "vector"};

const char *const space_words[PTX_SPACE_COUNT + 1] = {"shared", "global", "local", "generic-shared",
                                                      "generic-global"};

bool step_kind_has_type(ptx_step_kind kind) {
    return kind == PTX_STEP_INPUT || kind == PTX_STEP_PARAMETER || kind == PTX_STEP_OUTPUT ||
           kind == PTX_STEP_LOAD || kind == PTX_STEP_STORE;
}

char register_letter(unsigned width) {
    return width == 1 ? 'p' : width == 16 ? 'h' : width == 32 ? 'r' : 'd';
}

unsigned register_width(char letter) {
    return letter == 'p' ? 1 : letter == 'h' ? 16 : letter == 'r' ? 32 : letter == 'd' ? 64 : 0;
}

static void print_operand(char *text, const char *before, ptx_operand operand) {
    if (ptx_is_register(operand)) {
        format_append(text, TEXT_SIZE, "%s%s%c%" PRIu64, before, operand.negated ? "!" : "",
                      register_letter(operand.width), operand.value);
    } else if (operand.value < LEAST_IN_HEX) {
        format_append(text, TEXT_SIZE, "%s%" PRIu64, before, operand.value);
    } else {
        format_append(text, TEXT_SIZE, "%s0x%" PRIx64, before, operand.value);
    }
}

void append_step_name(const ptx_step *step, char *text) {
    format_append(text, TEXT_SIZE, "%s", step_kind_words[step->kind]);
    if (step->manner != PTX_MANNER_PLAIN) {
        format_append(text, TEXT_SIZE, ".%s", manner_words[step->manner]);
    }
    if (step->form != NULL) {
        format_append(text, TEXT_SIZE, "%s%s", step->kind == PTX_STEP_INSTRUCTION ? "" : ".",
                      step->form->name);
    } else if (step_kind_has_type(step->kind)) {
        format_append(text, TEXT_SIZE, ".%s", ptx_types[step->type].name);
    }
}

void program_step_text(const ptx_step *step, char text[PROGRAM_STEP_TEXT_SIZE]) {
    text[0] = '\0';
    if (ptx_is_register(step->guard) && step->kind != PTX_STEP_IF) {
        print_operand(text, "@", step->guard);
        format_append(text, TEXT_SIZE, " ");
    }
    append_step_name(step, text);
    const char *before = " ";
    if (step->kind == PTX_STEP_IF) {
        print_operand(text, before, step->guard);
    }
    for (unsigned i = 0; i < PTX_STEP_RESULTS && ptx_is_register(step->results[i]); i++) {
        bool optional = step->form != NULL && i == step->form->result_count;
        print_operand(text, optional ? "|" : before, step->results[i]);
        before = ", ";
    }
    if (step->kind == PTX_STEP_SPECIAL) {
        format_append(text, TEXT_SIZE, ", %s", ptx_special_names[step->special]);
    }
    for (unsigned i = 0; i < PTX_STEP_OPERANDS && step->operands[i].kind != PTX_OPERAND_NONE; i++) {
        if (i == 0 && ptx_step_has_address(step)) {
            format_append(text, TEXT_SIZE, "%s%s", before, space_words[step->space]);
            print_operand(text, "[", step->operands[0]);
            if (step->offset != 0) {
                print_operand(text, "+", ptx_immediate(step->offset));
            }
            format_append(text, TEXT_SIZE, "]");
        } else {
            print_operand(text, before, step->operands[i]);
        }
        before = ", ";
    }
}

char *program_text(const ptx_program *program, program_layout layout) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = text_stream(&text, &size);
    int depth = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        ptx_step_kind kind = program->steps[i].kind;
        char line[PROGRAM_STEP_TEXT_SIZE];
        program_step_text(&program->steps[i], line);
        bool divides = kind == PTX_STEP_ELSE || kind == PTX_STEP_ENTRY;
        depth -= divides || kind == PTX_STEP_END || kind == PTX_STEP_REPEAT;
        if (layout == PROGRAM_LINES) {
            fprintf(stream, "%*s%s\n", 4 * depth, "", line);
        } else {
            fprintf(stream, "%s%s", i == 0 ? "" : "; ", line);
        }
        depth += divides || kind == PTX_STEP_IF || kind == PTX_STEP_LOOP;
    }
    text_stream_close(stream);
    return text;
}
