/* The main.c of a finding's folder: it runs the kernel and checks the bits. */
#include "harness/base/memory.h"
#include "harness/commands/export/program.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char main_text[] =
    "#define TRY(call) do { CUresult error = (call); if (error != CUDA_SUCCESS) { \\\n"
    "    printf(\"%s failed with error %d\\n\", #call, (int)error); return 2; } } while (0)\n"
    "\n"
    "int main(int count, char **words) {\n"
    "    static uint32_t got[sizeof right / 4];\n"
    "    CUdevice device;\n"
    "    CUcontext context;\n"
    "    CUmodule module;\n"
    "    CUfunction kernel;\n"
    "    CUdeviceptr in, out;\n"
    "    TRY(cuInit(0));\n"
    "    TRY(cuDeviceGet(&device, 0));\n"
    "    TRY(cuDevicePrimaryCtxRetain(&context, device));\n"
    "    TRY(cuCtxSetCurrent(context));\n"
    "    TRY(cuModuleLoad(&module, count > 1 ? words[1] : \"kernel.cubin\"));\n"
    "    TRY(cuModuleGetFunction(&kernel, module, KERNEL));\n"
    "    TRY(cuMemAlloc(&in, sizeof inputs));\n"
    "    TRY(cuMemAlloc(&out, OUTPUT_BYTES));\n"
    "    TRY(cuMemcpyHtoD(in, inputs, sizeof inputs));\n"
    "    TRY(cuMemsetD8(out, 0xa5, OUTPUT_BYTES));\n"
    "    void *arguments[] = {&in, &out, (void *)values};\n"
    "    TRY(cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL));\n"
    "    TRY(cuMemcpyDtoH(got, out + FIRST_OUTPUT, sizeof got));\n"
    "    int wrong = 0;\n"
    "    for (size_t i = 0; i < sizeof got / 4; i++) {\n"
    "        if (((got[i] ^ right[i]) & ~unspecified[i]) != 0 && wrong++ < 8) {\n"
    "            printf(\"output word %zu is %08x, not %08x\\n\", i, got[i], right[i]);\n"
    "        }\n"
    "    }\n"
    "    printf(\"%s: %d of %zu words differ\\n\", wrong ? \"WRONG\" : \"right\", wrong, "
    "sizeof got / 4);\n"
    "    return wrong != 0;\n"
    "}\n";

/* An empty array gets one word, since C has no other kind. */
static void print_words(FILE *to, const char *name, const uint8_t *bytes, size_t size) {
    (void)fprintf(to, "static const uint32_t %s[] = {%s", name, size == 0 ? "0" : "");
    for (size_t i = 0; i < size / 4; i++) {
        uint32_t word = 0;
        memcpy(&word, bytes + 4 * i, sizeof word);
        (void)fprintf(to, "%s0x%08" PRIx32 ",", i % 8 == 0 ? "\n    " : " ", word);
    }
    (void)fputs("\n};\n\n", to);
}

static void print_outputs(FILE *to, const specimen *wrong, const program_module *module,
                          bool masks) {
    const size_t count = wrong->answer.output_count * PTX_BLOCK_THREADS;
    uint64_t *elements = allocate(count, sizeof *elements);
    uint8_t *bytes = allocate(module->output_size, 1);
    for (size_t i = 0; i < count; i++) {
        elements[i] = masks ? ~wrong->answer.outputs[i].open : wrong->answer.outputs[i].bits;
    }
    /* Bytes that hold no output, such as scratch memory, come out as unspecified. */
    program_module_write(module, 0, &wrong->program, elements, bytes);
    uint8_t *first = bytes + module->programs[0].outputs.end;
    const size_t size = module->kernels[0].scratch_offset - module->programs[0].outputs.end;
    for (size_t i = 0; masks && i < size; i++) {
        first[i] = (uint8_t)~first[i];
    }
    print_words(to, masks ? "unspecified" : "right", first, size);
    free(bytes);
    free(elements);
}

void export_print_main(FILE *to, const specimen *wrong, const program_module *module) {
    (void)fprintf(
        to,
        "/* Runs kernel.cubin, and compares its outputs with what the PTX manual asks. */\n"
        "#include <cuda.h>\n#include <stdint.h>\n#include <stdio.h>\n\n"
        "#define KERNEL \"%s\"\n#define THREADS %d\n#define OUTPUT_BYTES %zu\n"
        "#define FIRST_OUTPUT %zu\n\n",
        module->kernels[0].name, PTX_BLOCK_THREADS, module->output_size,
        module->programs[0].outputs.end);
    print_words(to, "inputs", module->inputs, module->input_size);
    print_words(to, "values", module->kernels[0].values, module->kernels[0].value_size);
    print_outputs(to, wrong, module, false);
    print_outputs(to, wrong, module, true);
    (void)fputs(main_text, to);
}
