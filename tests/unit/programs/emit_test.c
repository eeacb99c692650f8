#include "harness/programs/emit.h"
#include "tests/unit/programs/parsed.h"

TEST_SUITE("emitter");

static const char *const texts[] = {
    "input.s16 h0, 0; param.s64 d1, 7; input.s64 d2, 1; add.s64 d3, d2, d1; output.b16 h0; "
    "output.b64 d3",
    "special r0, %tid.x; shl.b32 r1, r0, 4; st.b32 global[r1+8], r0; ld.b32 r2, global[r1+8];"
    "opaque r3, r2; param.s32 r4, 9; setp.lt.s32 p5, r3, r4; output.pred p5",
    "input.f32 r0, 2; st.f32 local[0], r0; ld.f32 r1, local[0]; output.f32 r1",
};
enum { COUNT = sizeof texts / sizeof texts[0] };

static ptx_program programs[COUNT];

static program_module emitted(size_t per_kernel) {
    for (size_t i = 0; i < COUNT; i++) {
        programs[i] = parsed(texts[i]);
    }
    program_module module;
    program_module_emit(&module, programs, COUNT,
                        &(emit_options){.architecture = "sm_90", .per_kernel = per_kernel});
    return module;
}

static void release(program_module *module) {
    program_module_free(module);
    for (size_t i = 0; i < COUNT; i++) {
        program_free(&programs[i]);
    }
}

TEST(the_text_reads_and_writes_where_the_layout_says) {
    program_module module = emitted(2);
    ck_assert_uint_eq(module.kernel_count, 2);
    const uint64_t values[] = {7, 0, 9, 0};
    ck_assert_uint_eq(module.kernels[0].value_size, sizeof values);
    ck_assert_mem_eq(module.kernels[0].values, values, sizeof values);
    ck_assert_uint_eq(module.kernels[0].scratch_offset, 2048);
    ck_assert_uint_eq(module.programs[2].outputs.end, 4096);
    static const char *const lines[] = {".version 8.0\n.target sm_90\n",
                                        "values[32]",
                                        "ld.global.s64 %d1, [%in8+512];",
                                        "st.global.b64 [%out8+512], %d2;",
                                        "+2056], %r0;",
                                        "[values+16];",
                                        "st.global.u32 [%out4+1536]",
                                        "ld.global.f32 %r0, [%in4+1536];",
                                        "st.global.f32 [%out4+4096], %r1;"};
    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) {
        ck_assert_msg(strstr(module.ptx, lines[i]) != NULL, "%s", lines[i]);
    }
    ck_assert_ptr_null(strstr(module.ptx, "bar.sync"));
    program_answer answer;
    ck_assert(program_answer_of(&programs[0], &answer));
    ck_assert_mem_eq(module.inputs + 512, answer.inputs + PTX_BLOCK_THREADS, 1024);
    program_answer_free(&answer);
    release(&module);
}

TEST(programs_that_share_memory_have_a_barrier_between_them) {
    program_module module = emitted(0);
    ck_assert_uint_eq(module.kernel_count, 1);
    ck_assert_ptr_nonnull(strstr(module.ptx, "bar.sync"));
    program_join(&programs[1], &programs[2]);
    ck_assert_uint_eq(ptx_program_count(&programs[1], PTX_STEP_BARRIER), 1);
    free(bits_of(&programs[1]));
    release(&module);
}

TEST(an_output_is_wrong_until_it_is_written) {
    program_module module = emitted(0);
    uint8_t *outputs = malloc(module.output_size);
    memset(outputs, PTX_POISON_BYTE, module.output_size);
    for (size_t i = 0; i < COUNT; i++) {
        program_answer answer;
        ck_assert(program_answer_of(&programs[i], &answer));
        uint64_t got[2 * PTX_BLOCK_THREADS];
        program_module_read(&module, i, &programs[i], outputs, got);
        ck_assert_uint_eq(program_count_wrong(&answer, got, NULL),
                          answer.output_count * PTX_BLOCK_THREADS);
        uint64_t *right = bits_of(&programs[i]);
        program_module_write(&module, i, &programs[i], right, outputs);
        program_module_read(&module, i, &programs[i], outputs, got);
        ck_assert_uint_eq(program_count_wrong(&answer, got, NULL), 0);
        free(right);
        program_answer_free(&answer);
    }
    free(outputs);
    release(&module);
}

static const char *const vector_texts[] = {
    "input.vector.s32 r0, 0; input.s64 d1, 1; input.vector.pred p2, 2; output.vector.b32 r0;"
    "not.b32 r0, r0; output.vector.b32 r0; output.b64 d1; output.vector.pred p2",
    "input.vector.u32 r0, 3; input.vector.u32 r1, 4; input.vector.u32 r2, 5;"
    "output.vector.b32 r1; output.vector.b32 r2; output.b32 r0",
};

TEST(vector_steps_of_one_kernel_share_loads_and_stores) {
    ptx_program both[] = {parsed(vector_texts[0]), parsed(vector_texts[1])};
    program_module module;
    program_module_emit(&module, both, 2, &(emit_options){.architecture = "sm_90"});
    ASSERT_CONTAINS(module.ptx, "\tld.global.v4.b32 {%r0, %r1, %r2, %r3}, [%in16+0];\n"
                                "\tld.global.s64 %d0, [%in8+2048];\n"
                                "\tsetp.ne.u32 %p0, %r1, 0;\n"
                                "\tmov.b32 %r4, %r0;\n"
                                "\tnot.b32 %r0, %r0;\n"
                                "\tst.global.b64 [%out8+2048], %d0;\n"
                                "\tselp.u32 %r5, 1, 0, %p0;\n\n"
                                "\tld.global.v4.b32 {%r6, %r7, %r8, %r9}, [%in16+3072];\n"
                                "\tst.global.v4.b32 [%out16+0], {%r4, %r0, %r5, %r3};\n"
                                "\tst.global.b32 [%out4+5120], %r2;\n"
                                "\tst.global.b32 [%out16+3072], %r6;\n\tret;");
    program_answer answer;
    ck_assert(program_answer_of(&both[1], &answer));
    const size_t thread = 9;
    ck_assert_mem_eq(module.inputs + 16 * thread + 12, &answer.inputs[PTX_BLOCK_THREADS + thread],
                     4);

    uint8_t *outputs = calloc(module.output_size, 1);
    outputs[16 * thread + 12] = 7;
    outputs[3072 + 16 * thread] = 8;
    uint64_t got[3 * PTX_BLOCK_THREADS];
    program_module_read(&module, 1, &both[1], outputs, got);
    ck_assert_uint_eq(got[thread], 7);
    ck_assert_uint_eq(got[PTX_BLOCK_THREADS + thread], 8);
    free(outputs);
    program_answer_free(&answer);
    program_module_free(&module);
    program_free(&both[0]);
    program_free(&both[1]);
}

static const char *const misplaced_vectors[] = {
    "input.vector.s64 d0, 0; output.b64 d0",
    "input.vector.s32 d0, 0; output.b64 d0",
    "input.vector.u8 r0, 0; output.b32 r0",
    "input.pred p0, 0; @p0 output.vector.pred p0",
    "input.pred p0, 0; if p0; output.vector.pred p0; end",
    "param.vector.s32 r0, 0; output.b32 r0",
};

TEST_EACH(a_vector_step_is_a_word_that_every_thread_moves_once, misplaced_vectors) {
    ptx_program program;
    problem why;
    ck_assert(!program_parse(&program, misplaced_vectors[_i], &why));
    ck_assert(strstr(why.text, "modifier") != NULL || strstr(why.text, "vector step") != NULL);
}
