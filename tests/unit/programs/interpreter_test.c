#include "tests/unit/programs/parsed.h"

TEST_SUITE("interpreter");

#define THREAD "special r0, %tid.x;"
#define CELL THREAD "shl.b32 r1, r0, 4;"
#define ODD THREAD "and.b32 r8, r0, 1; setp.ne.u32 p9, r8, 0;"
#define OPEN_PREDICATE THREAD "div.u32 r8, 1, r0; setp.ne.u32 p9, r8, 0;" /* in thread 0 */
#define ALL_OPEN UINT32_MAX

/* The first output, in one thread. */
static const struct {
    const char *text;
    unsigned thread;
    uint64_t bits;
    uint64_t open;
} answers[] = {
    {"special r0, %lanemask_le; output.b32 r0", 34, 7, 0},
    {"special r0, %lanemask_gt; output.b32 r0", 62, 0x80000000, 0},
    {"param.s8 r0, 0x80; output.b32 r0", 0, 0xffffff80, 0},
    {ODD "mov.b32 r1, 5; @!p9 mov.b32 r1, 6; output.b32 r1", 3, 5, 0},
    {ODD "if p9; mov.b32 r1, 5; else; mov.b32 r1, 6; end; output.b32 r1", 4, 6, 0},
    {ODD "@p9 output.b32 r0", 2, 0xa5a5a5a5, 0},
    /* 0 + 1 + ... + 9, by a loop whose trips differ among threads */
    {THREAD "and.b32 r1, r0, 15; mov.b32 r2, 0; mov.b32 r3, 0; loop; setp.ge.u32 p4, r2, r1;"
            "@p4 break; add.u32 r3, r3, r2; add.u32 r2, r2, 1; repeat; output.b32 r3",
     10, 45, 0},
    /* A thread that continues still meets the repeat's guard. */
    {ODD "mov.b32 r2, 0; mov.b32 r3, 0; loop; add.u32 r2, r2, 1; setp.lt.u32 p4, r2, 3;"
         "if p9; continue; end; add.u32 r3, r3, 16; @p4 repeat; add.u32 r5, r3, r2; output.b32 r5",
     1, 3, 0},
    /* The second entry skips the first half of one trip. */
    {ODD "mov.b32 r2, 0; mov.b32 r3, 0; @p9 loop; add.u32 r3, r3, 16; entry; add.u32 r2, r2, 1;"
         "setp.lt.u32 p4, r2, 3; @p4 repeat; output.b32 r3",
     1, 32, 0},
    {THREAD "add.cc.u32 r1, r0, -2; addc.u32 r2, 10, 0; output.b32 r2", 2, 11, 0},
    {THREAD "shfl.sync.bfly.b32 r1, r0, 1, 31, -1; output.b32 r1", 70, 71, 0},
    {ODD
     "vote.sync.ballot.b32 r1, p9, -1; if p9; redux.sync.add.u32 r2, r8, r1; output.b32 r2; end",
     1, 16, 0},
    {CELL "mov.b32 r2, 0x8182; st.b32 local[0], r2; ld.s8 r3, local[1]; output.b32 r3", 9,
     0xffffff81, 0},
    {CELL "st.b32 shared[r1], r0; barrier; ld.b32 r2, generic-shared[0x50]; output.b32 r2", 0, 5,
     0},
    {CELL "st.b32 global[r1], r0; atom.global.add.u32 r2, global[r1], 1; output.b32 r2", 7, 7, 0},
    /* With contention: the sum is known, but not what an atomic returns, nor who exchanges last. */
    {CELL "st.b32 shared[r1], r0; barrier; red.shared.add.u32 shared[0], 2; barrier;"
          "ld.b32 r2, shared[0]; output.b32 r2",
     1, 256, 0},
    {CELL "st.b32 shared[r1], r0; barrier; swap-loop.max.u32 shared[0], r0; barrier;"
          "ld.b32 r2, shared[0]; output.b32 r2",
     1, 127, 0},
    {CELL "st.b32 shared[r1], r0; barrier; atom.shared.add.u32 r2, shared[0], 2; output.b32 r2", 0,
     0, ALL_OPEN},
    {CELL "st.b32 shared[r1], r0; barrier; atom.shared.exch.b32 r3, shared[0], r0; barrier;"
          "ld.b32 r2, shared[0]; output.b32 r2",
     0, 0, ALL_OPEN},
    {OPEN_PREDICATE "mov.b32 r1, 5; @p9 mov.b32 r1, 6; output.b32 r1", 0, 0, ALL_OPEN},
    {OPEN_PREDICATE "mov.b32 r1, 5; @p9 mov.b32 r1, 6; output.b32 r1", 1, 6, 0},
    /* A product and a sum may be fused only if neither names its rounding. */
    {"mov.b32 r0, 0x40000000; mul.f32 r1, r0, r0; neg.f32 r2, r1; add.f32 r3, r2, r0; output.b32 "
     "r3",
     0, 0, ALL_OPEN},
    {"mov.b32 r0, 0x40000000; mul.rn.f32 r1, r0, r0; add.f32 r3, r1, r0; output.b32 r3", 0,
     0x40c00000, 0},
    /* So may a product and its scaling, which differs only beyond the normal range. */
    {"mul.f32 r1, 0x33dedccd, 0x8093dad0; mul.f32 r2, r1, 0x3f000000; output.b32 r2", 0, 0,
     ALL_OPEN},
    {"mul.f32 r1, 0x7f000000, 0x40400000; mul.rn.f32 r2, 0x3e800000, r1; output.b32 r2", 0, 0,
     ALL_OPEN},
    {"mul.f32 r1, 0x00400000, 0x40400000; mul.f32 r2, r1, 0x3f000000; output.b32 r2", 0, 0,
     ALL_OPEN},
    {"mul.f32 r1, 0x3f7fffff, 0x00800000; mul.f32 r2, r1, 0x40800000; output.b32 r2", 0, 0,
     ALL_OPEN},
    {"mul.rn.f32 r1, 0x00400000, 0x40400000; mul.f32 r2, r1, 0x3f000000; output.b32 r2", 0,
     0x00600000, 0},
    {"mul.f32 r1, 0x00400000, 0x40400000; mul.f32 r2, r1, 0x3e400000; output.b32 r2", 0, 0x00240000,
     0},
    {"mul.f32 r1, 0x40400000, 0x40400000; mul.f32 r2, r1, 0x3f000000; output.b32 r2", 0, 0x40900000,
     0},
};

TEST_EACH(a_program_has_this_answer, answers) {
    ptx_program program = parsed(answers[_i].text);
    program_answer answer;
    ck_assert(program_answer_of(&program, &answer));
    ptx_value value = answer.outputs[answers[_i].thread];
    ck_assert_uint_eq(value.open, answers[_i].open);
    ck_assert_uint_eq(value.bits & ~value.open, answers[_i].bits);
    program_answer_free(&answer);
    program_free(&program);
}

static const struct {
    const char *text;
    ptx_outcome outcome;
} undefined[] = {
    {"output.b32 r0", PTX_READS_UNWRITTEN},
    {ODD "@p9 mov.b32 r1, 1; output.b32 r1", PTX_READS_UNWRITTEN},
    {THREAD "addc.u32 r1, r0, 1", PTX_READS_UNWRITTEN},
    {THREAD "sub.cc.u32 r1, r0, 1; addc.u32 r2, r0, 1", PTX_READS_UNWRITTEN},
    {THREAD "add.cc.u32 r1, r0, 1; label; addc.u32 r2, r0, 1", PTX_READS_UNWRITTEN},
    {CELL "st.b16 shared[r1], r0; ld.b32 r2, shared[r1]", PTX_READS_UNWRITTEN},
    {CELL "st.b32 shared[r1], r0; ld.b32 r2, global[r1]", PTX_READS_UNWRITTEN},
    {OPEN_PREDICATE "if p9; end", PTX_OPEN_CONTROL},
    {OPEN_PREDICATE "@p9 output.b32 r0", PTX_OPEN_CONTROL},
    {OPEN_PREDICATE "shl.b32 r1, r8, 2; st.b32 local[r1], r0", PTX_OPEN_CONTROL},
    {CELL "st.b32 shared[r1+2], r0", PTX_BAD_ADDRESS},
    {CELL "st.b32 shared[r1+4], r0, r0", PTX_BAD_ADDRESS},
    {CELL "st.b32 global[r1+16], r0", PTX_BAD_ADDRESS},
    {CELL "st.b32 local[32], r0", PTX_BAD_ADDRESS},
    {CELL "st.b32 shared[0], r0", PTX_RACE},
    {CELL "st.b32 shared[r1], r0; ld.b32 r2, shared[0]", PTX_RACE},
    {CELL "st.b32 shared[r1], r0; barrier; ld.b32 r2, shared[0]; st.b32 shared[r1], r0", PTX_RACE},
    {CELL "st.b32 shared[r1], r0; red.shared.add.u32 shared[0], 1", PTX_RACE},
    {CELL "st.b32 shared[r1], r0; barrier; red.shared.add.u32 shared[0], 1;"
          "red.shared.max.u32 shared[0], 9",
     PTX_RACE},
    {CELL "st.b32 shared[r1], r0; barrier; atom.shared.add.u32 r2, shared[r1], 1;"
          "red.shared.add.u32 shared[0], 1",
     PTX_RACE},
    {ODD "if p9; barrier; end", PTX_DIVERGENT},
    {ODD "if p9; shfl.sync.bfly.b32 r1, r0, 2, 31, -1; end", PTX_DIVERGENT},
    {ODD "if.uniform p9; end", PTX_DIVERGENT},
    {ODD "mov.pred p1, 0; @p9 loop; entry; barrier; @p1 repeat", PTX_DIVERGENT},
    {"loop; repeat", PTX_TOO_LONG},
};

TEST_EACH(a_program_is_undefined_for_this_reason, undefined) {
    ptx_program program = parsed(undefined[_i].text);
    program_answer answer;
    ck_assert(!program_answer_of(&program, &answer));
    ck_assert_str_eq(ptx_outcome_names[answer.outcome], ptx_outcome_names[undefined[_i].outcome]);
    program_answer_free(&answer);
    program_free(&program);
}

TEST(a_digest_ignores_open_bits_and_nothing_else) {
    ptx_program program = parsed(THREAD "div.u32 r1, 1000, r0; output.b32 r1");
    program_answer answer;
    ck_assert(program_answer_of(&program, &answer));
    uint64_t *got = bits_of(&program);
    uint64_t digest = program_digest(&answer, got);
    got[0] ^= 1;
    ck_assert_uint_eq(program_count_wrong(&answer, got, NULL), 0);
    ck_assert_uint_eq(program_digest(&answer, got), digest);
    got[127] ^= 1;
    size_t first = 0;
    ck_assert_uint_eq(program_count_wrong(&answer, got, &first), 1);
    ck_assert_uint_eq(first, 127);
    ck_assert_uint_ne(program_digest(&answer, got), digest);
    free(got);
    program_answer_free(&answer);
    program_free(&program);
}
