/* Compiles programs with a real compiler, and runs them on the GPU. */
#include "harness/fuzzing/target.h"

#include "harness/base/memory.h"
#include "harness/programs/emit_cuda.h"

#include <stdlib.h>

enum { INPUT_BUFFER, OUTPUT_BUFFER, KERNEL_ARGUMENTS = 3 };

emit_options target_emit_options(const char *arch, size_t per_kernel) {
    return (emit_options){.architecture = arch, .per_kernel = per_kernel};
}

target_module target_module_make(const program_target *target, const ptx_program *programs,
                                 const program_answer *answers, size_t count, size_t per_kernel) {
    target_module module = {.programs = programs};
    emit_options packing = target_emit_options(target->arch, per_kernel);
    packing.answers = answers;
    program_module_emit(&module.emitted, programs, count, &packing);
    return module;
}

void target_module_free(target_module *module) {
    compile_result_free(&module->compiled);
    program_module_free(&module->emitted);
}

program_fate fate_of_compilation(compile_outcome outcome) {
    static const program_fate fates[] = {[COMPILE_REFUSED] = FATE_REFUSED,
                                         [COMPILE_CRASHED] = FATE_COMPILER_CRASH,
                                         [COMPILE_HUNG] = FATE_COMPILER_HANG,
                                         [COMPILE_NOT_STARTED] = FATE_NOT_RUN};
    return fates[outcome];
}

program_fate fate_of_run(module_outcome outcome) {
    static const program_fate fates[] = {[MODULE_REFUSED] = FATE_REFUSED,
                                         [MODULE_FAULTED] = FATE_FAULT,
                                         [MODULE_HUNG] = FATE_HANG,
                                         [MODULE_NOT_RUN] = FATE_NOT_RUN};
    return fates[outcome];
}

double program_compile_seconds(size_t text_bytes, bool hasty) {
    const double least_seconds = hasty ? 0.4 : 3;
    const double seconds_per_byte = 1e-5;
    return least_seconds + seconds_per_byte * (double)text_bytes;
}

double target_slowness(const program_target *target) {
    return target->language == LANGUAGE_CUDA ? 5 : 1;
}

char *target_build_id(const program_target *target) {
    const bool plain = target->tool.kind == COMPILER_PTXAS;
    return format_string("%s%s%s%s-%s-O%d", plain ? "" : compiler_kind_name(target->tool.kind),
                         plain ? "" : "-", target->language == LANGUAGE_CUDA ? "cpp-" : "",
                         target->tool.version, target->arch, target->level);
}

char *target_subject(const program_target *target) {
    return format_string("program/%s", compiler_kind_name(target->tool.kind));
}

static double seconds_allowed(const program_target *target, const target_module *module) {
    const double times_usual = 1.5;
    const double limit =
        program_compile_seconds(module->emitted.ptx_size, module->hasty) * target_slowness(target);
    const double by_usual = program_compile_seconds(0, true) + times_usual * module->usual_seconds;
    return module->usual_seconds > 0 && by_usual < limit ? by_usual : limit;
}

static void compile(const program_target *target, target_module *module) {
    char *cuda = target->language == LANGUAGE_CUDA
                     ? program_module_cuda(&module->emitted, module->programs)
                     : NULL;
    const compile_request request = {.text = cuda != NULL ? cuda : module->emitted.ptx,
                                     .language = target->language,
                                     .arch = target->arch,
                                     .level = target->level,
                                     .triton_flags = target->triton_flags,
                                     .seconds = seconds_allowed(target, module)};
    (void)compiler_run(&target->tool, &request, &module->compiled);
    free(cuda);
}

static module_outcome run(const program_target *target, const target_module *module,
                          const target_launch *launch, problem *why) {
    /* A kernel takes milliseconds, but may have to share the GPU. */
    const double least_seconds = launch->patient ? 1.5 : 0.3;
    const double seconds_per_kernel = 0.004;
    const program_module *emitted = &module->emitted;
    const module_buffer buffers[] = {
        [INPUT_BUFFER] = {emitted->input_size, emitted->inputs, NULL},
        [OUTPUT_BUFFER] = {emitted->output_size, NULL, launch->outputs}};
    module_launch *launches = allocate(launch->kernel_count, sizeof *launches);
    module_argument(*arguments)[KERNEL_ARGUMENTS] =
        allocate(launch->kernel_count, sizeof *arguments);
    for (size_t i = 0; i < launch->kernel_count; i++) {
        const emitted_kernel *kernel = &emitted->kernels[launch->kernels[i]];
        arguments[i][0] = (module_argument){.is_address = true, .buffer = INPUT_BUFFER};
        arguments[i][1] = (module_argument){.is_address = true, .buffer = OUTPUT_BUFFER};
        arguments[i][2] = (module_argument){.bytes = kernel->values, .size = kernel->value_size};
        launches[i] =
            (module_launch){kernel->name, 1, PTX_BLOCK_THREADS, 0, arguments[i], KERNEL_ARGUMENTS};
    }
    const module_job job = {.image = module->compiled.bytes,
                            .image_bytes = module->compiled.size,
                            .buffers = buffers,
                            .buffer_count = COUNT_OF(buffers),
                            .launches = launches,
                            .launch_count = launch->kernel_count,
                            .seconds =
                                least_seconds + seconds_per_kernel * (double)launch->kernel_count,
                            .launches_done = launch->launches_done};
    const module_outcome outcome = module_run(target->runner, &job, why);
    free(arguments);
    free(launches);
    return outcome;
}

const target_calls real_target_calls = {compile, run};
