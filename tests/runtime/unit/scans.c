/* The scan that places pushes, at totals that no program can afford, and on a small device. */
#include "calls/calls.h"
#include "core/device.h"
#include "fixture.h"

#include <limits.h>

/* Scans `values` in place, and returns the total. */
static unsigned scan(unsigned *values, size_t count)
{
    brt_error error;
    unsigned total;
    brt_stream places = uints((shape){{(long long)count, 1, 1, 1}}, values);
    ck_assert_msg(brt_find_places(window_of(places), &total, &error), "%s", error.text);
    streamWrite(places, values);
    brt_release(places);
    return total;
}

static unsigned value_at(size_t i)
{
    return (unsigned)(i * 2654435761u >> 7) % 11;
}

static void expect_sums(size_t count)
{
    size_t wrong = 0;
    unsigned *values = malloc(count * sizeof *values), sum = 0;
    for (size_t i = 0; i < count; i++)
        values[i] = value_at(i);
    unsigned total = scan(values, count);
    for (size_t i = 0; i < count; sum += value_at(i++))
        wrong += values[i] != sum;
    ck_assert_msg(wrong == 0 && total == sum, "at length %zu", count);
    free(values);
}

START_TEST(each_value_becomes_the_sum_before_it)
{
    /* Around a run and a tile, and so long that threads and groups share it. */
    static const size_t lengths[] = {1, 2, 5, 17, 33, 4096, 4097, 2944, 2945, 70001, 1000003};
    for (size_t k = 0; k < COUNT(lengths); k++)
        expect_sums(lengths[k]);
}
END_TEST

#ifdef HAVE_OPENCL
/* Its tiles are so short that the totals take several levels. */
START_TEST(a_small_device_gives_the_same_sums)
{
    brt_error error;
    brt_gpu_limits *limits = &((brt_ocl *)brt_default_device(&error))->gpu.limits;
    limits->local_bytes = _i == 0 ? 512 : 16;
    expect_sums(70001);
}
END_TEST
#endif

START_TEST(a_total_never_wraps)
{
    static unsigned values[20000];
    ck_assert_uint_eq(scan((unsigned[]){UINT_MAX - 3, 2}, 2), UINT_MAX - 1);
    ck_assert_uint_eq(scan((unsigned[]){UINT_MAX, UINT_MAX, 7}, 3), UINT_MAX);
    values[100] = values[101] = 1u << 31;
    ck_assert_uint_eq(scan(values, COUNT(values)), UINT_MAX);
    memset(values, 0, sizeof values);
    values[0] = values[COUNT(values) - 1] = 1u << 31;
    ck_assert_uint_eq(scan(values, COUNT(values)), UINT_MAX);
}
END_TEST

static void add_tests(TCase *tests, bool opencl)
{
    (void)opencl;
    tcase_add_test(tests, each_value_becomes_the_sum_before_it);
    tcase_add_test(tests, a_total_never_wraps);
#ifdef HAVE_OPENCL
    if (opencl)
        tcase_add_loop_test(tests, a_small_device_gives_the_same_sums, 0, 2);
#endif
}

int main(void)
{
    return run_tests(add_tests);
}
