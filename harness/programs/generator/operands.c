/* Where operands come from. An optimiser treats one value in many ways, by what it knows of it. */
#include "harness/base/memory.h"
#include "harness/base/random.h"
#include "harness/base/text.h"
#include "harness/programs/generator/builder.h"
#include "harness/programs/inputs.h"

enum { DEEPEST_ORIGIN = 2, RECENT_STEPS = 4 };

static bool is_float(ptx_type type) {
    return ptx_types[type].kind == PTX_KIND_FLOAT;
}

static uint64_t hard_value(builder *b, ptx_type type) {
    return program_hard_value(type, random_next(&b->random));
}

static ptx_operand add_input(builder *b, ptx_type type, ptx_type loaded, ptx_manner manner) {
    ptx_step step = {.kind = PTX_STEP_INPUT, .type = loaded, .manner = manner};
    step.operands[0] = ptx_immediate(b->next_stream++);
    step.results[0] = program_new_register(b->program, type);
    return add_step(b, &step, 1);
}

static ptx_operand converted(builder *b, ptx_operand value, unsigned bits, bool is_signed) {
    char opcode[PTX_NAME_SIZE];
    format_into(opcode, sizeof opcode, "cvt.%s", ptx_types[integer_type(bits, is_signed)].name);
    const ptx_form *form = form_for(opcode, integer_type(value.width, is_signed));
    return add_plain(b, form, value, NO_OPERAND, NO_OPERAND);
}

static ptx_operand narrowed(builder *b, ptx_operand value, unsigned width) {
    unsigned pieces = value.width / width;
    unsigned way = draw(b, 4);
    if (way < 2) {
        const char *name = pieces == 4         ? "mov.b64-unpack4"
                           : value.width == 64 ? "mov.b64-unpack2"
                                               : "mov.b32-unpack2";
        ptx_step step = {.form = ptx_form_named(name), .operands = {value}};
        add_step(b, &step, pieces);
        for (unsigned i = 0; i < pieces; i++) {
            reserved(b, step.results[i]);
        }
        return step.results[draw(b, pieces)];
    }
    if (way == 2) {
        ptx_operand shift = ptx_immediate(8 * (1 + draw(b, (value.width - width) / 8)));
        const ptx_form *form = form_for("shr", integer_type(value.width, chance(b, 30)));
        value = add_plain(b, form, value, shift, NO_OPERAND);
    }
    return converted(b, value, width, chance(b, 50));
}

ptx_operand with_width(builder *b, ptx_operand value, ptx_type type) {
    unsigned width = ptx_types[type].register_bits;
    if (value.width == width) {
        return value;
    }
    if (width == 1) {
        return new_condition(b, value);
    }
    if (value.width == 1) {
        uint64_t truth = chance(b, 50) ? 1 : ptx_mask(width);
        return add_plain(b, form_for("selp", ptx_type_of_width(width)), ptx_immediate(truth),
                         ptx_immediate(0), value);
    }
    if (value.width > width) {
        return narrowed(b, value, width);
    }
    if (value.width * 2 == width && chance(b, 35)) {
        ptx_step step = {.form = ptx_form_named(width == 32 ? "mov.b32-pack2" : "mov.b64-pack2")};
        step.operands[draw(b, 2)] = value;
        fill_operands(b, &step);
        return add_step(b, &step, 1);
    }
    return converted(b, value, width, chance(b, 50));
}

ptx_operand in_register(builder *b, ptx_operand operand, ptx_type type) {
    if (ptx_is_register(operand)) {
        return operand;
    }
    ptx_step step = step_moving(program_new_register(b->program, type), operand);
    return add_step(b, &step, 1);
}

/* A constant that takes the compiler more or less work to see. */
static ptx_operand late_constant(builder *b, ptx_type type) {
    unsigned width = ptx_types[type].register_bits;
    ptx_type bits = ptx_type_of_width(width);
    ptx_operand wanted = ptx_immediate(hard_value(b, type));
    ptx_operand first = ptx_immediate(hard_value(b, bits));
    switch (width == 1 ? 0 : draw(b, 6)) {
    case 0:
    case 1:
        return in_register(b, wanted, type);
    case 2:
        return add_plain(b, form_for("add", integer_type(width, true)), in_register(b, first, bits),
                         ptx_immediate((wanted.value - first.value) & ptx_mask(width)), NO_OPERAND);
    case 3:
        return add_plain(b, form_for("selp", bits), wanted, wanted, any_register(b, PTX_PRED));
    case 4: {
        ptx_operand value = any_register(b, bits);
        const ptx_form *cancels =
            chance(b, 50) ? form_for("xor", bits) : form_for("sub", integer_type(width, true));
        ptx_operand zero = add_plain(b, cancels, value, value, NO_OPERAND);
        return add_plain(b, form_for("or", bits), zero, wanted, NO_OPERAND);
    }
    default: {
        ptx_step step = {.form = any_form(b, NULL, NULL)};
        if (step.form->instruction_class >= PTX_CLASS_WARP) {
            return in_register(b, wanted, type);
        }
        for (unsigned i = 0; i < step.form->operand_count; i++) {
            step.operands[i] = ptx_immediate(choose_immediate(b, &step, i));
        }
        return with_width(b, add_instruction(b, &step), type);
    }
    }
}

static ptx_operand thread_id(builder *b, ptx_type type) {
    ptx_special special =
        chance(b, 60) ? PTX_SPECIAL_TID_X : (ptx_special)draw(b, PTX_SPECIAL_COUNT);
    ptx_operand id = add_special(b, special);
    return type == PTX_F32
               ? add_plain(b, form_for("cvt.rn.f32", PTX_U32), id, NO_OPERAND, NO_OPERAND)
               : with_width(b, id, type);
}

static ptx_operand mask_of_comparison(builder *b, ptx_type type) {
    const form_row *row = row_of_form(b->choice, ptx_form_named("set.eq.s32.s32"));
    ptx_step step = {.form = any_form(b, row, NULL)};
    return with_width(b, add_instruction(b, &step), type);
}

static ptx_operand from_origin(builder *b, ptx_type type, operand_origin origin) {
    unsigned width = ptx_types[type].register_bits;
    switch (origin) {
    case ORIGIN_NARROW_INPUT:
        if (width > 1 && !is_float(type)) {
            unsigned bits = 8U << draw(b, (unsigned)__builtin_ctz(width / 8));
            return add_input(b, type, integer_type(bits, chance(b, 50)), PTX_MANNER_PLAIN);
        }
        break;
    case ORIGIN_UNIFORM_INPUT:
        return add_input(b, type, type, PTX_MANNER_UNIFORM);
    case ORIGIN_PARAMETER:
        return add_parameter(b, type, hard_value(b, type));
    case ORIGIN_THREAD_ID:
        return thread_id(b, type);
    case ORIGIN_LATE_CONSTANT:
        return late_constant(b, type);
    case ORIGIN_TRUTH_VALUE:
        return with_width(b, new_condition(b, NO_OPERAND), type);
    case ORIGIN_MASK:
        return mask_of_comparison(b, type);
    case ORIGIN_OTHER_WIDTH: {
        unsigned other = 16U << draw(b, 2);
        other = other >= width ? 2 * other : other;
        return with_width(b, any_register(b, ptx_type_of_width(other)), type);
    }
    default:
        break;
    }
    static const unsigned manners[] = {
        [PTX_MANNER_PLAIN] = 90, [PTX_MANNER_READ_ONLY] = 8, [PTX_MANNER_VOLATILE] = 2};
    return add_input(b, type, type, (ptx_manner)draw_weighted(b, manners, COUNT_OF(manners)));
}

ptx_operand new_origin(builder *b, ptx_type type) {
    operand_origin origin = ORIGIN_INPUT;
    if (b->origin_depth < DEEPEST_ORIGIN) {
        origin = (operand_origin)draw_weighted(b, b->policy->origin_weights, ORIGIN_COUNT);
        origin = type == PTX_PRED && chance(b, 80) ? ORIGIN_TRUTH_VALUE : origin;
    }
    if (b->all_uniform && origin <= ORIGIN_NARROW_INPUT) {
        origin = chance(b, 85) ? ORIGIN_PARAMETER : ORIGIN_UNIFORM_INPUT;
    }
    b->origin_depth++;
    ptx_operand value = from_origin(b, type, origin);
    b->origin_depth--;
    return value;
}

/* Recent values are likelier, and a float mostly stays with its own type. */
/* Or none. */
static ptx_operand earlier_value(builder *b, ptx_type type) {
    ptx_operand found = NO_OPERAND;
    for (size_t i = b->value_count; i-- > 0;) {
        const known_value *value = &b->values[i];
        bool foreign = value->type != type && (is_float(type) || is_float(value->type));
        if (value->operand.width != ptx_types[type].register_bits || (foreign && chance(b, 60))) {
            continue;
        }
        found = value->operand;
        if (chance(b, value->used ? 30 : 70)) {
            break;
        }
    }
    return found;
}

ptx_operand any_register(builder *b, ptx_type type) {
    ptx_operand value = chance(b, 60) ? earlier_value(b, type) : NO_OPERAND;
    return ptx_is_register(value) ? value : new_origin(b, type);
}

ptx_operand any_operand(builder *b, ptx_type type) {
    return chance(b, b->chances->immediate) ? ptx_immediate(hard_value(b, type))
                                            : any_register(b, type);
}

/* An operand of this size from one of the last steps that are instructions, or none. */
static ptx_operand recent_operand(builder *b, ptx_type type, unsigned steps, bool only_immediates) {
    ptx_operand found = NO_OPERAND;
    unsigned seen = 0;
    for (size_t i = b->program->step_count; i-- > 0 && steps > 0;) {
        const ptx_step *step = &b->program->steps[i];
        if (step->kind != PTX_STEP_INSTRUCTION || step->form->updates_cell) {
            continue;
        }
        steps--;
        for (unsigned place = 0; place < step->form->operand_count; place++) {
            ptx_operand operand = step->operands[place];
            bool usable = ptx_is_immediate(operand) || (!only_immediates && find_value(b, operand));
            if (usable && ptx_types[step->form->operands[place]].bits == ptx_types[type].bits &&
                draw(b, ++seen) == 0) {
                found = operand;
                found.negated = false;
            }
        }
    }
    return found;
}

/* The first operand that is a count or a place of bits, or one past the last if there is none. */
static unsigned first_count_operand(const ptx_form *form) {
    static const struct {
        const char *opcode;
        unsigned operand;
    } counts[] = {{"shl", 1}, {"shr", 1},   {"shf", 2},  {"bfe", 1}, {"bfi", 2},
                  {"fns", 1}, {"szext", 1}, {"bmsk", 0}, {"shfl", 1}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (same_string(counts[i].opcode, form->opcode)) {
            return counts[i].operand;
        }
    }
    return form->operand_count;
}

static uint64_t bit_count(builder *b, unsigned bits) {
    switch (draw(b, 8)) {
    case 0:
        return draw(b, 4);
    case 1:
    case 2:
        return 8 * draw(b, bits / 8 + 1);
    case 3:
        return bits - 2 + draw(b, 4);
    case 4:
        return chance(b, 30) ? hard_value(b, PTX_U32) : bits - 1;
    default:
        return draw(b, bits);
    }
}

/* Nibbles that pick bytes: any, neighbours, or ones that repeat a sign. */
static uint64_t byte_selector(builder *b) {
    static const uint16_t usual[] = {0x3210, 0x5410, 0x7632, 0x1032, 0x0123, 0x4440, 0x4441,
                                     0x4410, 0x4432, 0x9910, 0xbb32, 0x8880, 0x6420, 0x4321};
    if (chance(b, 35)) {
        return usual[draw(b, COUNT_OF(usual))];
    }
    uint64_t nibbles = draw(b, 1U << 16);
    return chance(b, 50) ? nibbles & 0x7777 : nibbles;
}

uint64_t choose_immediate(builder *b, const ptx_step *step, unsigned operand) {
    const ptx_form *form = step->form;
    ptx_type type = form->operands[operand];
    uint64_t mask = ptx_mask(ptx_types[type].bits);
    if (operand == 2 && same_string(form->opcode, "shfl")) {
        unsigned segment_mask = chance(b, 60) ? 0 : (PTX_WARP_SIZE - (2U << draw(b, 4))) << 8;
        unsigned usual_limit = form->modifiers.mode == PTX_MODE_UP ? 0 : PTX_WARP_SIZE - 1;
        return segment_mask | (chance(b, 85) ? usual_limit : draw(b, PTX_WARP_SIZE));
    }
    if (operand >= first_count_operand(form)) {
        return bit_count(b, ptx_types[form->type].bits) & mask;
    }
    if (operand == 2 && same_string(form->opcode, "prmt")) {
        return byte_selector(b);
    }
    if ((form->must_be_immediate >> operand & 1) != 0) {
        return random_next(&b->random) & mask;
    }
    const known_value *other = find_value(b, step->operands[operand == 0]);
    if (form->instruction_class == PTX_CLASS_COMPARE && other != NULL &&
        chance(b, b->chances->live_constant)) {
        return other->sample & mask;
    }
    ptx_operand earlier = chance(b, b->chances->earlier_constant)
                              ? recent_operand(b, type, 2 * RECENT_STEPS, true)
                              : NO_OPERAND;
    if (ptx_is_immediate(earlier)) {
        uint64_t value = earlier.value;
        const uint64_t beside[] = {value, value, value, value + 1, value - 1, -value, ~value};
        return beside[draw(b, COUNT_OF(beside))] & mask;
    }
    return hard_value(b, type);
}

/* One operand twice in a step mostly folds to nothing, so it is allowed only now and then. */
static bool is_needless_twin(builder *b, const ptx_step *step, ptx_operand operand) {
    for (unsigned i = 0; i < step->form->operand_count; i++) {
        if (ptx_same_operand(step->operands[i], operand)) {
            return chance(b, 75);
        }
    }
    return false;
}

static ptx_operand choose_operand(builder *b, const ptx_step *step, unsigned place,
                                  bool needs_value) {
    const ptx_form *form = step->form;
    ptx_type type = form->operands[place];
    bool selects_bits =
        place >= first_count_operand(form) || (place == 2 && same_string(form->opcode, "prmt"));
    unsigned immediate = needs_value        ? 2
                         : type == PTX_PRED ? 3
                         : selects_bits     ? 80
                                            : b->chances->immediate;
    if ((form->must_be_immediate >> place & 1) != 0) {
        return ptx_immediate(choose_immediate(b, step, place));
    }
    /* A selection mostly picks among what was just compared. */
    bool picks = form->instruction_class == PTX_CLASS_SELECT && type != PTX_PRED;
    ptx_operand operand = NO_OPERAND;
    if (!selects_bits && chance(b, b->chances->earlier_operand * (picks ? 2 : 1))) {
        operand = recent_operand(b, type, picks ? 1 : 1 + draw(b, RECENT_STEPS), false);
    }
    if (operand.kind != PTX_OPERAND_NONE && !(needs_value && ptx_is_immediate(operand)) &&
        !is_needless_twin(b, step, operand)) {
        return operand;
    }
    if (chance(b, immediate)) {
        return ptx_immediate(choose_immediate(b, step, place));
    }
    operand = chance(b, b->chances->earlier_value) ? earlier_value(b, type) : NO_OPERAND;
    if (!ptx_is_register(operand) || is_needless_twin(b, step, operand)) {
        operand = new_origin(b, type);
    }
    if (selects_bits && chance(b, 60)) {
        ptx_operand mask = ptx_immediate(ptx_mask(3 + draw(b, 4)));
        operand = add_plain(b, form_for("and", PTX_B32), operand, mask, NO_OPERAND);
    }
    return operand;
}

void fill_operands(builder *b, ptx_step *step) {
    const ptx_form *form = step->form;
    bool has_value = false;
    for (unsigned i = 0; i < form->operand_count; i++) {
        has_value = has_value || ptx_is_register(step->operands[i]);
    }
    for (unsigned i = form->updates_cell; i < form->operand_count; i++) {
        ptx_operand *operand = &step->operands[i];
        if (operand->kind == PTX_OPERAND_NONE) {
            *operand = choose_operand(b, step, i, !has_value);
            has_value = has_value || ptx_is_register(*operand);
        }
        if (ptx_is_immediate(*operand)) {
            operand->value &= ptx_greatest_immediate(form, i);
        }
        if (((form->may_be_immediate | form->must_be_immediate) >> i & 1) == 0) {
            *operand = in_register(b, *operand, form->operands[i]);
        }
        if (ptx_is_register(*operand) && (form->may_be_negated >> i & 1) != 0) {
            operand->negated = chance(b, 30);
        }
    }
}

ptx_operand new_condition(builder *b, ptx_operand compared) {
    static const char *const tests[] = {"setp.eq", "setp.ne", "setp.lt",  "setp.le",
                                        "setp.gt", "setp.ge", "setp.ltu", "setp.geu"};
    if (!ptx_is_register(compared)) {
        compared = any_register(b, themed_type(b));
    }
    const known_value *value = find_value(b, compared);
    bool as_float = value != NULL && (value->type == PTX_F32 || value->type == PTX_F64);
    ptx_type type = as_float ? value->type : integer_type(compared.width, chance(b, 60));
    const char *test = tests[draw(b, as_float ? COUNT_OF(tests) : COUNT_OF(tests) - 2)];
    ptx_step step = {.form = form_for(test, type), .operands = {compared}};
    if (chance(b, 40)) {
        step.operands[1] = ptx_immediate(choose_immediate(b, &step, 1));
    }
    fill_operands(b, &step);
    return add_step(b, &step, 1);
}
