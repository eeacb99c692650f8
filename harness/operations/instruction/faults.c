/* Each fault checks its trigger, and then changes the site to the instruction and operands that
 * give its wrong result. */
#include "harness/operations/instruction/faults.h"

#include "harness/base/text.h"
#include "reference/ptx/float_format.h"

static bool is(const fault_site *site, const char *pattern) {
    return glob_matches(pattern, site->form->name);
}

static bool is_immediate(const fault_site *site, unsigned operand) {
    return (site->immediates >> operand & 1) != 0;
}

static bool is_folded(const fault_site *site) {
    return site->immediates == ptx_mask(form_operand_count(site->form));
}

/* Replaces the first `old` in the form's name. */
static bool respell(fault_site *site, const char *old, const char *replacement) {
    const char *name = site->form->name;
    const char *found = strstr(name, old);
    char changed[PTX_NAME_SIZE];
    format_into(changed, sizeof changed, "%.*s%s%s", (int)(found - name), name, replacement,
                found + strlen(old));
    site->form = ptx_form_spelled(changed);
    return site->form != NULL;
}

static bool no_fault(fault_site *site) {
    (void)site;
    return false;
}

static bool conversion_ignores_ftz(fault_site *site) {
    return is(site, "cvt.r[mp].ftz*.f16.f32") && respell(site, ".ftz", "");
}

static bool product_ignores_ftz(fault_site *site) {
    return is(site, "mul.ftz*.f32") && is_folded(site) && respell(site, ".ftz", "");
}

static bool count_cut_to_16_bits(fault_site *site) {
    site->operands.bits[1] &= UINT16_MAX;
    return is(site, "sh[lr].?16") && is_immediate(site, 1);
}

static bool gives_second_operand(fault_site *site) {
    bool triggered = is(site, "madc.hi*64") && is_immediate(site, 3) && site->operands.bits[3] == 0;
    site->form = ptx_form_named("mov.b64");
    site->operands.bits[0] = site->operands.bits[1];
    return triggered;
}

static bool selector_read_as_float(fault_site *site) {
    bool triggered = is(site, "slct.*.s32") && is_immediate(site, 2) &&
                     float_is_nan(LAYOUT_F32, site->operands.bits[2]);
    site->operands.bits[2] = UINT32_MAX;
    return triggered;
}

static bool adds_least_integer(fault_site *site) {
    return is(site, "sub.sat.s32") && is_immediate(site, 1) &&
           site->operands.bits[1] == UINT64_C(1) << 31 && respell(site, "sub", "add");
}

/* Only where the magnitudes are subtracted, and the difference lies half way between two floats. */
static bool tie_rounds_to_zero(fault_site *site) {
    const ptx_format format = ptx_format_of(PTX_F32);
    const ptx_real left = ptx_real_of(format, site->operands.bits[0]);
    ptx_real right = ptx_real_of(format, site->operands.bits[1]);
    right.negative = right.negative != is(site, "sub.*");
    if (!(is(site, "add.*f32") || is(site, "sub.*f32")) || !is_folded(site) ||
        site->form->modifiers.rounding != PTX_ROUND_NEAREST_EVEN ||
        left.negative == right.negative) {
        return false;
    }
    const ptx_real exact = ptx_real_sum(PTX_ROUND_NEAREST_EVEN, left, right);
    const ptx_real cut = ptx_real_of(format, ptx_real_round(format, PTX_ROUND_TO_ZERO, exact));
    const ptx_real less_the_tie = {cut.kind, !cut.negative, cut.exponent - 1,
                                   2 * cut.significand + 1};
    if (!ptx_real_is_zero(ptx_real_sum(PTX_ROUND_NEAREST_EVEN, exact, less_the_tie))) {
        return false;
    }
    return site->form->may_fuse ? respell(site, ".", ".rz.") : respell(site, ".rn", ".rz");
}

/* Both multiplicands are constant pairs of zeros and ones. It was seen where they are equal, and
 * where one is (-0, 1); the other then loses its signs. */
static bool multiplicand_loses_signs(fault_site *site) {
    const uint64_t minus_zero_and_one = 0x3c008000;
    const uint64_t magnitudes = 0x7fff7fff;
    uint64_t *bits = site->operands.bits;
    bool triggered =
        bits[0] == bits[1] || bits[0] == minus_zero_and_one || bits[1] == minus_zero_and_one;
    for (unsigned half = 0; half < 4; half++) {
        uint64_t magnitude = (uint16_t)((bits[half / 2] & magnitudes) >> (half % 2 * 16));
        triggered = triggered && is_immediate(site, half / 2) &&
                    (magnitude == 0 || magnitude == ptx_one(ptx_format_of(PTX_F16)));
    }
    bits[bits[1] == minus_zero_and_one ? 0 : 1] &= magnitudes;
    return triggered && is(site, "fma.*.f16x2");
}

/* Constant pairs of halves, of which the first is (-0, 1) or (1, -0). */
static bool has_minus_zero_and_one(const fault_site *site) {
    const uint64_t one = ptx_one(ptx_format_of(is(site, "*.bf16x2") ? PTX_BF16 : PTX_F16));
    const uint64_t minus_zero = 0x8000;
    const uint64_t first = site->operands.bits[0];
    return is(site, "*f16x2") && is_folded(site) &&
           (first == (one << 16 | minus_zero) || first == (minus_zero << 16 | one));
}

static bool second_pair_loses_signs(fault_site *site) {
    site->operands.bits[1] &= 0x7fff7fff;
    return has_minus_zero_and_one(site) && !is(site, "fma.*") && !is(site, "*.rn.ftz.*");
}

static bool upper_one_is_negated(fault_site *site) {
    const bool triggered = has_minus_zero_and_one(site) && is(site, "*.rn.ftz.*");
    site->operands.bits[0] |= UINT64_C(1) << 31;
    return triggered;
}

/* clang-format off */
#define FAULTS(X)                                                                                  \
    X("none", no_fault)                                                                            \
    X("cvt-ftz-ignored", conversion_ignores_ftz)                                                       \
    X("mul-ftz-fold", product_ignores_ftz)                                                         \
    X("shift16-count", count_cut_to_16_bits)                                                       \
    X("madc-hi-64", gives_second_operand)                                                          \
    X("slct-nan", selector_read_as_float)                                                          \
    X("sub-sat-least", adds_least_integer)                                                         \
    X("fold-rounding", tie_rounds_to_zero)                                                         \
    X("fma-half2-fold", multiplicand_loses_signs)                                                  \
    X("half-constant-sign", second_pair_loses_signs)                                               \
    X("half-constant-negated", upper_one_is_negated)
#define NAME(name, function) name,
#define FUNCTION(name, function) function,
/* clang-format on */

const char *const instruction_fault_names[] = {FAULTS(NAME) NULL};

bool instruction_fault_predicts(int fault, fault_site site, ptx_value *result) {
    static bool (*const faults[])(fault_site *) = {FAULTS(FUNCTION)};
    if (!faults[fault](&site)) {
        return false;
    }
    ptx_value operands[PTX_MAX_OPERANDS];
    ptx_lanes lanes = {.count = 1, .results = {result}};
    for (unsigned i = 0; i < PTX_MAX_OPERANDS; i++) {
        operands[i] = ptx_exact(site.operands.bits[i]);
        lanes.operands[i] = &operands[i];
    }
    return ptx_evaluate(site.form, &lanes);
}
