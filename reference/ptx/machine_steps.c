/* One step for a set of threads: its operands, its model and its results. */
#include "reference/ptx/machine.h"

#include <string.h>

static void fill(machine_register *values, uint64_t bits) {
    for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
        values->values[thread] = ptx_exact(bits);
    }
}

/* NULL if one of the threads has not written the register. */
static const ptx_value *read_operand(machine *state, ptx_operand operand, thread_set threads,
                                     machine_register *spare) {
    if (ptx_is_immediate(operand)) {
        fill(spare, operand.value);
        return spare->values;
    }
    if ((threads & ~state->facts[operand.value].written) != 0) {
        return NULL;
    }
    if (!operand.negated) {
        return state->registers[operand.value].values;
    }
    *spare = state->registers[operand.value];
    for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
        spare->values[thread].bits ^= 1;
    }
    return spare->values;
}

static void write_register(machine *state, size_t number, const machine_register *values,
                           thread_set threads) {
    register_facts *facts = &state->facts[number];
    if ((facts->written & ~threads) == 0) {
        state->registers[number] = *values;
    } else {
        for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
            if (thread_in(threads, thread)) {
                state->registers[number].values[thread] = values->values[thread];
            }
        }
    }
    facts->written |= threads;
}

static void make_open(machine_register *values, unsigned width, thread_set threads) {
    for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
        if (thread_in(threads, thread)) {
            values->values[thread].open = ptx_mask(width);
            values->values[thread].some_nan = 0;
        }
    }
}

static ptx_outcome evaluate_warps(const ptx_form *form, const ptx_lanes *block,
                                  thread_set threads) {
    for (unsigned first = 0; first < PTX_BLOCK_THREADS; first += PTX_WARP_SIZE) {
        ptx_lanes warp = {.count = PTX_WARP_SIZE, .active = (uint32_t)(threads >> first)};
        for (unsigned i = 0; i < PTX_MAX_OPERANDS; i++) {
            warp.operands[i] = block->operands[i] == NULL ? NULL : block->operands[i] + first;
        }
        for (unsigned i = 0; i < PTX_MAX_RESULTS; i++) {
            warp.results[i] = block->results[i] == NULL ? NULL : block->results[i] + first;
        }
        if (warp.active != 0 && !ptx_evaluate(form, &warp)) {
            return PTX_DIVERGENT;
        }
    }
    return PTX_DEFINED;
}

static ptx_outcome evaluate(execution *run, const ptx_step *step, thread_set threads,
                            const ptx_value *const *operands) {
    machine *state = &run->state;
    const ptx_form *form = step->form;
    ptx_lanes lanes = {.count = PTX_BLOCK_THREADS};
    memcpy(lanes.operands, operands, sizeof lanes.operands);
    for (unsigned i = 0; i < PTX_STEP_RESULTS && ptx_is_register(step->results[i]); i++) {
        lanes.results[i] = state->results[i].values;
    }
    if (form->instruction_class == PTX_CLASS_WARP) {
        for (unsigned i = 0; i < PTX_STEP_RESULTS && lanes.results[i] != NULL; i++) {
            fill(&state->results[i], 0);
        }
        return run->two_entry_loops > 0 ? PTX_DIVERGENT : evaluate_warps(form, &lanes, threads);
    }
    if (form->carry_in) {
        if ((threads & ~state->facts[state->carry].written) != 0 ||
            state->carry_is_borrow != form->borrows) {
            return PTX_READS_UNWRITTEN;
        }
        lanes.operands[form->operand_count] = state->registers[state->carry].values;
    }
    if (form->carry_out) {
        lanes.results[form->result_count] = state->results[form->result_count].values;
    }
    (void)ptx_evaluate(form, &lanes);
    if (form->carry_out) {
        state->registers[state->carry] = state->results[form->result_count];
        state->facts[state->carry].written = threads;
        state->carry_is_borrow = form->borrows;
    }
    return PTX_DEFINED;
}

static uint64_t special_value(ptx_special special, unsigned thread) {
    unsigned lane = thread % PTX_WARP_SIZE;
    switch (special) {
    case PTX_SPECIAL_TID_X:
        return thread;
    case PTX_SPECIAL_NTID_X:
        return PTX_BLOCK_THREADS;
    case PTX_SPECIAL_NCTAID_X:
        return 1;
    case PTX_SPECIAL_LANEID:
        return lane;
    case PTX_SPECIAL_LANEMASK_EQ:
        return UINT64_C(1) << lane;
    case PTX_SPECIAL_LANEMASK_LT:
        return ptx_mask(lane);
    case PTX_SPECIAL_LANEMASK_LE:
        return ptx_mask(lane + 1);
    case PTX_SPECIAL_LANEMASK_GT:
        return ptx_mask(PTX_WARP_SIZE) & ~ptx_mask(lane + 1);
    case PTX_SPECIAL_LANEMASK_GE:
        return ptx_mask(PTX_WARP_SIZE) & ~ptx_mask(lane);
    default:
        return 0;
    }
}

/* Works out the step's results in `state.results`, and does all else that it does. */
static ptx_outcome perform(execution *run, const ptx_step *step, thread_set threads,
                           const ptx_value *const *operands) {
    machine *state = &run->state;
    if (ptx_step_has_address(step)) {
        for (unsigned i = 0; i < PTX_STEP_RESULTS && ptx_is_register(step->results[i]); i++) {
            fill(&state->results[i], 0);
        }
        return machine_access(state, step, threads, operands);
    }
    ptx_value *result = state->results[0].values;
    unsigned width = step->results[0].width;
    size_t first = run->slots[run->position] * PTX_BLOCK_THREADS;
    switch (step->kind) {
    case PTX_STEP_INSTRUCTION:
        return evaluate(run, step, threads, operands);
    case PTX_STEP_INPUT:
        for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
            result[thread] = ptx_exact(run->inputs[first + thread]);
        }
        if (width > ptx_types[step->type].bits) {
            for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
                result[thread] = machine_extend(result[thread], step->type, width);
            }
        }
        break;
    case PTX_STEP_PARAMETER:
        fill(&state->results[0],
             machine_extend(ptx_exact(step->operands[0].value), step->type, width).bits);
        break;
    case PTX_STEP_SPECIAL:
        for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
            result[thread] = ptx_exact(special_value(step->special, thread));
        }
        break;
    case PTX_STEP_OPAQUE:
        memcpy(result, operands[0], sizeof(machine_register));
        break;
    case PTX_STEP_OUTPUT:
        for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
            if (thread_in(threads, thread)) {
                run->outputs[first + thread] = operands[0][thread];
            }
        }
        break;
    case PTX_STEP_BARRIER:
        if (threads != ALL_THREADS || run->two_entry_loops > 0) {
            return PTX_DIVERGENT;
        }
        machine_pass_barrier(state);
        break;
    default:
        break;
    }
    return PTX_DEFINED;
}

/* Whether the step only writes registers, each thread its own. */
static bool is_pure(const ptx_step *step) {
    if (step->kind == PTX_STEP_INSTRUCTION) {
        const ptx_form *form = step->form;
        return !form->updates_cell && !form->carry_out && form->instruction_class != PTX_CLASS_WARP;
    }
    return step->kind <= PTX_STEP_OPAQUE;
}

static bool is_normal_f32(uint64_t bits) {
    const uint64_t exponent = bits >> 23 & 0xff;
    return exponent != 0 && exponent != 0xff;
}

/* The least normal number may have been rounded up from below that range. */
static bool was_in_range_f32(uint64_t bits) {
    const uint64_t least_normal = 0x00800000;
    return is_normal_f32(bits) && (bits & ptx_mask(31)) != least_normal;
}

static bool rescales_f32(uint64_t bits) {
    const uint64_t one = 0x3f800000;
    return is_normal_f32(bits) && (bits & ptx_mask(23)) == 0 && (bits & ptx_mask(31)) != one;
}

/* One machine instruction can multiply and then scale by a power of two. It rounds once, which
 * shows where the product or the result is outside the normal range. */
static void open_scaled_products(machine *state, const ptx_step *step, thread_set threads,
                                 const ptx_value *const *operands) {
    for (unsigned i = 0; i < 2; i++) {
        if (!ptx_is_register(step->operands[i]) ||
            !state->facts[step->operands[i].value].holds_product) {
            continue;
        }
        thread_set differing = 0;
        for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
            const bool in_range = was_in_range_f32(operands[i][thread].bits) &&
                                  was_in_range_f32(state->results[0].values[thread].bits);
            if (thread_in(threads, thread) && !in_range &&
                rescales_f32(operands[1 - i][thread].bits)) {
                differing |= (thread_set)1 << thread;
            }
        }
        make_open(&state->results[0], 32, differing);
    }
}

/* A product with no rounding modifier may reach a sum with none, or a scaling, through any steps
 * that the compiler folds away. Returns whether the step's results carry one, and opens what the
 * fusing could change. */
static bool follow_products(machine *state, const ptx_step *step, thread_set threads,
                            const ptx_value *const *operands) {
    bool reads_product = step->kind == PTX_STEP_LOAD && state->memory_holds_product;
    for (unsigned i = 0; i < PTX_STEP_OPERANDS; i++) {
        if (ptx_is_register(step->operands[i])) {
            reads_product |= state->facts[step->operands[i].value].holds_product;
        }
    }
    state->memory_holds_product |= reads_product && step->kind == PTX_STEP_STORE;
    if (step->kind != PTX_STEP_INSTRUCTION || !(reads_product || step->form->may_fuse)) {
        return reads_product && step->results[0].width > 1;
    }
    bool multiplies = strcmp(step->form->opcode, "mul") == 0;
    if (multiplies && step->form->type == PTX_F32) {
        open_scaled_products(state, step, threads, operands);
    }
    if (!step->form->may_fuse) {
        return step->results[0].width > 1;
    }
    if (reads_product && !multiplies) {
        make_open(&state->results[0], step->results[0].width, threads);
    }
    return multiplies || reads_product;
}

ptx_outcome machine_execute(execution *run, const ptx_step *step, thread_set threads,
                            thread_set uncertain) {
    machine *state = &run->state;
    if (uncertain != 0 && !is_pure(step)) {
        return PTX_OPEN_CONTROL;
    }
    const ptx_value *operands[PTX_STEP_OPERANDS] = {state->operands[0].values};
    bool reads = step->kind != PTX_STEP_INPUT && step->kind != PTX_STEP_PARAMETER;
    for (unsigned i = 0; reads && i < PTX_STEP_OPERANDS; i++) {
        if (step->operands[i].kind == PTX_OPERAND_NONE) {
            break;
        }
        operands[i] =
            read_operand(state, step->operands[i], threads | uncertain, &state->operands[i]);
        if (operands[i] == NULL) {
            return PTX_READS_UNWRITTEN;
        }
    }
    ptx_outcome outcome = perform(run, step, threads, operands);
    if (outcome != PTX_DEFINED) {
        return outcome;
    }
    bool product = follow_products(state, step, threads, operands);
    for (unsigned i = 0; i < PTX_STEP_RESULTS && ptx_is_register(step->results[i]); i++) {
        size_t number = step->results[i].value;
        register_facts *facts = &state->facts[number];
        facts->holds_product = product || (facts->holds_product && threads != ALL_THREADS);
        thread_set written = facts->written | threads;
        write_register(state, number, &state->results[i], threads | uncertain);
        facts->written = written;
        if (uncertain != 0) {
            make_open(&state->registers[number], step->results[i].width, uncertain);
        }
    }
    return PTX_DEFINED;
}
