/* The stand-in compiler applies rewrites where a real one would miscompile. */
#include "tests/unit/fuzzing/stand_in.h"

#include "harness/base/memory.h"
#include "harness/programs/edit.h"
#include "tests/unit/support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

stand_in_work stand_in_done;

static size_t count_steps(const ptx_program *programs, size_t count) {
    size_t steps = 0;
    for (size_t i = 0; i < count; i++) {
        steps += programs[i].step_count;
    }
    return steps;
}

static program_rewrite *parse(const char *where, const char *computes) {
    problem why;
    program_rewrite *rewrite = rewrite_parse(where, computes, &why);
    if (rewrite == NULL) {
        ck_abort_msg("%s", why.text);
    }
    return rewrite;
}

static bool stands_in(const char *where, const ptx_program *programs, size_t count) {
    program_rewrite *rewrite = parse(where, NULL);
    rewrite_site site;
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        found = rewrite_find(rewrite, &programs[i], &site, 1) > 0;
    }
    rewrite_free(rewrite);
    return found;
}

static bool is_active(const program_target *target, const planted_fault *fault,
                      const ptx_program *programs, size_t count) {
    return (target->level > 0 || fault->every_level) &&
           count_steps(programs, count) >= fault->least_steps &&
           stands_in(fault->where, programs, count) &&
           (fault->beside == NULL || stands_in(fault->beside, programs, count));
}

static bool strikes(const program_target *target, program_fate effect, const ptx_program *programs,
                    size_t count) {
    for (const planted_fault *fault = target->context; fault->where != NULL; fault++) {
        if (fault->effect == effect && is_active(target, fault, programs, count)) {
            return true;
        }
    }
    return false;
}

static bool strikes_some_kernel(const program_target *target, program_fate effect,
                                const target_module *module) {
    for (size_t i = 0; i < module->emitted.kernel_count; i++) {
        const emitted_kernel *kernel = &module->emitted.kernels[i];
        if (strikes(target, effect, module->programs + kernel->first_program,
                    kernel->program_count)) {
            return true;
        }
    }
    return false;
}

static void compile(const program_target *target, target_module *module) {
    stand_in_done.compilations++;
    stand_in_done.steps += count_steps(module->programs, module->emitted.program_count);
    module->compiled = (compile_result){.log = copy_string("planted")};
    if (strikes_some_kernel(target, FATE_COMPILER_CRASH, module)) {
        module->compiled.outcome = COMPILE_CRASHED;
    } else if (strikes_some_kernel(target, FATE_COMPILER_HANG, module)) {
        module->compiled.outcome = COMPILE_HUNG;
        stand_in_done.short_compiler_waits += module->hasty;
        stand_in_done.long_compiler_waits += !module->hasty;
    } else {
        module->compiled.bytes = copy_string("");
    }
}

/* Miscompiles each program of one kernel. */
static void apply(const planted_fault *fault, ptx_program *programs, size_t count) {
    program_rewrite *rewrite = parse(fault->where, fault->computes);
    for (size_t i = 0; i < count; i++) {
        rewrite_site sites[REWRITE_MAX_SITES];
        const size_t found = rewrite_find(rewrite, &programs[i], sites, REWRITE_MAX_SITES);
        ptx_program rewritten;
        if (found > 0 && rewrite_apply(&programs[i], sites, found, &rewritten)) {
            program_free(&programs[i]);
            programs[i] = rewritten;
        }
    }
    rewrite_free(rewrite);
}

static void run_kernel(const program_target *target, const target_module *module,
                       const emitted_kernel *kernel, uint8_t *outputs) {
    const ptx_program *source = module->programs + kernel->first_program;
    ptx_program *compiled = allocate(kernel->program_count, sizeof *compiled);
    for (size_t i = 0; i < kernel->program_count; i++) {
        compiled[i] = program_copy(&source[i]);
    }
    for (const planted_fault *fault = target->context; fault->where != NULL; fault++) {
        if (fault->effect == FATE_WRONG_VALUE &&
            is_active(target, fault, source, kernel->program_count)) {
            apply(fault, compiled, kernel->program_count);
        }
    }
    for (size_t i = 0; i < kernel->program_count; i++) {
        program_answer answer;
        if (!program_answer_of(&compiled[i], &answer)) {
            program_answer_free(&answer);
            (void)program_answer_of(&source[i], &answer);
        }
        uint64_t *got = allocate(answer.output_count * PTX_BLOCK_THREADS, sizeof *got);
        for (size_t j = 0; j < answer.output_count * PTX_BLOCK_THREADS; j++) {
            got[j] = answer.outputs[j].bits;
        }
        program_module_write(&module->emitted, kernel->first_program + i, &source[i], got, outputs);
        free(got);
        program_answer_free(&answer);
        program_free(&compiled[i]);
    }
    free(compiled);
}

static module_outcome run(const program_target *target, const target_module *module,
                          const target_launch *launch, problem *why) {
    problem_set(why, "planted");
    for (size_t i = 0; i < launch->kernel_count; i++) {
        const emitted_kernel *kernel = &module->emitted.kernels[launch->kernels[i]];
        const ptx_program *programs = module->programs + kernel->first_program;
        const bool faults = strikes(target, FATE_FAULT, programs, kernel->program_count);
        if (faults || strikes(target, FATE_HANG, programs, kernel->program_count)) {
            stand_in_done.short_gpu_waits += !launch->patient;
            stand_in_done.long_gpu_waits += launch->patient;
            return faults ? MODULE_FAULTED : MODULE_HUNG;
        }
        run_kernel(target, module, kernel, launch->outputs);
        if (launch->launches_done != NULL) {
            *launch->launches_done = i + 1;
        }
    }
    return MODULE_RAN;
}

void stand_in_hide_tools(void) {
    ck_assert_int_eq(setenv("PATH", "/usr/bin:/bin", 1), 0);
    ck_assert_int_eq(setenv("CUDA_HOME", scratch_folder(), 1), 0);
}

fuzz_settings *stand_in_settings(void) {
    fuzz_settings *settings = allocate(1, sizeof *settings);
    problem why;
    settings->known = known_load(false, NULL, &why);
    settings->policy = program_default_policy(90);
    settings->seed = 1;
    settings->shard = settings->shard_count = settings->jobs = 1;
    return settings;
}

void stand_in_add(fuzz_settings *settings, const char *version, const planted_fault *faults) {
    static const target_calls calls = {compile, run};
    program_target *target = &settings->targets[settings->target_count++];
    *target = (program_target){.build = text_of("%s-sm_90-O3", version),
                               .tool = {.path = "stand-in"},
                               .has_compiler = true,
                               .arch = "sm_90",
                               .level = 3,
                               .has_gpu = true,
                               .calls = &calls,
                               .context = faults};
    format_into(target->tool.version, sizeof target->tool.version, "%s", version);
}

void stand_in_give(fuzz_settings *settings, const char *program) {
    problem why;
    settings->given = grow(settings->given, settings->given_count, sizeof *settings->given);
    ck_assert_msg(program_parse_defined(&settings->given[settings->given_count++], program, &why),
                  "%s", why.text);
}

void stand_in_know(fuzz_settings *settings, const char *list) {
    char *text = copy_string(list);
    for (char *quote = strchr(text, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    string_list paths = {0};
    string_list_add(&paths, scratch_file("known.json", text));
    problem why;
    known_free(settings->known);
    settings->known = known_load(false, &paths, &why);
    ck_assert_msg(settings->known != NULL, "%s", why.text);
    string_list_free(&paths);
    free(text);
}

fuzz_settings *stand_in_judging(const planted_fault *faults, const char *program) {
    fuzz_settings *settings = stand_in_settings();
    stand_in_add(settings, "13.4.92", faults);
    stand_in_give(settings, program);
    return settings;
}

void stand_in_know_bits(fuzz_settings *settings, const char *bits, const char *keys) {
    stand_in_know(
        settings,
        text_of("{'format': 1, 'entries': [{'id': 'recorded', 'kind': 'miscompile', 'title': 'T', "
                "'workaround': 'W', %s'signatures': [{'kind': 'recorded', 'bits': ['%s']}]}]}",
                keys, bits));
}

void stand_in_know_end(fuzz_settings *settings, size_t given, program_fate fate) {
    const uint64_t bits =
        result_bits(&settings->given[given], NULL, &(program_result){.fate = fate});
    stand_in_know_bits(settings, text_of("%016llx", (unsigned long long)bits), "");
}

cJSON *stand_in_run(fuzz_settings *settings, const char *name) {
    cJSON *report = fuzz_report(settings, NULL);
    problem why;
    ck_assert_msg(json_write_file(scratch_path(name), report, &why), "%s", why.text);
    fuzz_settings_free(settings);
    free(settings);
    return report;
}
