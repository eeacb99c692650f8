/* The `instruction` operation: its cases, inputs, judge and sweeps. */
#include "harness/core/word_stream.h"
#include "harness/operations/instruction/faults.h"
#include "harness/operations/instruction/instruction.h"
#include "harness/worker/modules/instruction_modules.h"
#include "tests/unit/ptx/evaluate.h"
#include "tests/unit/run/runs.h"

TEST_SUITE_WITH_SET_UP("instruction", prepare_runs);

#define ON_HOST " --subject-lib " TEST_LIBRARY("instructions") " "

/* A case whose outputs are the model's own. */
typedef struct answered {
    test_case test;
    array_set inputs;
    array_set outputs;
} answered;

static answered *answer(const char *shape) {
    static answered made;
    static model_batch batch;
    problem why;
    array_set_free(&made.inputs);
    array_set_free(&made.outputs);
    ck_assert_msg(case_parse(&made.test, text_of("instruction/u32/%s", shape), &why), "%s",
                  why.text);
    ck_assert(made.test.operation->make_inputs(&made.test, 1, &made.inputs, &why));
    made.test.operation->plan_outputs(&made.test, NULL, &made.inputs, &made.outputs);
    const void *operands[PTX_MAX_OPERANDS] = {0};
    for (size_t i = 0; i < made.inputs.count; i++) {
        operands[i] = made.inputs.items[i].data;
    }
    for (size_t i = 0; i < made.outputs.count; i++) {
        array *output = &made.outputs.items[i];
        ck_assert(array_allocate(output, &why));
        for (size_t first = 0; first < array_count(output); first += batch.count) {
            ck_assert(model_batch_evaluate(&batch, instruction_form(&made.test), operands, first,
                                           array_count(output)));
            for (size_t lane = 0; lane < batch.count; lane++) {
                element_store(output->type, output->data, first + lane,
                              batch.results[i][lane].bits);
            }
        }
    }
    return &made;
}

static finding judge_under(const answered *made, const char *arch, const char *words) {
    contract terms;
    problem why;
    ck_assert(contract_parse(&terms, made->test.operation->contract_rules, words, &why));
    finding found = {0};
    instruction_judge(&(evidence){&made->test, &terms, arch, &made->inputs, &made->outputs, NULL},
                      &found);
    return found;
}

static finding judge(const answered *made, const char *arch) {
    return judge_under(made, arch, "");
}

static const char *const shapes[] = {
    "edges/form=addc.cc.u64",
    "edges/form=match.all.sync.b64",
    "edges/form=lop3.or.b32",
    "all-inputs/form=cvt.s32.s8",
    "constants/form=mov.b64-unpack4,from=immediate",
    "constants/form=vote.sync.ballot.b32,from=parameter",
};

TEST_EACH(one_wrong_bit_in_any_result_is_found, shapes) {
    answered *made = answer(shapes[_i]);
    finding found = judge(made, "sm_90");
    ck_assert(finding_clean(&found) && !found.unable);
    for (size_t i = 0; i < made->outputs.count; i++) {
        array *output = &made->outputs.items[i];
        ((uint8_t *)output->data)[array_bytes(output) - 1] ^= 0x80;
        found = judge(made, "sm_90");
        ck_assert_uint_eq(found.wrong, i + 1);
        ck_assert_uint_eq(found.checked, array_count(output) * made->outputs.count);
        ASSERT_CONTAINS(found.examples[0].note, "a = ");
    }
}

TEST(another_nan_is_changed_where_it_was_measured_and_a_number_is_wrong) {
    answered *made = answer("all-inputs/form=cvt.rn.f16x2.e5m2x2");
    uint32_t *results = made->outputs.items[0].data;
    results[0x7e00] = 0xfe000000;
    ck_assert_uint_eq(judge(made, "sm_90").changed, 1);
    ck_assert_uint_eq(judge(made, "sm_90").wrong + judge(made, "sm_120").changed, 0);
    results[0x7e00] = 0x7c000000;
    ck_assert_uint_eq(judge(made, "sm_120").wrong, 1);
}

TEST(inputs_that_the_kernel_cannot_have_used_are_not_judged) {
    answered *made = answer("constants/form=add.s32,from=immediate");
    ((uint32_t *)made->inputs.items[0].data)[0] ^= 1;
    ck_assert(judge(made, "").unable);
    made = answer("edges/form=redux.sync.add.u32");
    ((uint32_t *)made->inputs.items[1].data)[0] = 0;
    ck_assert(judge(made, "").unable);
}

static size_t count_differing(const answered *made, const char *other) {
    size_t count = 0;
    const array *result = &made->outputs.items[0];
    const ptx_form *form = form_named(other);
    for (size_t index = 0; index < array_count(result); index++) {
        uint64_t bits[PTX_MAX_OPERANDS] = {0};
        for (size_t i = 0; i < made->inputs.count; i++) {
            bits[i] = element_load(made->inputs.items[i].type, made->inputs.items[i].data, index);
        }
        count +=
            evaluate_bits(form, bits).of[0].bits != element_load(result->type, result->data, index);
    }
    return count;
}

static const char *const neighbours[][2] = {
    {"fma.rn.f64", "fma.rz.f64"},
    {"mul.rn.f32", "mul.rn.ftz.f32"},
    {"sqrt.rn.f64", "sqrt.rp.f64"},
    {"cvt.rn.f32.s64", "cvt.rz.f32.s64"},
    {"cvt.rn.f16.f32", "cvt.rn.satfinite.f16.f32"},
    {"setp.lt.u64", "setp.le.u64"},
    {"shf.l.wrap.b32", "shf.l.clamp.b32"},
};

TEST_EACH(the_inputs_often_tell_a_form_from_its_neighbour, neighbours) {
    ck_assert_uint_ge(
        count_differing(answer(text_of("edges/form=%s", neighbours[_i][0])), neighbours[_i][1]),
        50);
}

static const char *const swept[] = {"cvt.s64.s32", "cvt.u16.u32", "testp.finite.f32",
                                    "setp.lt.s16"};

TEST_EACH(a_sweep_takes_results_of_any_width, swept) {
    gpuconform(RUN ON_HOST "--shape instruction/u32/all-inputs/form=%s", swept[_i]);
    ck_assert_str_eq(statuses(scratch_report()), "pass fail");
    const cJSON *discrepancy = json_get(result_at(scratch_report(), 1), "discrepancy");
    ck_assert_int_eq((int)json_number(discrepancy, "count", 0), 16);
    ASSERT_STATUS(
        run_replay(scratch_folder(), text_of("%s --input %s", json_string(discrepancy, "replay"),
                                             json_string(discrepancy, "saved"))),
        1);
}

/* Element i of a sweep, as one number with the first operand on top. */
static uint32_t swept_input(const sweep *plan, uint32_t i, unsigned half) {
    const bool two_to_a_word = plan->input_type->bytes == 2;
    uint32_t words[2];
    stream_fill(&plan->streams[0], two_to_a_word ? i / 2 : i, &words[0], 1);
    stream_fill(&plan->streams[1], two_to_a_word ? i / 2 : i, &words[1], 1);
    unsigned shift = 16 * (two_to_a_word ? i % 2 : half);
    return words[0] >> shift << 16 | (words[1] >> shift & 0xffff);
}

static const char *const paired[] = {"min.f16", "min.f16x2"};

TEST_EACH(a_sweep_of_pairs_steps_by_an_odd_number_and_so_meets_them_all, paired) {
    test_case test;
    sweep plan;
    problem why;
    ck_assert(case_parse(&test, text_of("instruction/u32/all-inputs/form=%s", paired[_i]), &why) &&
              case_is_sweep(&test, &plan));
    ck_assert_uint_eq(plan.words * 4 / plan.input_type->bytes, UINT64_C(1) << 32);
    for (unsigned half = 0; half < 2; half++) {
        uint32_t start = swept_input(&plan, 0, half);
        uint32_t step = swept_input(&plan, 1, half) - start;
        ck_assert_uint_eq(step % 2, 1);
        for (uint32_t i = UINT32_MAX; i > 0; i /= 3) {
            ck_assert_uint_eq(swept_input(&plan, i, half), (uint32_t)(start + i * step));
        }
    }
}

static const char *const bad_lines[][2] = {
    {"\"input\": \"edges\", \"form\": \"add.s33\"", "has no form \"add.s33\""},
    {"\"input\": \"edges\", \"form\": \"@basci\"", "matches no form"},
    {"\"input\": \"edges\", \"form\": 7", "has no form \"7\""},
    {"\"input\": \"edges\", \"form\": \"thresholds\"", "is not a size"},
    {"\"input\": \"all-inputs\", \"form\": \"fma.*.f64\"", "matches no form"},
    {"\"input\": \"all-inputs\", \"form\": \"add.s32\"", "2^64 inputs"},
    {"\"input\": \"constants\", \"form\": \"add.s32\"", "from=parameter"},
};

TEST_EACH(a_line_that_names_no_possible_case_is_refused, bad_lines) {
    write_suite(
        text_of("{\"operation\": \"instruction\", \"type\": \"u32\", %s}", bad_lines[_i][0]));
    program_run run = gpuconform("list" ON_HOST "--suite suite.json");
    ASSERT_STATUS(run, 2);
    ASSERT_CONTAINS(run.err, bad_lines[_i][1]);
}

TEST(a_pattern_takes_the_forms_that_suit_the_input) {
    write_suite("{\"operation\": \"instruction\", \"type\": \"u32\", \"input\": \"all-inputs\", "
                "\"form\": \"cvt.s64.s*\"}");
    ck_assert_str_eq(gpuconform("list" ON_HOST "--suite suite.json").out,
                     "instruction/u32/all-inputs/form=cvt.s64.s32\n");
}

TEST(a_form_that_a_target_lacks_is_left_out_with_the_reason) {
    const ptx_form *form = form_named("cvt.rn.satfinite.e4m3x2.f32");
    const form_range alone = {ORIGIN_LOAD, form->index, form->index + 1};
    const module_target old_gpu = {.arch = "sm_80", .newest_ptx = 90};
    const module_target old_ptxas = {.arch = "sm_90a", .newest_ptx = 80};
    problem why;
    ck_assert(!target_has_form(&old_gpu, form, &why) && form_range_ptx(&old_gpu, alone) == NULL);
    ASSERT_CONTAINS(why.text, "needs sm_89");
    ck_assert(!target_has_form(&old_ptxas, form, &why));
    ASSERT_CONTAINS(why.text, "needs PTX 8.1");
    char *text = form_range_ptx(&(module_target){.arch = "sm_90", .newest_ptx = 81}, alone);
    ASSERT_CONTAINS(text, "cvt.rn.satfinite.e4m3x2.f32 %r0, %a0, %a1;");
    free(text);
}

TEST(the_page_in_the_docs_is_the_one_that_the_table_gives) {
    ck_assert_msg(same_string(RUN_GPUCONFORM("instructions", "--markdown").out,
                              file_text("docs/reference/instruction-table.md")),
                  "docs/reference/instruction-table.md is stale; run: make docs");
    ASSERT_CONTAINS(RUN_GPUCONFORM("instructions", "min.f16").out, "immediates; full: all inputs");
    ASSERT_STATUS(RUN_GPUCONFORM("instructions", "min.f17"), 2);
}

/* What an H100 or H200 gave. */
static const struct {
    const char *fault;
    const char *form;
    unsigned immediates;
    uint64_t operands[PTX_MAX_OPERANDS];
    uint64_t got;
} sightings[] = {
    {"cvt-ftz-ignored", "cvt.rm.ftz.f16.f32", 0, {0x80000001}, 0x8001},
    {"mul-ftz-fold", "mul.ftz.sat.f32", 3, {0x80000001, 0xff800000}, 0x3f800000},
    {"shift16-count", "shr.u16", 3, {0x8000, 0x80000001}, 0x4000},
    {"madc-hi-64", "madc.hi.u64", 8, {1, 0x21, UINT64_MAX, 0}, 0x21},
    {"slct-nan", "slct.s32.s32", 4, {0, 0x7fffffff, 0x7fffffff}, 0x7fffffff},
    {"sub-sat-least", "sub.sat.s32", 3, {0xffff, 0x80000000}, 0x8000ffff},
    {"fold-rounding", "sub.f32", 3, {0x48aa51ae, 0x3c800000}, 0x48aa51ad},
    {"fma-half2-fold", "fma.rn.f16x2", 3, {0xbc000000, 0x3c008000, 0x80008000}, 0x3c008000},
    {"fma-half2-fold", "fma.rn.f16x2", 3, {0x3c008000, 0xbc000000, 0x80008000}, 0x3c008000},
    {"fma-half2-fold", "fma.rn.f16x2", 3, {0x80003c00, 0x80003c00, 0x80008000}, 0x80003c00},
    {"fma-half2-fold", "fma.rn.f16x2", 7, {0x3c008000, 0x80003c00, 0x80003c00}, 0x3c00},
    {"half-constant-sign", "add.rn.f16x2", 3, {0x80003c00, 0x80003c00}, 0x00004000},
    {"half-constant-sign", "mul.sat.f16x2", 3, {0x3c008000, 0xbc000000}, 0x3c000000},
    {"half-constant-sign", "mul.ftz.f16x2", 3, {0x3c008000, 0x80003c00}, 0x00008000},
    {"half-constant-negated", "mul.rn.ftz.f16x2", 3, {0x3c008000, 0xbc00}, 0x80000000},
    {"half-constant-sign", "mul.bf16x2", 3, {0x3f808000, 0x80003f80}, 0x00008000},
    {"half-constant-negated",
     "fma.rn.ftz.sat.f16x2",
     7,
     {0x3c008000, 0x7c00fe00, 0x80003c00},
     0x00000000},
    {"half-constant-sign", "min.NaN.f16x2", 3, {0x80003c00, 0x3c008000}, 0x80000000},
    {"half-constant-sign", "max.NaN.f16x2", 3, {0x3c008000, 0x3c008000}, 0x3c000000},
    {"half-constant-sign", "max.ftz.f16x2", 3, {0x3c008000, 0x3c008000}, 0x3c000000},
    {"half-constant-sign", "max.NaN.bf16x2", 3, {0x3f808000, 0x3f808000}, 0x3f800000},
};

TEST_EACH(a_fault_predicts_its_own_sighting_and_no_other, sightings) {
    fault_site site = {.form = form_named(sightings[_i].form),
                       .immediates = sightings[_i].immediates};
    memcpy(site.operands.bits, sightings[_i].operands, sizeof site.operands.bits);
    ck_assert(
        !ptx_value_allows(evaluate_bits(site.form, site.operands.bits).of[0], sightings[_i].got));
    ptx_value predicted;
    for (int fault = 0; instruction_fault_names[fault] != NULL; fault++) {
        bool own = same_string(instruction_fault_names[fault], sightings[_i].fault);
        ck_assert(instruction_fault_predicts(fault, site, &predicted) == own);
        ck_assert(!own || (predicted.bits == sightings[_i].got && predicted.open == 0));
    }
    site.immediates = 0;
    ck_assert(
        instruction_fault_predicts(word_position(instruction_fault_names, sightings[_i].fault),
                                   site, &predicted) == (sightings[_i].immediates == 0));
}

TEST(a_fault_excuses_only_the_bits_that_it_predicts) {
    answered *made = answer("edges/form=cvt.rp.ftz.f16.f32");
    size_t subnormal = 0;
    while (((uint32_t *)made->inputs.items[0].data)[subnormal] != 1) {
        subnormal++;
    }
    uint16_t *results = made->outputs.items[0].data;
    results[subnormal] = 1;
    ck_assert_uint_eq(judge(made, "").wrong, 1);
    ck_assert_uint_eq(judge_under(made, "", "fault=cvt-ftz-ignored").wrong, 0);
    results[subnormal] = 2;
    ck_assert_uint_eq(judge_under(made, "", "fault=cvt-ftz-ignored").wrong, 1);
}
