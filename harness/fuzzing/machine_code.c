/* Compiles the causes' programs as one module, since nvdisasm is slow to start, and deals its
 * listing out by kernel. */
#include "harness/fuzzing/machine_code.h"

#include "harness/base/memory.h"
#include "harness/base/text_stream.h"
#include "harness/scan/disassembler.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 160 };

/* An instruction's line is its address in a comment, and then its text up to a semicolon. */
static void add_line(string_list *sass, char *line) {
    char *text = starts_with(line + strspn(line, " \t"), "/*") ? strstr(line, "*/") : NULL;
    if (text != NULL && strchr(text, ';') != NULL) {
        text += 2 + strspn(text + 2, " \t");
        size_t length = strcspn(text, ";");
        while (length > 0 && text[length - 1] == ' ') {
            length--;
        }
        text[length] = '\0';
    } else {
        text = starts_with(line, ".L_") ? line : NULL;
    }
    if (text != NULL && !same_string(text, "NOP") && sass->count <= MAX_LINES) {
        string_list_add(sass, sass->count < MAX_LINES ? text : "...");
    }
}

/* What follows the last EXIT is padding. */
static void drop_padding(string_list *sass) {
    size_t end = sass->count;
    while (end > 0 && sass->count - end <= 3 && !same_string(sass->items[end - 1], "EXIT")) {
        end--;
    }
    while (end > 0 && same_string(sass->items[end - 1], "EXIT") && sass->count > end) {
        free(sass->items[--sass->count]);
    }
}

static void deal_listing(char *listing, const program_module *emitted, cause *const *causes) {
    string_list *sass = NULL;
    for (char *line = strsep(&listing, "\n"); line != NULL; line = strsep(&listing, "\n")) {
        if (!starts_with(line, ".text.")) {
            if (sass != NULL) {
                add_line(sass, line);
            }
            continue;
        }
        line[strcspn(line, ":")] = '\0';
        sass = NULL;
        for (size_t i = 0; i < emitted->kernel_count; i++) {
            if (same_string(line + strlen(".text."), emitted->kernels[i].name)) {
                sass = &causes[emitted->kernels[i].first_program]->sass;
            }
        }
    }
    for (size_t i = 0; i < emitted->program_count; i++) {
        drop_padding(&causes[i]->sass);
    }
}

void add_machine_code(const program_target *target, cause *const *causes, size_t count) {
    disassembler tools;
    problem ignored;
    if (count == 0 || !target->has_compiler || !disassembler_find(&tools, &ignored)) {
        return;
    }
    ptx_program *programs = allocate(count, sizeof *programs);
    for (size_t i = 0; i < count; i++) {
        programs[i] = causes[i]->variants[0].program;
    }
    target_module module = target_module_make(target, programs, NULL, count, 1);
    target->calls->compile(target, &module);
    char *listing = NULL;
    size_t size = 0;
    FILE *stream = text_stream(&listing, &size);
    const bool listed = module.compiled.outcome == COMPILE_DONE &&
                        disassemble_cubin(&tools, module.compiled.bytes, module.compiled.size, NULL,
                                          text_stream_write, stream, &ignored);
    text_stream_close(stream);
    if (listed) {
        deal_listing(listing, &module.emitted, causes);
    }
    free(listing);
    target_module_free(&module);
    free(programs);
    disassembler_free(&tools);
}
