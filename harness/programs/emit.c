/* Writes a module's header and each kernel's prologue around the programs' steps. */
#include "harness/programs/emit.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/base/text_stream.h"
#include "harness/programs/emitter/writer.h"
#include "harness/programs/words.h"

#include <stdlib.h>

enum { OLDEST_PTX_VERSION = 80 };

static const unsigned widths[WIDTH_COUNT] = {1, 16, 32, 64};

static void write_prologue(FILE *stream, const kernel_writer *writer) {
    fprintf(stream,
            "\n.visible .entry %s(.param .u64 inputs, .param .u64 outputs, "
            ".param .align 8 .b8 values[%zu])\n",
            writer->kernel->name, writer->kernel->value_size);
    if (writer->register_limit != 0) {
        fprintf(stream, ".maxnreg %u\n", writer->register_limit);
    }
    fputs("{\n", stream);
    for (unsigned i = 0; i < WIDTH_COUNT; i++) {
        if (writer->register_counts[i] > 0) {
            fprintf(stream, "\t.reg .%s %%%c<%u>;\n", ptx_types[ptx_type_of_width(widths[i])].name,
                    register_letter(widths[i]), writer->register_counts[i]);
        }
    }
    fputs("\t.reg .b32 %thread;\n"
          "\t.reg .b64 %any_in, %in, %in4, %in8, %any_out, %out, %out4, %out8;\n"
          "\tld.param.u64 %any_in, [inputs];\n"
          "\tld.param.u64 %any_out, [outputs];\n"
          "\tcvta.to.global.u64 %in, %any_in;\n"
          "\tcvta.to.global.u64 %out, %any_out;\n"
          "\tmov.u32 %thread, %tid.x;\n"
          "\tmad.wide.u32 %in4, %thread, 4, %in;\n"
          "\tmad.wide.u32 %in8, %thread, 8, %in;\n"
          "\tmad.wide.u32 %out4, %thread, 4, %out;\n"
          "\tmad.wide.u32 %out8, %thread, 8, %out;\n",
          stream);
    if (writer->uses_vectors) {
        fputs("\t.reg .b64 %in16, %out16;\n"
              "\tmad.wide.u32 %in16, %thread, 16, %in;\n"
              "\tmad.wide.u32 %out16, %thread, 16, %out;\n",
              stream);
    }
    if (writer->uses_memory) {
        fprintf(stream,
                "\t.shared .align 16 .b8 shared_bytes[%d];\n"
                "\t.local .align 16 .b8 local_bytes[%d];\n"
                "\t.reg .b32 %%shared;\n"
                "\t.reg .b64 %%any_shared, %%local;\n"
                "\tmov.u32 %%shared, shared_bytes;\n"
                "\tcvta.shared.u64 %%any_shared, shared_bytes;\n"
                "\tmov.u64 %%local, local_bytes;\n",
                PTX_SCRATCH_BYTES, PTX_LOCAL_BYTES);
    }
}

static void write_kernel(FILE *stream, const program_module *module, const emitted_kernel *kernel,
                         const ptx_program *programs) {
    char *body = NULL;
    size_t size = 0;
    kernel_writer writer = {.body = text_stream(&body, &size), .kernel = kernel};
    for (size_t i = kernel->first_program; i < kernel->first_program + kernel->program_count; i++) {
        fputc('\n', writer.body);
        kernel_write_program(&writer, &programs[i], &module->programs[i]);
    }
    kernel_write_last_vector(&writer);
    text_stream_close(writer.body);
    write_prologue(stream, &writer);
    fwrite(body, 1, size, stream);
    fputs("\tret;\n}\n", stream);
    free(body);
}

void program_needs(const ptx_program *program, unsigned *sm, unsigned *ptx_version) {
    *sm = 0;
    *ptx_version = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const ptx_form *form = program->steps[i].form;
        if (form != NULL) {
            *sm = form->least_sm > *sm ? form->least_sm : *sm;
            *ptx_version = form->least_ptx > *ptx_version ? form->least_ptx : *ptx_version;
        }
    }
}

static unsigned least_version(const ptx_program *programs, size_t count, const char *architecture) {
    static const struct {
        const char *pattern;
        unsigned version;
    } introduced[] = {{"sm_10[01]*", 86}, {"sm_120*", 87}, {"sm_103*", 88}, {"sm_121*", 88},
                      {"sm_*f", 88},      {"sm_110*", 90}, {"sm_88", 90}};
    unsigned version = OLDEST_PTX_VERSION;
    for (size_t i = 0; i < COUNT_OF(introduced); i++) {
        if (glob_matches(introduced[i].pattern, architecture)) {
            version = introduced[i].version;
        }
    }
    for (size_t i = 0; i < count; i++) {
        unsigned sm = 0;
        unsigned needed = 0;
        program_needs(&programs[i], &sm, &needed);
        version = needed > version ? needed : version;
    }
    return version;
}

void program_module_emit(program_module *module, const ptx_program *programs, size_t count,
                         const emit_options *options) {
    program_module_lay_out(module, programs, count, options);
    unsigned version = options->ptx_version != 0
                           ? options->ptx_version
                           : least_version(programs, count, options->architecture);
    FILE *stream = text_stream(&module->ptx, &module->ptx_size);
    fprintf(stream, ".version %u.%u\n.target %s\n.address_size 64\n", version / 10, version % 10,
            options->architecture);
    for (size_t i = 0; i < module->kernel_count; i++) {
        write_kernel(stream, module, &module->kernels[i], programs);
    }
    text_stream_close(stream);
}
