/* Reductions: order, shapes, element sizes and accuracy, against a plain loop. */
#include "kernels.h"

#include <math.h>

/* A word stands for t -> a * t + b, with an odd a in its upper half and b in its lower half.
 * Composing such maps is associative, does not commute, and forgets no operand. */
#define HALF(word) (4 * sizeof(word))
#define FACTOR(word) ((unsigned)(word) >> HALF(word) | 1)
#define COMPOSE(f, g)                                                                              \
    (FACTOR(f) * FACTOR(g) << HALF(f) | (((f)*FACTOR(g) + (g)) & ((1U << HALF(f)) - 1)))
#define ADD(f, g) ((f) + (g))

/* The same in IR, for words of `half` * 2 bits. */
static void write_COMPOSE(FILE *ir, int word, const char *type, int half)
{
    fprintf(ir,
            "    a: %s = ushr f %d\n    a: i32 = or a 1\n    b: i32 = ushr g %d\n"
            "    b: i32 = or b 1\n    high: i32 = mul a b\n    high: i32 = shl high %d\n"
            "    low: i32 = mul f b\n    low: i32 = add low g\n    low: i32 = and low %d\n"
            "    word%d: i32 = or high low\n",
            type, half, half, half, (1 << half) - 1, word);
}

static void write_ADD(FILE *ir, int word, const char *type, int half)
{
    (void)half;
    fprintf(ir, "    word%d: %s = add f g\n", word, type);
}

/* Of a longer element, the other words are the later operand's. That keeps its program short. */
enum { COMBINED_WORDS = 16 };

/* `letter` stands for the word among the leaves of a struct. */
static void write_ir(char *text, size_t room, char letter, int words,
                     void (*write_operation)(FILE *, int, const char *, int))
{
    static const char *const parameters[] = {"input a", "reduce r", "output result"};
    const char *type = letter == 'f' ? "f32" : "i32";
    FILE *ir = fmemopen(text, room, "w");
    fputs("kernel reduction\n", ir);
    for (size_t i = 0; i < COUNT(parameters); i++) {
        fprintf(ir, "%s: {", parameters[i]);
        for (int word = 0; word < words; word++)
            fputc(letter, ir);
        fputs("}\n", ir);
    }
    for (int word = 0; word < words; word++) {
        if (word < COMBINED_WORDS) {
            fprintf(ir, "    f: %s = input r.%d\n    g: %s = input a.%d\n", type, word, type, word);
            write_operation(ir, word, type, letter == 'B' ? 4 : 16);
        } else {
            fprintf(ir, "    word%d: %s = input a.%d\n", word, type, word);
        }
    }
    for (int word = 0; word < words; word++)
        fprintf(ir, "    output result.%d word%d\n", word, word);
    fclose(ir);
}

#define LETTER(word) _Generic((word)0, unsigned char : 'B', unsigned : 'I', float : 'f')

/* Applies OPERATION to each word of an element; name##_step does so for the expected values. */
#define REDUCTION(name, word, words, OPERATION, flags)                                             \
    static void name##_step(void *result, const void *earlier, const void *later)                  \
    {                                                                                              \
        const word *f = earlier, *g = later;                                                       \
        for (size_t i = 0; i < (words); i++)                                                       \
            ((word *)result)[i] = i < COMBINED_WORDS ? OPERATION(f[i], g[i]) : g[i];               \
    }                                                                                              \
    static void name##_span(const brt_span *span)                                                  \
    {                                                                                              \
        const brt_operand *operands = span->operands;                                              \
        FOR_EACH_LANE (i) {                                                                        \
            size_t at = i * sizeof(word[words]);                                                   \
            name##_step(operands[2].data + at, operands[1].data + at, operands[0].data + at);      \
        }                                                                                          \
    }                                                                                              \
    static const brt_parameter name##_parameters[] = {                                             \
        {"a", BRT_ROLE_INPUT, {BRT_STRUCT, sizeof(word[words])}, 0, 0, {0}},                       \
        {"r", BRT_ROLE_REDUCE, {BRT_STRUCT, sizeof(word[words])}, 0, 0, {0}},                      \
        {"result", BRT_ROLE_OUTPUT, {BRT_STRUCT, sizeof(word[words])}, 0, 0, {0}}};                \
    static char name##_ir[8192 + 80 * (words)];                                                    \
    __attribute__((constructor)) static void write_##name##_ir(void)                               \
    {                                                                                              \
        write_ir(name##_ir, sizeof name##_ir, LETTER(word), words, write_##OPERATION);             \
    }                                                                                              \
    KERNEL(name, BRT_KERNEL_REDUCTION | (flags), name##_ir)

REDUCTION(compose_bytes, unsigned char, 1, COMPOSE, 0);
REDUCTION(compose, unsigned, 1, COMPOSE, 0);
REDUCTION(compose3, unsigned, 3, COMPOSE, 0);
REDUCTION(compose16, unsigned, 16, COMPOSE, 0);
REDUCTION(compose_huge, unsigned, 5001, COMPOSE, 0);
REDUCTION(add, unsigned, 1, ADD, BRT_KERNEL_COMMUTES);
REDUCTION(add3, unsigned, 3, ADD, BRT_KERNEL_COMMUTES);
REDUCTION(sum, float, 1, ADD, BRT_KERNEL_COMMUTES);
REDUCTION(ordered_sum, float, 1, ADD, 0);

typedef struct reduction {
    const brt_kernel *kernel;
    void (*step)(void *, const void *, const void *);
} reduction;

static const reduction reductions[] = {
    {&compose_bytes, compose_bytes_step},
    {&compose, compose_step},
    {&compose3, compose3_step},
    {&compose16, compose16_step},
    {&compose_huge, compose_huge_step},
    {&add, add_step},
    {&add3, add3_step},
};

/* The shape of the target, and of the tile that each of its elements reduces. */
static const shape cases[][2] = {
    {{{1, 1, 1, 1}}, {{1, 1, 1, 1}}},       {{{1, 1, 1, 1}}, {{2, 1, 1, 1}}},
    {{{1, 1, 1, 1}}, {{65, 1, 1, 1}}},      {{{1, 1, 1, 1}}, {{4095, 1, 1, 1}}},
    {{{1, 1, 1, 1}}, {{1000003, 1, 1, 1}}}, {{{1, 1, 1, 1}}, {{5, 4, 3, 2}}},
    {{{5, 1, 1, 1}}, {{4, 1, 1, 1}}},       {{{7, 3, 1, 1}}, {{1, 1, 1, 1}}},
    {{{1, 30011, 1, 1}}, {{3, 1, 1, 1}}},   {{{1, 1001, 1, 1}}, {{131, 1, 1, 1}}},
    {{{1, 37, 1, 1}}, {{4099, 1, 1, 1}}},   {{{1, 3, 1, 1}}, {{140001, 1, 1, 1}}},
    {{{3, 1, 1, 1}}, {{1, 70001, 1, 1}}},   {{{100, 1, 1, 1}}, {{1, 1031, 1, 1}}},
    {{{259, 1, 1, 1}}, {{1, 1100, 1, 1}}},  {{{9001, 2, 1, 1}}, {{1, 3, 1, 1}}},
    {{{150, 99, 1, 1}}, {{2, 2, 1, 1}}},    {{{3, 2, 2, 2}}, {{2, 3, 2, 3}}},
    {{{1, 5, 1, 3}}, {{4, 3, 2, 2}}},
};

static shape times(shape a, shape b)
{
    return (shape){{a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2], a.at[3] * b.at[3]}};
}

static char *reduce_plainly(const reduction *how, const char *values, shape target, shape tile)
{
    size_t size = how->kernel->parameters[0].type.size;
    char *results = malloc(volume(target) * size);
    for (size_t i = 0; i < volume(target); i++)
        for (size_t j = 0; j < volume(tile); j++) {
            shape at = plus(times(position_in(target, i), tile), position_in(tile, j));
            const char *value = values + index_in(times(target, tile), at) * size;
            if (j == 0)
                memcpy(results + i * size, value, size);
            else
                how->step(results + i * size, results + i * size, value);
        }
    return results;
}

/* A view with `margin` elements on every side. */
static brt_stream framed(brt_type type, shape size, shape margin)
{
    brt_stream frame = declare(type, plus(size, plus(margin, margin)), NULL);
    brt_stream inside = view(frame, margin, size);
    brt_release(frame);
    return inside;
}

static void check_case(const reduction *how, shape target, shape tile, shape margin)
{
    brt_type type = how->kernel->parameters[0].type;
    shape size = times(target, tile);
    char *values = noise(volume(size) * type.size);
    char *expected = reduce_plainly(how, values, target, tile);
    brt_stream a = framed(type, size, margin), r = framed(type, target, margin);
    streamRead(a, values);
    CALL(*how->kernel, STREAM(a), STREAM(r));
    expect_bytes(r, expected, type.size);
    if (volume(target) == 1) {
        CALL(*how->kernel, STREAM(a), HOST(values));
        ck_assert_mem_eq(values, expected, type.size);
    }
    brt_release(a), brt_release(r);
    free(values), free(expected);
}

START_TEST(tiles_combine_in_row_major_order)
{
    const reduction *how = &reductions[_i];
    for (size_t i = 0; i < COUNT(cases); i++) {
        shape target = cases[i][0], tile = cases[i][1];
        if (volume(times(target, tile)) * how->kernel->parameters[0].type.size > 13 << 20)
            continue;
        check_case(how, target, tile, (shape){{0}});
        check_case(how, target, tile, (shape){{1}});
    }
}
END_TEST

START_TEST(constants_and_gathers_join_every_step)
{
    unsigned k = 100, result = 0;
    brt_stream a = uints((shape){{5000, 1, 1, 1}}, NULL);
    brt_stream g = uints((shape){{1, 1, 1, 1}}, (unsigned[]){7});
    CALL(total, HOST(&k), HOST(&result), STREAM(a), STREAM(g));
    ck_assert_uint_eq(result, 4999ULL * 107);
    CALL(total, HOST(&k), STREAM(g), STREAM(a), STREAM(g));
    expect_uints(g, &result);
    brt_release(a), brt_release(g);
}
END_TEST

START_TEST(the_target_may_be_part_of_the_input)
{
    brt_type type = add.parameters[0].type;
    brt_stream s = declare(type, (shape){{6, 1, 1, 1}}, (unsigned[]){1, 2, 3, 4, 5, 6});
    brt_stream front = view(s, (shape){{0}}, (shape){{3, 1, 1, 1}});
    brt_stream back = view(s, (shape){{3}}, (shape){{3, 1, 1, 1}});
    CALL(add, STREAM(s), STREAM(back));
    CALL(add, STREAM(s), STREAM(s));
    expect_uints(s, (unsigned[]){1, 2, 3, 3, 7, 11});
    CALL(add, STREAM(back), STREAM(front));
    expect_uints(s, (unsigned[]){3, 7, 11, 3, 7, 11});
    brt_release(s), brt_release(front), brt_release(back);
}
END_TEST

START_TEST(long_sums_are_accurate)
{
    brt_type type = sum.parameters[0].type;
    shape size = {{2, 1 << 24, 1, 1}};
    float *values = malloc(volume(size) * sizeof *values), results[2];
    for (size_t i = 0; i < volume(size); i++)
        values[i] = 0.1F;
    brt_stream a = declare(type, size, values),
               columns = declare(type, (shape){{2, 1, 1, 1}}, NULL);
    const brt_kernel *kernels[] = {&sum, &ordered_sum};
    for (size_t i = 0; i < COUNT(kernels); i++) {
        CALL(*kernels[i], STREAM(a), HOST(results));
        ck_assert_double_eq_tol(results[0] / (0.1 * (1 << 25)), 1, 1e-6);
        CALL(*kernels[i], STREAM(a), STREAM(columns));
        streamWrite(columns, results);
        ck_assert_double_eq_tol(results[1] / (0.1 * (1 << 24)), 1, 1e-6);
    }
    brt_release(a), brt_release(columns);
    free(values);
}
END_TEST

/* The low bits of a sum whose rounding depends on its order. */
static int sum_of_sines(void)
{
    enum { LENGTH = 3000017 };
    static float values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = sinf((float)i);
    unsigned bits;
    brt_stream a = declare(sum.parameters[0].type, (shape){{LENGTH, 1, 1, 1}}, values);
    CALL(sum, STREAM(a), HOST(&bits));
    return (int)(bits % 251);
}

START_TEST(the_number_of_threads_changes_no_bit)
{
    int with_three = status_of(sum_of_sines);
    ck_assert_int_ge(with_three, 0);
    setenv("BRT_THREADS", _i == 0 ? "1" : "8", 1);
    ck_assert_int_eq(status_of(sum_of_sines), with_three);
}
END_TEST

static void add_tests(TCase *tests, bool opencl)
{
    tcase_add_loop_test(tests, tiles_combine_in_row_major_order, 0, COUNT(reductions));
    tcase_add_test(tests, constants_and_gathers_join_every_step);
    tcase_add_test(tests, the_target_may_be_part_of_the_input);
    tcase_add_test(tests, long_sums_are_accurate);
    if (!opencl)
        tcase_add_loop_test(tests, the_number_of_threads_changes_no_bit, 0, 2);
}

int main(void)
{
    return run_tests(add_tests);
}
