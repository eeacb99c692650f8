/* The weights and chances. */
#include "harness/programs/policy.h"

#include <string.h>

const char *const program_family_names[PROGRAM_FAMILY_COUNT + 1] = {
    "pair", "chain", "long", "branches", "loops", "memory", "warp", "idiom", "pressure", "integer"};

/* High for what an optimiser has many rules about, and low for what expands to a subroutine, which
 * takes long to compile. */
/* clang-format off */
static const opcode_weight opcode_weights[] = {
    {PTX_CLASS_INTEGER, "add", 40},  {PTX_CLASS_INTEGER, "sub", 32},  {PTX_CLASS_INTEGER, "mul", 24},
    {PTX_CLASS_INTEGER, "mad", 16},  {PTX_CLASS_INTEGER, "abs", 20},  {PTX_CLASS_INTEGER, "neg", 24},
    {PTX_CLASS_INTEGER, "min", 28},  {PTX_CLASS_INTEGER, "max", 28},  {PTX_CLASS_INTEGER, "div", 2},
    {PTX_CLASS_INTEGER, "rem", 2},   {PTX_CLASS_INTEGER, "addc", 4},  {PTX_CLASS_INTEGER, "subc", 4},
    {PTX_CLASS_INTEGER, "madc", 3},  {PTX_CLASS_INTEGER, "mul24", 4}, {PTX_CLASS_INTEGER, "mad24", 4},
    {PTX_CLASS_INTEGER, "dp2a", 4},  {PTX_CLASS_INTEGER, "dp4a", 4},
    {PTX_CLASS_LOGIC, "and", 32},    {PTX_CLASS_LOGIC, "or", 24},     {PTX_CLASS_LOGIC, "xor", 24},
    {PTX_CLASS_LOGIC, "not", 16},    {PTX_CLASS_LOGIC, "shl", 28},    {PTX_CLASS_LOGIC, "shr", 32},
    {PTX_CLASS_LOGIC, "prmt", 16},   {PTX_CLASS_LOGIC, "bfe", 12},    {PTX_CLASS_LOGIC, "bfi", 12},
    {PTX_CLASS_LOGIC, "shf", 12},    {PTX_CLASS_LOGIC, "lop3", 12},   {PTX_CLASS_LOGIC, "fns", 1},
    {PTX_CLASS_COMPARE, "setp", 56}, {PTX_CLASS_COMPARE, "set", 16},
    {PTX_CLASS_SELECT, "selp", 32},  {PTX_CLASS_SELECT, "slct", 12},
    {PTX_CLASS_PACK, "mov", 24},     {PTX_CLASS_PACK, "cvt", 4},      {PTX_CLASS_CONVERT, "cvt", 40},
    {PTX_CLASS_FLOAT, "add", 24},    {PTX_CLASS_FLOAT, "sub", 16},    {PTX_CLASS_FLOAT, "mul", 24},
    {PTX_CLASS_FLOAT, "fma", 20},    {PTX_CLASS_FLOAT, "abs", 20},    {PTX_CLASS_FLOAT, "neg", 24},
    {PTX_CLASS_FLOAT, "min", 24},    {PTX_CLASS_FLOAT, "max", 24},    {PTX_CLASS_FLOAT, "div", 1},
    {PTX_CLASS_FLOAT, "rcp", 1},     {PTX_CLASS_FLOAT, "sqrt", 1},
    {PTX_CLASS_WARP, "shfl", 3},     {PTX_CLASS_WARP, "vote", 2},     {PTX_CLASS_WARP, "match", 1},
    {PTX_CLASS_WARP, "redux", 1},    {PTX_CLASS_ATOMIC, "atom", 2},   {PTX_CLASS_ATOMIC, "red", 1},
    {0},
};

/* The other families have plenty of the rest, which expands to several machine instructions. */
static const opcode_weight plain_opcode_weights[] = {
    {PTX_CLASS_INTEGER, "add", 160}, {PTX_CLASS_INTEGER, "sub", 130}, {PTX_CLASS_INTEGER, "mul", 70},
    {PTX_CLASS_INTEGER, "mad", 40},  {PTX_CLASS_INTEGER, "abs", 60},  {PTX_CLASS_INTEGER, "neg", 130},
    {PTX_CLASS_INTEGER, "min", 120}, {PTX_CLASS_INTEGER, "max", 120}, {PTX_CLASS_INTEGER, "div", 1},
    {PTX_CLASS_INTEGER, "rem", 1},   {PTX_CLASS_INTEGER, "addc", 4},  {PTX_CLASS_INTEGER, "subc", 4},
    {PTX_CLASS_INTEGER, "madc", 3},  {PTX_CLASS_INTEGER, "mul24", 4}, {PTX_CLASS_INTEGER, "mad24", 4},
    {PTX_CLASS_LOGIC, "and", 130},   {PTX_CLASS_LOGIC, "or", 100},    {PTX_CLASS_LOGIC, "xor", 100},
    {PTX_CLASS_LOGIC, "not", 130},   {PTX_CLASS_LOGIC, "shl", 110},   {PTX_CLASS_LOGIC, "shr", 130},
    {PTX_CLASS_LOGIC, "prmt", 50},   {PTX_CLASS_LOGIC, "bfe", 16},    {PTX_CLASS_LOGIC, "bfi", 12},
    {PTX_CLASS_LOGIC, "shf", 30},    {PTX_CLASS_LOGIC, "lop3", 20},   {PTX_CLASS_LOGIC, "fns", 1},
    {PTX_CLASS_COMPARE, "setp", 130}, {PTX_CLASS_COMPARE, "set", 30},
    {PTX_CLASS_SELECT, "selp", 70},  {PTX_CLASS_SELECT, "slct", 16},
    {0},
};

program_policy program_corpus_policy(unsigned sm) {
    return (program_policy){
        .sm = sm,
        .ptx_version = 80,
        .family_weights = {
            [PROGRAM_PAIR] = 240,     [PROGRAM_CHAIN] = 1340, [PROGRAM_LONG] = 50,
            [PROGRAM_BRANCHES] = 100, [PROGRAM_LOOPS] = 60,   [PROGRAM_MEMORY] = 24,
            [PROGRAM_WARP] = 15,      [PROGRAM_IDIOM] = 170,  [PROGRAM_PRESSURE] = 1,
        },
        .themes = {
            /*   pred  8  16  32  64  pair small f32 f64 */
            {36, {12,  2,  2, 16,  1,  1,  1,  1,  1}},
            {14, {12, 10, 16, 12,  2,  4,  1,  1,  1}},
            {12, {12,  4,  4, 12, 16,  1,  1,  1,  1}},
            { 7, { 6,  4,  8, 10,  1, 16,  1,  1,  1}},
            {13, {12,  2,  2,  8,  1,  1,  2, 16,  1}},
            { 8, {10,  2,  5,  5,  1,  2, 16,  8,  1}},
            { 4, {10,  1,  1,  5,  7,  1,  1,  7, 16}},
            { 6, {16, 16, 16, 16, 16, 16, 16, 16, 16}},
        },
        .opcode_weights = opcode_weights,
        .origin_weights = {
            [ORIGIN_INPUT] = 72,     [ORIGIN_NARROW_INPUT] = 4, [ORIGIN_UNIFORM_INPUT] = 1,
            [ORIGIN_PARAMETER] = 5,  [ORIGIN_THREAD_ID] = 4,    [ORIGIN_LATE_CONSTANT] = 6,
            [ORIGIN_TRUTH_VALUE] = 3, [ORIGIN_OTHER_WIDTH] = 5,
        },
        .chances = {
            .immediate = 40, .earlier_value = 35, .earlier_operand = 25, .earlier_constant = 25,
            .live_constant = 30, .follow_on = 88, .same_form = 10, .few_opcodes = 50,
            .round_trip = 4, .all_uniform = 4, .extra_output = 4, .guard = 15, .mutation = 15,
            .uniform_control = 35, .early_exit = 45, .two_entries = 15, .no_unroll = 40,
            .long_loop = 25,
        },
    };
}

program_policy program_default_policy(unsigned sm) {
    static const unsigned family_weights[PROGRAM_FAMILY_COUNT] = {
        [PROGRAM_PAIR] = 100,    [PROGRAM_CHAIN] = 400, [PROGRAM_LONG] = 50,
        [PROGRAM_BRANCHES] = 80, [PROGRAM_LOOPS] = 60,  [PROGRAM_MEMORY] = 24,
        [PROGRAM_WARP] = 15,     [PROGRAM_IDIOM] = 110, [PROGRAM_PRESSURE] = 1,
        [PROGRAM_INTEGER] = 1160,
    };
    program_policy policy = program_corpus_policy(sm);
    memcpy(policy.family_weights, family_weights, sizeof family_weights);
    return policy;
}

program_policy program_integer_policy(const program_policy *whole) {
    static const type_theme themes[THEME_COUNT] = {
        /*   pred  8  16  32  64  pair small f32 f64 */
        {92, { 8,  1,  1, 16,  1,  1,  1,  1,  1}},
        { 8, { 6,  1,  1, 10,  1, 16,  1,  1,  1}},
        [THEME_COUNT - 1] = {0, {16, 16, 16, 16, 16, 16, 16, 16, 16}},
    };
    static const unsigned origin_weights[ORIGIN_COUNT] = {
        [ORIGIN_INPUT] = 80,        [ORIGIN_PARAMETER] = 3,   [ORIGIN_THREAD_ID] = 2,
        [ORIGIN_LATE_CONSTANT] = 5, [ORIGIN_TRUTH_VALUE] = 4, [ORIGIN_MASK] = 6,
    };
    program_policy policy = *whole;
    policy.integers_only = true;
    policy.opcode_weights = plain_opcode_weights;
    memcpy(policy.themes, themes, sizeof themes);
    memcpy(policy.origin_weights, origin_weights, sizeof origin_weights);
    /* A short program has no steps to spare for a second chain. */
    policy.chances.follow_on = 98;
    policy.chances.earlier_value = 50;
    policy.chances.same_form = 25;
    policy.chances.round_trip = 0;
    policy.chances.all_uniform = 2;
    policy.chances.extra_output = 2;
    return policy;
}
/* clang-format on */
