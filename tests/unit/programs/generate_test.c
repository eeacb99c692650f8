#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/base/text.h"
#include "harness/programs/emit.h"
#include "harness/programs/generate.h"
#include "harness/programs/generator/idiom_texts.h"
#include "tests/unit/programs/parsed.h"

TEST_SUITE("generator");

enum { SAMPLE = 2000 };

TEST(a_program_and_its_inputs_survive_the_text_form) {
    program_policy policy = program_default_policy(90);
    program_generator *generator = program_generator_new(&policy);
    for (uint64_t i = 0; i < SAMPLE / 2; i++) {
        ptx_program program;
        program_answer answer;
        program_generate(generator, 7, i, &program, &answer);
        char *text = program_text(&program, i % 2 == 0 ? PROGRAM_LINES : PROGRAM_ONE_LINE);
        ptx_program again = parsed(text);
        ck_assert_msg(program_hash(&again) == program_hash(&program), "%s", text);
        uint64_t *got = bits_of(&again);
        ck_assert(program_answer_is_telling(&answer));
        ck_assert_uint_eq(program_count_wrong(&answer, got, NULL), 0);
        free(got);
        free(text);
        program_answer_free(&answer);
        program_free(&program);
        program_free(&again);
    }
    program_generator_free(generator);
}

TEST(a_sample_has_every_row_of_the_table_and_every_kind_of_step) {
    program_policy policy = program_default_policy(90);
    program_generator *generator = program_generator_new(&policy);
    size_t form_count = 0;
    const ptx_form *forms = ptx_forms(&form_count);
    bool *rows = allocate(form_count, sizeof *rows);
    bool kinds[PTX_STEP_KIND_COUNT] = {[PTX_STEP_OPAQUE] = true}; /* only rewrites make those */
    bool families[PROGRAM_FAMILY_COUNT] = {false};
    for (uint64_t i = 0; i < (uint64_t)3 * SAMPLE; i++) {
        ptx_program program;
        families[program_generate(generator, 1, i, &program, NULL)] = true;
        for (const ptx_step *step = program.steps; step < program.steps + program.step_count;
             step++) {
            kinds[step->kind] = true;
            rows[step->form != NULL ? step->form->row_index : form_count - 1] = true;
        }
        program_free(&program);
    }
    for (size_t i = 0; i < form_count; i++) {
        ck_assert_msg(rows[forms[i].row_index], "%s", forms[i].name);
    }
    ck_assert_ptr_null(memchr(kinds, false, sizeof kinds));
    ck_assert_ptr_null(memchr(families, false, sizeof families));
    free(rows);
    program_generator_free(generator);
}

TEST(an_older_architecture_gets_only_its_own_instructions) {
    program_policy policy = program_default_policy(75);
    program_generator *generator = program_generator_new(&policy);
    for (uint64_t i = 0; i < SAMPLE / 2; i++) {
        ptx_program program;
        unsigned sm = 0;
        unsigned version = 0;
        program_generate(generator, 2, i, &program, NULL);
        program_needs(&program, &sm, &version);
        ck_assert_uint_le(sm, 75);
        ck_assert_uint_le(version, policy.ptx_version);
        program_free(&program);
    }
    program_generator_free(generator);
}

TEST(an_integer_chain_has_two_to_six_instructions_and_no_other_type) {
    program_policy policy = program_default_policy(90);
    memset(policy.family_weights, 0, sizeof policy.family_weights);
    policy.family_weights[PROGRAM_INTEGER] = 1;
    program_generator *generator = program_generator_new(&policy);
    size_t of_length[7] = {0};
    for (uint64_t i = 0; i < SAMPLE; i++) {
        ptx_program program;
        program_generate(generator, 3, i, &program, NULL);
        const size_t length = ptx_program_count(&program, PTX_STEP_INSTRUCTION);
        ck_assert(length >= 2 && length <= 6);
        of_length[length]++;
        for (const ptx_step *step = program.steps; step < program.steps + program.step_count;
             step++) {
            ck_assert(step->results[0].width <= 1 || step->results[0].width == 32);
            ck_assert(step->form == NULL || ptx_types[step->form->type].kind != PTX_KIND_FLOAT);
        }
        program_free(&program);
    }
    for (size_t length = 2; length <= 6; length++) {
        ck_assert_uint_gt(of_length[length], SAMPLE / 6);
    }
    program_generator_free(generator);
}

TEST(every_idiom_is_defined_in_each_of_its_types) {
    for (const idiom_text *idiom = idiom_texts; idiom < idiom_texts + idiom_text_count; idiom++) {
        string_list types = {0};
        string_list_split(&types, idiom->types, " ");
        for (size_t i = 0; i < types.count; i++) {
            ptx_program program;
            problem why;
            ck_assert_msg(idiom_parse(idiom, types.items[i], &program, &why), "%s: %s", idiom->name,
                          why.text);
            free(bits_of(&program));
            program_free(&program);
        }
        string_list_free(&types);
    }
}

/* Known lists record what the corpus gave. If this fails, those records must be made again. */
TEST(the_corpus_policy_gives_the_same_programs_and_inputs_everywhere) {
    program_policy policy = program_corpus_policy(90);
    program_generator *generator = program_generator_new(&policy);
    uint64_t digest = 0;
    for (uint64_t i = 0; i < SAMPLE; i++) {
        ptx_program program;
        program_answer answer;
        program_generate(generator, 0, i, &program, &answer);
        digest = random_at(digest, program_hash(&program));
        for (size_t input = 0; input < answer.input_count * PTX_BLOCK_THREADS; input++) {
            digest = random_at(digest, answer.inputs[input]);
        }
        program_answer_free(&answer);
        program_free(&program);
    }
    ck_assert_uint_eq(digest, UINT64_C(0x347c89e2c57c1aa));
    program_generator_free(generator);
}
