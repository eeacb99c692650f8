/* Compiles a module's kernels side by side. In one that hangs it starts from single programs and
 * works up through the halves, since what compiles is quick and what hangs is not. */
#include "harness/fuzzing/hangs.h"

#include "harness/base/memory.h"

enum { MOST_PIECES = 48 };

typedef struct hang_search {
    judge_pool *pool;
    const program_target *target;
    const target_module *whole;
    size_t per_kernel;
    compiler_hang *hangs;
    size_t piece_count; /* runs of kernels; or, in one kernel, a power of two */
    atomic_bool found;  /* a second hang is rare, and is left to the halving */
} hang_search;

bool holds_compiler_hang(const compiler_hang *hangs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (hangs[i].count > 0 && i + hangs[i].count <= count) {
            return true;
        }
    }
    return false;
}

static bool hangs_compiler(const hang_search *search, target_module *module) {
    if (pool_stopped(search->pool) != NULL) {
        return false;
    }
    pool_compile(search->pool, search->target, module);
    return module->compiled.outcome == COMPILE_HUNG;
}

static void try_kernels(void *context, size_t piece) {
    hang_search *search = context;
    if (search->found) {
        return;
    }
    const program_module *whole = &search->whole->emitted;
    const emitted_kernel *from = &whole->kernels[whole->kernel_count * piece / search->piece_count];
    const emitted_kernel *last =
        &whole->kernels[whole->kernel_count * (piece + 1) / search->piece_count - 1];
    const size_t first = from->first_program;
    target_module module =
        target_module_make(search->target, search->whole->programs + first, NULL,
                           last->first_program + last->program_count - first, search->per_kernel);
    module.hasty = true;
    if (hangs_compiler(search, &module)) {
        search->found = true;
        find_compiler_hangs(search->pool, search->target, &module, search->per_kernel,
                            search->hangs + first);
    }
    target_module_free(&module);
}

/* The bits of `piece`, from the highest, say which half to take each time. */
static void try_programs(void *context, size_t piece) {
    hang_search *search = context;
    size_t first = 0;
    size_t count = search->whole->emitted.program_count;
    for (size_t bit = search->piece_count / 2; bit > 0; bit /= 2) {
        if (count < 2) {
            return;
        }
        const size_t half = count / 2;
        first += (piece & bit) != 0 ? half : 0;
        count = (piece & bit) != 0 ? count - half : half;
    }
    if (search->found) {
        return;
    }
    target_module module = target_module_make(search->target, search->whole->programs + first, NULL,
                                              count, search->per_kernel);
    /* The first program answers for the hang, so another's record is no reason for haste. */
    module.hasty = (search->pool != NULL && search->pool->counting_only) ||
                   pool_expects(search->pool, module.programs, 1, FATE_COMPILER_HANG);
    if (hangs_compiler(search, &module)) {
        search->found = true;
        search->hangs[first] = (compiler_hang){count, copy_string(module.compiled.log)};
    }
    target_module_free(&module);
}

void find_compiler_hangs(judge_pool *pool, const program_target *target,
                         const target_module *module, size_t per_kernel, compiler_hang *hangs) {
    hang_search search = {pool, target, module, per_kernel, hangs, .piece_count = 1};
    const size_t kernels = module->emitted.kernel_count;
    if (kernels > 1) {
        search.piece_count = kernels < MOST_PIECES ? kernels : MOST_PIECES;
        pool_for(pool, search.piece_count, try_kernels, &search);
        return;
    }
    while (search.piece_count < module->emitted.program_count) {
        search.piece_count *= 2;
    }
    for (; search.piece_count > 0 && !search.found; search.piece_count /= 2) {
        pool_for(pool, search.piece_count, try_programs, &search);
    }
}
