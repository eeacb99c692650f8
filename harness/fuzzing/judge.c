/* Judges a module of programs, and bisects it when the compiler or the GPU fails. */
#include "harness/fuzzing/judge.h"

#include "harness/base/advice.h"
#include "harness/base/memory.h"
#include "harness/fuzzing/hangs.h"
#include "harness/fuzzing/races.h"
#include "harness/programs/emit_cuda.h"
#include "harness/worker/supervisor.h"

#include <stdlib.h>
#include <string.h>

enum { MESSAGE_LENGTH = 300 };

typedef struct judging {
    judge_pool *pool;
    const program_target *target;
    const judge_request *request;
    program_result *results;
    compiler_hang *hangs; /* for each program */
} judging;

/* Some neighbouring programs of the request. */
typedef struct span {
    size_t first;
    size_t count;
    size_t per_kernel;
    bool from_pack;
    bool hasty;     /* it is part of a module that hung the compiler */
    bool suspected; /* one of its programs has just faulted or hung */
} span;

static void judge_span(judging *work, span part);

void judge_module_name(const char *prefix, size_t first, size_t count,
                       char name[MODULE_NAME_SIZE]) {
    format_into(name, MODULE_NAME_SIZE, "%s/%zu+%zu", prefix, first, count);
}

/* A compiler's log ends its last line, but the message goes inside a sentence. */
static char *shortened(const char *message) {
    const int length = (int)strnlen(message, MESSAGE_LENGTH);
    return format_string("%.*s", length - (length > 0 && message[length - 1] == '\n'), message);
}

static void set_fate(judging *work, size_t index, span among, program_fate fate,
                     const char *message) {
    program_result *result = &work->results[index];
    free(result->got);
    free(result->message);
    result->fate = fate;
    result->got = NULL;
    result->message = message != NULL ? shortened(message) : NULL;
    result->first_neighbour = among.first;
    result->neighbour_count = among.count;
}

static void set_all(judging *work, span part, program_fate fate, const char *message) {
    for (size_t i = part.first; i < part.first + part.count; i++) {
        set_fate(work, i, part, fate, message);
    }
}

/* Whether a piece of the span has shown why the whole failed. */
static bool culprit_found(const judging *work, span part) {
    for (size_t i = part.first; i < part.first + part.count; i++) {
        const program_fate found = work->results[i].fate;
        if (found == FATE_NOT_RUN || (fate_is_bad(found) && found != FATE_WRONG_VALUE)) {
            return true;
        }
    }
    return false;
}

/* For a span that fails as none of its pieces does. One program answers for them all, and not one
 * whose own wrong value would be lost by that. */
static void blame_whole(judging *work, span part, program_fate fate, const char *message) {
    size_t index = part.first;
    while (index + 1 < part.first + part.count && work->results[index].fate == FATE_WRONG_VALUE) {
        index++;
    }
    set_fate(work, index, part, fate, message);
}

static void judge_halves(judging *work, span part, const target_module *module) {
    const size_t half = judge_first_half(&module->emitted);
    span piece = part;
    piece.hasty = part.hasty || module->compiled.outcome == COMPILE_HUNG;
    piece.count = half;
    judge_span(work, piece);
    piece.first += half;
    piece.count = part.count - half;
    judge_span(work, piece);
}

static span kernel_span(span part, const emitted_kernel *kernel) {
    return (span){part.first + kernel->first_program, kernel->program_count, .per_kernel = 1};
}

uint64_t *wrong_outputs(const target_module *module, size_t index, const program_answer *answer,
                        const uint8_t *outputs) {
    uint64_t *got = allocate(answer->output_count * PTX_BLOCK_THREADS, sizeof *got);
    program_module_read(&module->emitted, index, &module->programs[index], outputs, got);
    if (program_count_wrong(answer, got, NULL) == 0) {
        free(got);
        return NULL;
    }
    return got;
}

static void judge_outputs(judging *work, span part, const target_module *module,
                          const emitted_kernel *kernel, const uint8_t *outputs) {
    const span among = kernel_span(part, kernel);
    for (size_t i = among.first; i < among.first + among.count; i++) {
        uint64_t *got = wrong_outputs(module, i - part.first, &work->request->answers[i], outputs);
        set_fate(work, i, among, got != NULL ? FATE_WRONG_VALUE : FATE_RIGHT, NULL);
        work->results[i].got = got;
    }
}

static bool any_expected(const judging *work, span part, program_fate fate) {
    return pool_expects(work->pool, work->request->programs + part.first, part.count, fate);
}

/* With no compiler a kernel cannot be taken apart. Those of its programs that are recorded to end
 * this way answer for it, and the others are not counted as judged. With no record, all answer. */
static void blame_undivided(judging *work, span part, program_fate fate, const char *message) {
    const bool recorded = any_expected(work, part, fate);
    for (size_t i = part.first; i < part.first + part.count; i++) {
        const bool answers = !recorded || any_expected(work, (span){.first = i, .count = 1}, fate);
        set_fate(work, i, part, answers ? fate : FATE_LEFT_OUT, answers ? message : NULL);
    }
}

/* Another process can cause a fault, so one that the reruns did not meet fails nothing. */
static void count_if_unrepeated(judging *work, span part, const target_module *module,
                                const size_t *kernels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (culprit_found(work, kernel_span(part, &module->emitted.kernels[kernels[i]]))) {
            return;
        }
    }
    work->results[kernel_span(part, &module->emitted.kernels[kernels[0]]).first]
        .unrepeated_faults++;
}

/* How some kernels are run. A busy GPU can look like a hang, so only a patient try is believed,
 * unless a recorded program hangs twice: in its module, and then alone or, with no compiler, in its
 * kernel. */
typedef enum run_manner { RUN_AT_ONCE, RUN_ONE_BY_ONE, RUN_PATIENTLY } run_manner;

static void run_kernels(judging *work, span part, const target_module *module,
                        const size_t *kernels, size_t count, run_manner manner);

static void judge_failed_kernel(judging *work, span part, const target_module *module,
                                const size_t *kernel, run_manner manner, program_fate fate,
                                const char *message) {
    span own = kernel_span(part, &module->emitted.kernels[*kernel]);
    const bool divides = own.count > 1 && work->target->has_compiler;
    if (divides && manner != RUN_PATIENTLY) {
        own.suspected = true;
        judge_span(work, own);
        if (culprit_found(work, own)) {
            return;
        }
    }
    const bool failed_twice =
        part.suspected || (manner == RUN_ONE_BY_ONE && !work->target->has_compiler);
    if (manner != RUN_PATIENTLY && !(failed_twice && any_expected(work, own, fate))) {
        run_kernels(work, part, module, kernel, 1, RUN_PATIENTLY);
    } else if (divides) {
        blame_whole(work, own, fate, message);
    } else {
        blame_undivided(work, own, fate, message);
    }
}

/* Each hang or fault costs a new worker, so a kernel that is recorded to end this way is taken
 * apart with no search for it. Returns the first such, or `count`. */
static size_t find_recorded(const judging *work, span part, const target_module *module,
                            const size_t *kernels, size_t count, program_fate fate) {
    for (size_t i = 0; i < count && work->target->has_compiler; i++) {
        const span own = kernel_span(part, &module->emitted.kernels[kernels[i]]);
        if (own.count > 1 && any_expected(work, own, fate)) {
            return i;
        }
    }
    return count;
}

static void run_kernels(judging *work, span part, const target_module *module,
                        const size_t *kernels, size_t count, run_manner manner) {
    if (count == 0) {
        return;
    }
    const char *stopped = pool_stopped(work->pool);
    size_t done = 0;
    uint8_t *outputs = allocate(module->emitted.output_size, 1);
    const target_launch launch = {kernels, count, manner != RUN_AT_ONCE ? &done : NULL,
                                  manner == RUN_PATIENTLY, outputs};
    problem why;
    module_outcome outcome = MODULE_NOT_RUN;
    if (stopped != NULL) {
        problem_set(&why, "%s", stopped);
    } else {
        outcome = work->target->calls->run(work->target, module, &launch, &why);
    }
    for (size_t i = 0; i < count && (outcome == MODULE_RAN || outcome == MODULE_NOT_RUN); i++) {
        const emitted_kernel *kernel = &module->emitted.kernels[kernels[i]];
        if (outcome == MODULE_RAN) {
            judge_outputs(work, part, module, kernel, outputs);
        } else {
            set_all(work, kernel_span(part, kernel), FATE_NOT_RUN, why.text);
        }
    }
    free(outputs);
    if (outcome == MODULE_RAN || outcome == MODULE_NOT_RUN) {
        return;
    }
    const bool new_hang = outcome == MODULE_HUNG && manner == RUN_AT_ONCE;
    pool_count_hangs(work->pool, new_hang);
    const program_fate fate = fate_of_run(outcome);
    const size_t suspect =
        manner == RUN_AT_ONCE ? find_recorded(work, part, module, kernels, count, fate) : done;
    if (manner == RUN_AT_ONCE && suspect == count && (count > 1 || !new_hang)) {
        run_kernels(work, part, module, kernels, count, RUN_ONE_BY_ONE);
    } else if (suspect < count || count == 1) {
        const size_t culprit = suspect < count ? suspect : 0;
        judge_failed_kernel(work, part, module, &kernels[culprit], manner, fate, why.text);
        run_kernels(work, part, module, kernels, culprit, RUN_AT_ONCE);
        run_kernels(work, part, module, kernels + culprit + 1, count - culprit - 1, manner);
    } else {
        /* Every launch ended, so one of them wrote into a guard zone. */
        run_kernels(work, part, module, kernels, count / 2, manner);
        run_kernels(work, part, module, kernels + count / 2, count - count / 2, manner);
    }
    pool_count_hangs(work->pool, -new_hang);
    if (outcome == MODULE_FAULTED) {
        count_if_unrepeated(work, part, module, kernels, count);
    }
}

static void run_module(judging *work, span part, const target_module *module) {
    if (!work->target->has_gpu) {
        set_all(work, part, FATE_COMPILED, NULL);
        return;
    }
    size_t *kernels = allocate(module->emitted.kernel_count, sizeof *kernels);
    for (size_t i = 0; i < module->emitted.kernel_count; i++) {
        kernels[i] = i;
    }
    run_manner manner = RUN_AT_ONCE;
    if (part.suspected) {
        manner = any_expected(work, part, FATE_HANG) ? RUN_ONE_BY_ONE : RUN_PATIENTLY;
    }
    run_kernels(work, part, module, kernels, module->emitted.kernel_count, manner);
    if (work->request->entries != NULL) {
        rerun_for_races(work->target, work->request->entries, module,
                        work->request->answers + part.first, work->results + part.first);
    }
    free(kernels);
}

/* A pack lacks a module that it holds in pieces. */
static bool take_from_pack(const judging *work, span part, target_module *module) {
    static const compile_outcome outcomes[] = {[PACKED_COMPILED] = COMPILE_DONE,
                                               [PACKED_REFUSED] = COMPILE_REFUSED,
                                               [PACKED_CRASHED] = COMPILE_CRASHED,
                                               [PACKED_HUNG] = COMPILE_HUNG};
    char name[MODULE_NAME_SIZE];
    judge_module_name(work->request->pack_prefix, work->request->first_number + part.first,
                      part.count, name);
    for (size_t i = 0; i < COUNT_OF(work->target->packs); i++) {
        const module_pack *pack = work->target->packs[i];
        const packed_module *packed = pack != NULL ? module_pack_find(pack, name) : NULL;
        if (packed == NULL) {
            continue;
        }
        problem why;
        char *bytes = NULL;
        if (packed->source_tag == module_source_tag(module->emitted.ptx)) {
            bytes = module_pack_extract(pack, packed, &why);
        } else {
            problem_set(&why, "the build's programs were made by another gpuconform; %s",
                        advice_here(NEED_FRESH_BUILD, "").text);
        }
        if (bytes == NULL) {
            module->compiled = (compile_result){COMPILE_NOT_STARTED, .log = copy_string(why.text)};
        } else if (packed->state == PACKED_COMPILED) {
            module->compiled =
                (compile_result){COMPILE_DONE, bytes, packed->bytes, .log = copy_string("")};
        } else {
            module->compiled = (compile_result){outcomes[packed->state], .log = bytes};
        }
        return true;
    }
    return false;
}

static void judge_compiled(judging *work, span part, target_module *module) {
    const compile_result *compiled = &module->compiled;
    if (compiled->outcome == COMPILE_DONE) {
        run_module(work, part, module);
        return;
    }
    if (compiled->outcome == COMPILE_NOT_STARTED || interrupted()) {
        set_all(work, part, FATE_NOT_RUN, compiled->log);
        return;
    }
    if (part.count > 1) {
        judge_halves(work, part, module);
        /* Kernels are compiled one by one, so several that hang only together were merely slow. */
        if (culprit_found(work, part) ||
            (compiled->outcome == COMPILE_HUNG && module->emitted.kernel_count > 1)) {
            return;
        }
    }
    if (compiled->outcome == COMPILE_HUNG && module->hasty && part.count > 1) {
        module->hasty = false;
        pool_compile(work->pool, work->target, module);
    }
    if (compiled->outcome == COMPILE_DONE || compiled->outcome == COMPILE_NOT_STARTED) {
        judge_compiled(work, part, module);
    } else {
        blame_whole(work, part, fate_of_compilation(compiled->outcome), compiled->log);
    }
}

/* A module of several kernels is never blamed for a timeout, so its limit can be tight. Each
 * timeout loosens it, in case the machine has become slower. */
static void compile_at_pace(judging *work, target_module *module) {
    const double newest_weight = 0.125;
    const double bytes = (double)module->emitted.ptx_size;
    const double pace = *work->request->pace;
    module->usual_seconds = pace * bytes;
    pool_compile(work->pool, work->target, module);
    const compile_result *compiled = &module->compiled;
    const double newest =
        compiled->outcome == COMPILE_HUNG ? 2 * pace : compiled->cpu_seconds / bytes;
    if (compiled->outcome == COMPILE_DONE || compiled->outcome == COMPILE_HUNG) {
        *work->request->pace = pace > 0 ? pace + newest_weight * (newest - pace) : newest;
    }
}

static void compile_and_judge(judging *work, span part, target_module *module) {
    module->hasty = part.count > 1 ? part.hasty : any_expected(work, part, FATE_COMPILER_HANG);
    if (work->request->pace != NULL && part.count == work->request->count &&
        module->emitted.kernel_count > 1) {
        compile_at_pace(work, module);
    } else {
        pool_compile(work->pool, work->target, module);
    }
    if (module->compiled.outcome == COMPILE_HUNG && part.count > 1 && !part.hasty) {
        pool_count_hangs(work->pool, 1);
        find_compiler_hangs(work->pool, work->target, module, part.per_kernel,
                            work->hangs + part.first);
        pool_count_hangs(work->pool, -1);
        /* A timeout that the search did not meet again is believed no more than a hasty one. */
        module->hasty = work->hangs[part.first].count != part.count;
    }
    judge_compiled(work, part, module);
}

/* A span that holds a known hang is still halved, though never compiled, so that its programs keep
 * the neighbours that they have in a pack. */
static void judge_span(judging *work, span part) {
    const compiler_hang *hang = &work->hangs[part.first];
    const char *stopped = pool_stopped(work->pool);
    if (stopped != NULL) {
        set_all(work, part, FATE_NOT_RUN, stopped);
        return;
    }
    target_module module =
        target_module_make(work->target, work->request->programs + part.first,
                           work->request->answers + part.first, part.count, part.per_kernel);
    if (part.from_pack && take_from_pack(work, part, &module)) {
        judge_compiled(work, part, &module);
    } else if (hang->count == part.count) {
        module.compiled = (compile_result){COMPILE_HUNG, .log = copy_string(hang->log)};
        judge_compiled(work, part, &module);
    } else if ((part.from_pack && part.count > 1) || holds_compiler_hang(hang, part.count)) {
        judge_halves(work, part, &module);
    } else if (work->target->has_compiler) {
        compile_and_judge(work, part, &module);
    } else {
        set_all(work, part, FATE_NOT_RUN, "the build lacks this program, and there is no compiler");
    }
    target_module_free(&module);
}

void judge_programs(judge_pool *pool, const program_target *target, const judge_request *request,
                    program_result *results) {
    judging work = {pool, target, request, results, allocate(request->count, sizeof *work.hangs)};
    for (size_t i = 0; i < request->count; i++) {
        results[i] = (program_result){.fate = FATE_NOT_RUN};
    }
    if (request->count > 0) {
        judge_span(&work, (span){0, request->count, request->per_kernel,
                                 .from_pack = request->pack_prefix != NULL});
    }
    for (size_t i = 0; target->language == LANGUAGE_CUDA && i < request->count; i++) {
        if (!program_is_expressible(&request->programs[i])) {
            set_fate(&work, i, (span){.first = i, .count = 1}, FATE_LEFT_OUT, NULL);
        }
    }
    for (size_t i = 0; i < request->count; i++) {
        free(work.hangs[i].log);
    }
    free(work.hangs);
}
