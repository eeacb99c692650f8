/* Makes one program: chooses its family, builds it, and checks that it is defined. */
#include "harness/programs/generate.h"

#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/programs/generator/builder.h"
#include "harness/programs/inputs.h"

#include <stdlib.h>

enum { DEEPEST_NESTING = 3, LONG_ENOUGH_STEPS = 48, STREAM_FAMILIES = 1 << 16 };

/* A prime, so that its multiples visit every pair, and far apart. */
#define PAIR_STRIDE UINT64_C(1000003)

struct program_generator {
    program_policy policy;
    form_choice choice;
    program_policy integer_policy;
    form_choice integer_choice;
    idiom_set *idioms;
    uint64_t pair_count;
    /* The families take turns by their weights. For each turn: whose it is, and how many that
     * family has had before it in the round. */
    uint8_t *turns;
    unsigned *earlier_turns;
    unsigned turn_count;
};

/* Each turn goes to the family that is furthest behind its share. */
static void plan_turns(program_generator *generator) {
    const unsigned *weights = generator->policy.family_weights;
    for (unsigned family = 0; family < PROGRAM_FAMILY_COUNT; family++) {
        generator->turn_count += weights[family];
    }
    generator->turns = allocate(generator->turn_count, sizeof *generator->turns);
    generator->earlier_turns = allocate(generator->turn_count, sizeof *generator->earlier_turns);
    int64_t owed[PROGRAM_FAMILY_COUNT] = {0};
    unsigned taken[PROGRAM_FAMILY_COUNT] = {0};
    for (unsigned turn = 0; turn < generator->turn_count; turn++) {
        unsigned next = 0;
        for (unsigned family = 0; family < PROGRAM_FAMILY_COUNT; family++) {
            owed[family] += weights[family];
            next = owed[family] > owed[next] ? family : next;
        }
        owed[next] -= generator->turn_count;
        generator->turns[turn] = (uint8_t)next;
        generator->earlier_turns[turn] = taken[next]++;
    }
}

program_generator *program_generator_new(const program_policy *policy) {
    program_generator *generator = allocate(1, sizeof *generator);
    generator->policy = *policy;
    form_choice_make(&generator->choice, policy);
    if (policy->family_weights[PROGRAM_INTEGER] > 0) {
        generator->integer_policy = program_integer_policy(policy);
        form_choice_make(&generator->integer_choice, &generator->integer_policy);
    }
    generator->idioms = idiom_set_new(policy);
    generator->pair_count = count_pairs(&generator->choice);
    plan_turns(generator);
    return generator;
}

void program_generator_free(program_generator *generator) {
    if (generator == NULL) {
        return;
    }
    form_choice_free(&generator->choice);
    form_choice_free(&generator->integer_choice);
    idiom_set_free(generator->idioms);
    free(generator->turns);
    free(generator->earlier_turns);
    free(generator);
}

static bool may_nest(builder *b, unsigned in_100) {
    return b->depth < DEEPEST_NESTING && b->program->step_count < LONG_ENOUGH_STEPS &&
           chance(b, in_100);
}

static void straight_statement(builder *b) {
    if (chance(b, b->chances->guard)) {
        add_guarded(b);
    } else if (chance(b, 3)) {
        add_marker(b, PTX_STEP_LABEL, NO_OPERAND);
    } else {
        add_on_focus(b, NULL);
    }
}

static void branching_statement(builder *b) {
    if (may_nest(b, 14)) {
        add_branch(b, branching_statement);
    } else {
        straight_statement(b);
    }
}

/* Now and then a branch or a loop of such statements. False if it added neither. */
static bool add_control(builder *b, statement_maker *inside) {
    if (may_nest(b, 12)) {
        add_branch(b, inside);
    } else if (may_nest(b, 7)) {
        add_loop(b, inside);
    } else {
        return false;
    }
    return true;
}

static void looping_statement(builder *b) {
    if (!add_control(b, looping_statement)) {
        straight_statement(b);
    }
}

static void memory_statement(builder *b) {
    if (add_control(b, memory_statement)) {
        return;
    }
    if (chance(b, 65)) {
        add_memory_statement(b);
    } else {
        straight_statement(b);
    }
}

static void add_warp_step(builder *b) {
    const form_row *row = NULL;
    do {
        row = choose_row(b->choice, 0, random_next(&b->random));
    } while (row->forms[0]->instruction_class != PTX_CLASS_WARP);
    add_on_focus(b, row);
}

static void warp_statement(builder *b) {
    if (add_control(b, warp_statement)) {
        return;
    }
    if (b->member_mask.kind != PTX_OPERAND_NONE && chance(b, 45)) {
        add_warp_step(b);
    } else {
        straight_statement(b);
    }
}

static void add_statements(builder *b, statement_maker *statement, unsigned least, unsigned most) {
    for (unsigned left = least + draw(b, most - least + 1); left > 0; left--) {
        statement(b);
    }
}

/* Many values are made before some control flow, and all are used after it. */
static void add_pressure(builder *b) {
    enum { MOST_LIVE = 300, VALUES_AN_OUTPUT = 4 };
    unsigned count = 30 + draw(b, 50);
    if (chance(b, 90)) {
        ptx_operand limit = ptx_immediate(PTX_LEAST_REGISTER_LIMIT + 8 * draw(b, 3));
        add_step(b, &(ptx_step){.kind = PTX_STEP_REGISTER_LIMIT, .operands = {limit}}, 0);
    } else {
        count = MOST_LIVE - draw(b, MOST_LIVE / 2);
    }
    ptx_operand live[MOST_LIVE];
    for (unsigned i = 0; i < count; i++) {
        b->focus = chance(b, 70) ? new_origin(b, themed_type(b)) : b->focus;
        straight_statement(b);
        live[i] = find_value(b, b->focus) != NULL ? b->focus : new_origin(b, PTX_B32);
    }
    add_marker(b, PTX_STEP_BARRIER, NO_OPERAND);
    if (chance(b, 60)) {
        add_loop(b, straight_statement);
    } else {
        add_branch(b, straight_statement);
    }
    ptx_operand mixer = with_width(b, b->focus, PTX_B32);
    ptx_operand sum = mixer;
    for (unsigned left = count; left > 0; left--) {
        unsigned chosen = draw(b, left);
        ptx_operand value = with_width(b, live[chosen], PTX_B32);
        live[chosen] = live[left - 1];
        sum = add_plain(b, form_for("mad.lo", PTX_U32), sum, ptx_immediate(3), value);
        if (left % VALUES_AN_OUTPUT == 1) {
            add_output(b, sum);
            sum = mixer;
        }
    }
    b->focus = NO_OPERAND;
}

static void add_family(builder *b, const program_generator *generator, program_family family,
                       uint64_t pair) {
    switch (family) {
    case PROGRAM_PAIR:
        add_pair(b, pair);
        break;
    case PROGRAM_CHAIN:
        add_chain(b, 2 + draw(b, 5));
        break;
    case PROGRAM_LONG:
        add_statements(b, straight_statement, 3, 14);
        break;
    case PROGRAM_BRANCHES:
    case PROGRAM_LOOPS:
        add_statements(b, straight_statement, 0, 2);
        if (family == PROGRAM_LOOPS) {
            add_loop(b, looping_statement);
        } else {
            add_branch(b, branching_statement);
        }
        add_statements(b, branching_statement, 0, 2);
        break;
    case PROGRAM_MEMORY:
        prepare_memory(b);
        add_memory_statement(b);
        add_statements(b, memory_statement, 0, 4);
        break;
    case PROGRAM_WARP:
        add_statements(b, straight_statement, 0, 2);
        add_warp_step(b);
        add_statements(b, warp_statement, 1, 4);
        break;
    case PROGRAM_IDIOM:
        for (unsigned left = 1 + chance(b, 20); left > 0; left--) {
            add_idiom(b, generator->idioms);
            add_chain(b, chance(b, 50) ? 0 : 1 + draw(b, 2));
        }
        break;
    case PROGRAM_INTEGER:
        add_integer_chain(b);
        break;
    default:
        add_pressure(b);
        break;
    }
}

static void start(builder *b, const program_generator *generator, program_family family,
                  uint64_t random, ptx_program *program) {
    const bool integer = family == PROGRAM_INTEGER;
    /* All but `values`, which is large. */
    b->policy = integer ? &generator->integer_policy : &generator->policy;
    b->chances = &b->policy->chances;
    b->choice = integer ? &generator->integer_choice : &generator->choice;
    b->program = program;
    b->random = random;
    b->origin_depth = 0;
    b->value_count = 0;
    b->focus = NO_OPERAND;
    b->depth = 0;
    b->trips = 1;
    b->converged = true;
    b->member_mask = ptx_immediate(UINT32_MAX);

    unsigned theme_weights[THEME_COUNT];
    for (unsigned theme = 0; theme < THEME_COUNT; theme++) {
        theme_weights[theme] = b->policy->themes[theme].weight;
    }
    b->theme = draw_weighted(b, theme_weights, THEME_COUNT);
    b->favourite_count =
        chance(b, b->chances->few_opcodes) ? 2 + draw(b, MOST_FAVOURITE_ROWS - 1) : 0;
    for (unsigned i = 0; i < b->favourite_count; i++) {
        b->favourite_rows[i] = choose_row(b->choice, b->theme, random_next(&b->random));
    }
    b->all_uniform = chance(b, b->chances->all_uniform);
    b->sampled_thread = draw(b, PTX_BLOCK_THREADS);
    b->next_stream = draw(b, STREAM_FAMILIES) << RELATED_STREAM_BITS;
}

static void finish(builder *b) {
    /* A narrow result is as likely to be widened as to be stored. */
    if (b->focus.width == 16 && find_value(b, b->focus) != NULL && chance(b, 50)) {
        with_width(b, b->focus, PTX_B32);
    }
    output_unused(b, 0);
    program_aim_inputs(b->program);
}

program_family program_generate(const program_generator *generator, uint64_t seed, uint64_t index,
                                ptx_program *program, program_answer *answer) {
    unsigned turn = (unsigned)(index % generator->turn_count);
    program_family family = (program_family)generator->turns[turn];
    uint64_t pair_turn = index / generator->turn_count * generator->policy.family_weights[family] +
                         generator->earlier_turns[turn];
    uint64_t pairs = generator->pair_count;
    uint64_t pair = (pair_turn % pairs * PAIR_STRIDE + random_at(seed, 0) % pairs) % pairs;

    program_answer made;
    builder b;
    for (uint64_t attempt = 0;; attempt++) {
        *program = (ptx_program){0};
        start(&b, generator, family, random_at(random_at(random_at(seed, 1), index), attempt),
              program);
        add_family(&b, generator, family, pair);
        finish(&b);
        if (program_answer_of(program, &made) && program_answer_is_telling(&made)) {
            break;
        }
        program_answer_free(&made);
        program_free(program);
        /* A few wirings are never telling, such as a division by x - x. */
        pair = attempt % 16 == 15 ? (pair + 1) % pairs : pair;
    }
    if (answer != NULL) {
        *answer = made;
    } else {
        program_answer_free(&made);
    }
    return family;
}
