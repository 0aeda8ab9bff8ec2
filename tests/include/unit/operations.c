/* Holds each scalar and vector operation against plain C and the long double C library. */
#include "cases.h"
#include "forms.h"

/* One register's worth of each operand and of the result. */
typedef void Evaluator(const void *a, const void *b, const void *c, void *result);

BRT_KERNELS_BEGIN

#define SMALL_KERNELS(isa, P)                                                                      \
    static BRT_TARGET_##isa P##isa##_i32 P##isa##_constant_divisions(P##isa##_i32 a)               \
    {                                                                                              \
        return P##isa##_sdiv_i32(a, P##isa##_splat_i32(-7u)) +                                     \
               P##isa##_srem_i32(a, P##isa##_splat_i32(8)) +                                       \
               P##isa##_udiv_i32(a, P##isa##_splat_i32(10)) +                                      \
               P##isa##_urem_i32(a, P##isa##_splat_i32(3));                                        \
    }                                                                                              \
    static BRT_TARGET_##isa P##isa##_f32 P##isa##_product_then_sum(P##isa##_f32 a)                 \
    {                                                                                              \
        return a * P##isa##_splat_f32(0.1f) + a;                                                   \
    }

EACH_VECTOR_ISA(SMALL_KERNELS, brt_)

#define EVALUATOR(target, P, name, R, A, B, C, operands)                                           \
    static target void evaluate_##P##_##name(const void *x, const void *y, const void *z,          \
                                             void *out)                                            \
    {                                                                                              \
        LOAD(P##_##A, a, x);                                                                       \
        LOAD(P##_##B, b, y);                                                                       \
        LOAD(P##_##C, c, z);                                                                       \
        P##_##R result = P##_##name operands;                                                      \
        memcpy(out, &result, sizeof result);                                                       \
    }
#define VECTOR_EVALUATOR(isa, ...) EVALUATOR(BRT_TARGET_##isa, brt_##isa, __VA_ARGS__)

#define WITH_VECTOR_OPERATIONS 0
#define OPERATION(name, R, A, B, C, operands, ...) EVALUATOR(, brt, name, R, A, B, C, operands)
#include "table.h"
#undef OPERATION

static Evaluator *const scalar_evaluators[LENGTH_OF(operations)] = {
#define OPERATION(name, ...) evaluate_brt_##name,
#include "table.h"
#undef OPERATION
};

#undef WITH_VECTOR_OPERATIONS
#define WITH_VECTOR_OPERATIONS 1
#define OPERATION(name, R, A, B, C, operands, ...)                                                 \
    EACH_VECTOR_ISA(VECTOR_EVALUATOR, name, R, A, B, C, operands)
#include "table.h"
#undef OPERATION

static Evaluator *const vector_evaluators[][BRT_ISA_COUNT] = {
#define ADDRESS(isa, name) evaluate_brt_##isa##_##name,
#define OPERATION(name, ...) {NULL, EACH_VECTOR_ISA(ADDRESS, name)},
#include "table.h"
#undef OPERATION
};

BRT_KERNELS_END

static Evaluator *evaluator_of(size_t operation, int form)
{
    return form == BRT_ISA_SCALAR ? scalar_evaluators[operation]
                                  : vector_evaluators[operation][form];
}

static void set_lane(char *vector, size_t lane, Type type, int form, uint64_t bits)
{
    if (type == TYPE_bool && form != BRT_ISA_SCALAR)
        bits = -bits;
    memcpy(vector + lane * size_of(type), &bits, size_of(type));
}

static uint64_t get_lane(const char *vector, size_t lane, Type type, int form)
{
    uint64_t bits = 0;
    memcpy(&bits, vector + lane * size_of(type), size_of(type));
    return type == TYPE_bool && form != BRT_ISA_SCALAR ? (uint32_t)-bits : bits;
}

/* Neighbouring lanes take cases that lie `stride` apart, which must be odd. */
static void evaluate(size_t index, int form, Case *cases, size_t count, size_t stride)
{
    const Operation *operation = &operations[index];
    size_t lanes = forms[form].lanes;
    for (size_t first = 0; first < count; first += lanes) {
        char a[8 * MAX_LANES], b[8 * MAX_LANES], c[8 * MAX_LANES], result[8 * MAX_LANES];
        for (size_t lane = 0; lane < lanes; lane++) {
            const Case *given = &cases[(first + lane) * stride % count];
            set_lane(a, lane, operation->a, form, given->a);
            set_lane(b, lane, operation->b, form, given->b);
            set_lane(c, lane, operation->c, form, given->c);
        }
        evaluator_of(index, form)(a, b, c, result);
        for (size_t lane = 0; lane < lanes; lane++)
            cases[(first + lane) * stride % count].result =
                get_lane(result, lane, operation->result, form);
    }
}

START_TEST(agrees_with_c_whatever_the_neighbours)
{
    static Case cases[CASE_COUNT], shuffled[CASE_COUNT];
    const Operation *operation = &operations[_i];
    make_cases(operation, cases);
    for (int form = !evaluator_of(_i, BRT_ISA_SCALAR); form < form_limit(); form++) {
        evaluate(_i, form, cases, CASE_COUNT, 1);
        judge_cases(operation, cases, forms[form].name, form >= BRT_ISA_AVX2);

        memcpy(shuffled, cases, sizeof cases);
        evaluate(_i, form, shuffled, CASE_COUNT, 4099);
        for (size_t i = 0; i < CASE_COUNT; i++)
            if (shuffled[i].result != cases[i].result &&
                !isnan(value_of(operation->result, cases[i].result)))
                ck_abort_msg("%s: %s depends on other lanes", forms[form].name, operation->name);
    }
}
END_TEST

/* The bounds would allow these to be off, but programs floor and compare such results. */
static const struct {
    const char *name;
    double a, b, result;
} round_figures[] = {
    {"exp_f32", 0, 0, 1},        {"exp2_f32", 10, 0, 1024},   {"exp2_f32", -149, 0, 0x1p-149f},
    {"log2_f32", 8, 0, 3},       {"log10_f32", 10, 0, 1},     {"log10_f32", 1e2f, 0, 2},
    {"log10_f32", 1e3f, 0, 3},   {"log10_f32", 1e4f, 0, 4},   {"log10_f32", 1e5f, 0, 5},
    {"log10_f32", 1e6f, 0, 6},   {"log10_f32", 1e7f, 0, 7},   {"log10_f32", 1e9f, 0, 9},
    {"pow_f32", 3, 2, 9},        {"pow_f32", -7, 7, -823543}, {"pow_f32", 4095, 2, 16769025},
    {"pow_f32", 81, 0.5f, 9},    {"pow_f32", 10, 10, 1e10f},  {"cbrt_f32", -27, 0, -3},
    {"cos_f32", 0, 0, 1},        {"cosh_f32", 0, 0, 1},       {"tanh_f32", INFINITY, 0, 1},
    {"erfc_f32", 0, 0, 1},       {"erf_f32", INFINITY, 0, 1}, {"hypot_f32", 3, 4, 5},
    {"rsqrt_f32", 1, 0, 1},      {"rsqrt_f32", 4, 0, 0.5f},   {"exp2_f64", 10, 0, 1024},
    {"log2_f64", 8, 0, 3},       {"log10_f64", 10, 0, 1},     {"log10_f64", 1e3, 0, 3},
    {"log10_f64", 1e15, 0, 15},  {"log10_f64", 1e-5, 0, -5},  {"pow_f64", -7, 7, -823543},
    {"pow_f64", 81, 0.5, 9},     {"pow_f64", 10, 22, 1e22},   {"cbrt_f64", -27, 0, -3},
    {"cbrt_f64", 1e15, 0, 1e5},  {"hypot_f64", 3, 4, 5},      {"cos_f64", 0, 0, 1},
    {"sin_f64", M_PI / 2, 0, 1}, {"acos_f64", -1, 0, M_PI},
};

START_TEST(round_figures_are_exact)
{
    size_t index = 0;
    while (strcmp(operations[index].name, round_figures[_i].name) != 0)
        index++;
    Type type = operations[index].result;
    for (int form = 0; form < form_limit(); form++) {
        Case only = {float_bits(type, round_figures[_i].a), float_bits(type, round_figures[_i].b),
                     0, 0};
        evaluate(index, form, &only, 1, 1);
        ck_assert_ldouble_eq(value_of(type, only.result), round_figures[_i].result);
    }
}
END_TEST

#define LANE_TEST(isa, P)                                                                          \
    static BRT_TARGET_##isa void test_lanes_##isa(unsigned lanes)                                  \
    {                                                                                              \
        P##isa##_i32 iota = P##isa##_iota();                                                       \
        ck_assert(!P##isa##_any_bool(P##isa##_splat_bool(0)));                                     \
        for (unsigned lane = 0; lane < lanes; lane++) {                                            \
            ck_assert_uint_eq(iota[lane], lane);                                                   \
            ck_assert_uint_eq(P##isa##_splat_bool(1)[lane], UINT32_MAX);                           \
            ck_assert_int_eq(P##isa##_any_bool((P##isa##_bool)(iota == lane)), 1);                 \
            ck_assert(signbit(P##isa##_ftof_f64_f32(P##isa##_splat_f64(-0.0))[lane]));             \
            ck_assert_uint_eq(P##isa##_narrow_i64_i32(P##isa##_splat_i64(7))[lane], 7);            \
        }                                                                                          \
    }
#define LANE_TEST_ADDRESS(isa, prefix) prefix##isa,

BRT_KERNELS_BEGIN
EACH_VECTOR_ISA(LANE_TEST, brt_)
BRT_KERNELS_END

START_TEST(lanes_are_numbered_splatted_and_tested)
{
    void (*const tests[])(unsigned) = {NULL, EACH_VECTOR_ISA(LANE_TEST_ADDRESS, test_lanes_)};
    tests[_i]((unsigned)forms[_i].lanes);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("operations");
    tcase_add_loop_test(tests, agrees_with_c_whatever_the_neighbours, 0, LENGTH_OF(operations));
    tcase_add_loop_test(tests, round_figures_are_exact, 0, LENGTH_OF(round_figures));
    tcase_add_loop_test(tests, lanes_are_numbered_splatted_and_tested, 1, form_limit());
    return run_tests("support operations", tests);
}
