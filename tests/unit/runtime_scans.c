/* The backends' prefix sums, at lengths and totals that no program can afford to push. */
#include "core/device.h"
#include "runtime_fixture.h"

#include <limits.h>

/* Scans `values` in place, and returns the total. */
static unsigned scan(unsigned *values, size_t count, unsigned carry)
{
    brt_error error;
    brt_device *device = brt_default_device(&error);
    brt_region region = brt_dense_region(sizeof *values, (size_t[]){count, 1, 1, 1});
    bool done = device && brt_region_allocate(&region, device, values, &error) &&
                device->backend->scan(&(brt_scan){region.buffer, count, &carry}, &error) &&
                device->backend->download(values, &region, &error);
    ck_assert_msg(done, "%s", error.text);
    brt_buffer_release(region.buffer);
    return carry;
}

static unsigned value_at(size_t i)
{
    return (unsigned)(i * 2654435761u >> 7) % 11;
}

START_TEST(each_value_becomes_the_sum_before_it)
{
    /* Around a vector, a run, a tile and a block, and so long that a share has several tiles. */
    static const size_t lengths[] = {1, 2, 5, 15, 16, 3840, 3841, 8193, 70001, 8400007};
    for (size_t k = 0; k < COUNT(lengths); k++) {
        size_t count = lengths[k], wrong = 0;
        unsigned *values = malloc(count * sizeof *values), sum = 100;
        for (size_t i = 0; i < count; i++)
            values[i] = value_at(i);
        unsigned total = scan(values, count, sum);
        for (size_t i = 0; i < count; sum += value_at(i++))
            wrong += values[i] != sum;
        ck_assert_msg(wrong == 0 && total == sum, "at length %zu", count);
        free(values);
    }
}
END_TEST

START_TEST(a_total_never_wraps)
{
    static unsigned values[20000];
    ck_assert_uint_eq(scan((unsigned[]){UINT_MAX - 3, 1}, 2, 1), UINT_MAX - 1);
    ck_assert_uint_eq(scan((unsigned[]){UINT_MAX, UINT_MAX, 7}, 3, 0), UINT_MAX);
    values[0] = values[COUNT(values) - 1] = 1u << 31;
    ck_assert_uint_eq(scan(values, COUNT(values), 0), UINT_MAX);
}
END_TEST

static void add_tests(TCase *tests, bool opencl)
{
    (void)opencl;
    tcase_add_test(tests, each_value_becomes_the_sum_before_it);
    tcase_add_test(tests, a_total_never_wraps);
}

int main(void)
{
    return run_tests(add_tests);
}
