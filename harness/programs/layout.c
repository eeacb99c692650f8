/* Which programs share a kernel, and where their inputs, parameters and outputs lie. */
#include "harness/programs/layout.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/programs/edit.h"
#include "harness/programs/inputs.h"
#include "reference/ptx/interpreter.h"

#include <stdlib.h>
#include <string.h>

/* ptxas pays a fixed price for each kernel, and more than in proportion for a long one. */
enum { USUAL_PER_KERNEL = 32, FULL_KERNEL_STEPS = 256, CONTROL_STEP_COST = 3 };

layout_place layout_take(layout_cursor *cursor, const ptx_step *step) {
    if (step->manner != PTX_MANNER_VECTOR) {
        const layout_place place = {cursor->end, ptx_types[step->type].bits == 64 ? 8 : 4};
        cursor->end += PTX_BLOCK_THREADS * place.stride;
        return place;
    }
    const size_t element = cursor->vector_used;
    if (element == 0) {
        cursor->vector_start = cursor->end;
        cursor->end += (size_t)PTX_BLOCK_THREADS * VECTOR_BYTES;
    }
    cursor->vector_used = (element + 1) % VECTOR_ELEMENTS;
    return (layout_place){cursor->vector_start + element * sizeof(uint32_t), VECTOR_BYTES};
}

bool layout_takes_value(const ptx_step *step) {
    return step->kind == PTX_STEP_PARAMETER || step->kind == PTX_STEP_OPAQUE;
}

static size_t count_values(const ptx_program *program) {
    return ptx_program_count(program, PTX_STEP_PARAMETER) +
           ptx_program_count(program, PTX_STEP_OPAQUE);
}

static size_t compile_cost(const ptx_program *program) {
    size_t cost = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        if (program->steps[i].kind == PTX_STEP_REGISTER_LIMIT) {
            return FULL_KERNEL_STEPS;
        }
        cost += ptx_step_is_control(&program->steps[i])
                    ? CONTROL_STEP_COST
                    : program->steps[i].manner != PTX_MANNER_VECTOR;
    }
    return cost;
}

static void pack_kernels(program_module *module, const ptx_program *programs, size_t per_kernel) {
    emitted_kernel *kernel = NULL;
    size_t cost = 0;
    for (size_t i = 0; i < module->program_count; i++) {
        size_t more = compile_cost(&programs[i]);
        size_t value_size = LAYOUT_VALUE_BYTES * count_values(&programs[i]);
        if (kernel == NULL || kernel->program_count == per_kernel ||
            cost + more > FULL_KERNEL_STEPS ||
            kernel->value_size + value_size > PROGRAM_MAX_VALUE_BYTES) {
            module->kernels = grow(module->kernels, module->kernel_count, sizeof *kernel);
            kernel = &module->kernels[module->kernel_count];
            format_into(kernel->name, sizeof kernel->name, "k%zu", module->kernel_count++);
            kernel->first_program = i;
            kernel->value_size = LAYOUT_VALUE_BYTES;
            cost = 0;
        }
        cost += more;
        kernel->program_count++;
        kernel->value_size += value_size;
        module->programs[i].kernel = module->kernel_count - 1;
    }
}

static void place_kernel(program_module *module, emitted_kernel *kernel,
                         const ptx_program *programs) {
    kernel->values = allocate(kernel->value_size, 1);
    uint8_t *value = kernel->values;
    bool uses_memory = false;
    layout_cursor inputs = {.end = module->input_size};
    layout_cursor outputs = {.end = module->output_size};
    for (size_t i = kernel->first_program; i < kernel->first_program + kernel->program_count; i++) {
        module->programs[i].inputs = inputs;
        module->programs[i].outputs = outputs;
        for (size_t position = 0; position < programs[i].step_count; position++) {
            const ptx_step *step = &programs[i].steps[position];
            if (step->kind == PTX_STEP_INPUT || step->kind == PTX_STEP_OUTPUT) {
                (void)layout_take(step->kind == PTX_STEP_INPUT ? &inputs : &outputs, step);
            }
            uses_memory = uses_memory || ptx_step_has_address(step);
            if (step->kind == PTX_STEP_PARAMETER) {
                memcpy(value, &step->operands[0].value, LAYOUT_VALUE_BYTES);
            }
            value += layout_takes_value(step) ? LAYOUT_VALUE_BYTES : 0;
        }
    }
    kernel->scratch_offset = outputs.end;
    module->input_size = inputs.end;
    module->output_size = outputs.end + (uses_memory ? PTX_SCRATCH_BYTES : 0);
}

static void write_inputs(const ptx_program *program, const program_answer *answer,
                         layout_cursor cursor, uint8_t *inputs) {
    for (size_t i = 0, number = 0; i < program->step_count; i++) {
        if (program->steps[i].kind != PTX_STEP_INPUT) {
            continue;
        }
        uint64_t values[PTX_BLOCK_THREADS];
        if (answer != NULL) {
            memcpy(values, answer->inputs + number++ * PTX_BLOCK_THREADS, sizeof values);
        } else {
            program_input_values(&program->steps[i], values);
        }
        const layout_place place = layout_take(&cursor, &program->steps[i]);
        if (place.stride == sizeof *values) {
            memcpy(inputs + place.offset, values, sizeof values);
            continue;
        }
        for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
            memcpy(inputs + place.offset + thread * place.stride, &values[thread],
                   sizeof(uint32_t));
        }
    }
}

void program_module_lay_out(program_module *module, const ptx_program *programs, size_t count,
                            const emit_options *options) {
    *module = (program_module){.program_count = count};
    module->programs = allocate(count + 1, sizeof *module->programs);
    pack_kernels(module, programs,
                 options->per_kernel != 0 ? options->per_kernel : USUAL_PER_KERNEL);
    for (size_t i = 0; i < module->kernel_count; i++) {
        place_kernel(module, &module->kernels[i], programs);
    }
    /* The driver allocates no empty buffer. */
    module->input_size = module->input_size > 0 ? module->input_size : LAYOUT_VALUE_BYTES;
    module->output_size = module->output_size > 0 ? module->output_size : LAYOUT_VALUE_BYTES;
    module->inputs = allocate(module->input_size, 1);
    for (size_t i = 0; i < count; i++) {
        write_inputs(&programs[i], options->answers != NULL ? &options->answers[i] : NULL,
                     module->programs[i].inputs, module->inputs);
    }
}

void program_module_free(program_module *module) {
    for (size_t i = 0; i < module->kernel_count; i++) {
        free(module->kernels[i].values);
    }
    free(module->ptx);
    free(module->kernels);
    free(module->programs);
    free(module->inputs);
    *module = (program_module){0};
}

void program_module_read(const program_module *module, size_t index, const ptx_program *program,
                         const uint8_t *outputs, uint64_t *got) {
    layout_cursor cursor = module->programs[index].outputs;
    for (size_t i = 0; i < program->step_count; i++) {
        const ptx_step *step = &program->steps[i];
        if (step->kind != PTX_STEP_OUTPUT) {
            continue;
        }
        const layout_place place = layout_take(&cursor, step);
        uint64_t mask = ptx_mask(8 * ptx_output_bytes(step));
        if (place.stride == sizeof *got) {
            memcpy(got, outputs + place.offset, PTX_BLOCK_THREADS * sizeof *got);
        } else {
            for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
                uint32_t word = 0;
                memcpy(&word, outputs + place.offset + thread * place.stride, sizeof word);
                got[thread] = word & mask;
            }
        }
        got += PTX_BLOCK_THREADS;
    }
}

void program_module_write(const program_module *module, size_t index, const ptx_program *program,
                          const uint64_t *got, uint8_t *outputs) {
    layout_cursor cursor = module->programs[index].outputs;
    for (size_t i = 0; i < program->step_count; i++) {
        const ptx_step *step = &program->steps[i];
        if (step->kind != PTX_STEP_OUTPUT) {
            continue;
        }
        const layout_place place = layout_take(&cursor, step);
        for (unsigned thread = 0; thread < PTX_BLOCK_THREADS; thread++) {
            memcpy(outputs + place.offset + thread * place.stride, got++, ptx_output_bytes(step));
        }
    }
}
