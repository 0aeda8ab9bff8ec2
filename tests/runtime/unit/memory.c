/* The buffer pool, and transfers through pinned memory. */
#include "kernels.h"

#include "core/device.h"
#include "core/stream.h"

#include <sys/resource.h>

enum { MIB = 1 << 20 };

static size_t discarded_bytes;

static void count_discard(void *owner, brt_block block)
{
    (void)owner;
    discarded_bytes += block.bytes;
}

static brt_device *device(void)
{
    brt_error error;
    return brt_default_device(&error);
}

static shape mebibytes(long long count)
{
    return (shape){{count * MIB / (long long)sizeof(unsigned), 1, 1, 1}};
}

START_TEST(the_pool_is_bounded)
{
    static char blocks[BRT_MOST_POOLED_BLOCKS + 1];
    brt_buffer_pool pool;
    brt_buffer_pool_init(&pool, 1000, count_discard, NULL);
    brt_buffer_pool_keep(&pool, (brt_block){blocks, 1001});
    ck_assert_uint_eq(discarded_bytes, 1001);

    for (size_t i = 0; i < COUNT(blocks); i++)
        brt_buffer_pool_keep(&pool, (brt_block){&blocks[i], 10});
    ck_assert_uint_eq(discarded_bytes, 1011);
    brt_buffer_pool_keep(&pool, (brt_block){blocks, 980});
    ck_assert_uint_eq(pool.bytes, 1000);

    ck_assert_ptr_null(brt_buffer_pool_take(&pool, 9));
    ck_assert_ptr_eq(brt_buffer_pool_take(&pool, 10), &blocks[BRT_MOST_POOLED_BLOCKS]);
    ck_assert_ptr_eq(brt_buffer_pool_take(&pool, 10), &blocks[BRT_MOST_POOLED_BLOCKS - 1]);
    ck_assert_ptr_null(brt_buffer_pool_take(&pool, 10));
}
END_TEST

START_TEST(the_pool_does_not_raise_the_peak)
{
    static char block;
    brt_buffer_pool pool;
    brt_buffer_pool_init(&pool, (size_t)1000 * MIB, count_discard, NULL);
    for (size_t size = 100; size < 110; size++) {
        ck_assert_ptr_null(brt_buffer_pool_take(&pool, size * MIB));
        ck_assert_uint_eq(pool.bytes, 0);
        brt_buffer_pool_keep(&pool, (brt_block){&block, size * MIB});
    }

    /* Below the peak, two sizes may take turns. */
    for (int round = 0; round < 2; round++)
        for (size_t size = 40; size <= 60; size += 20) {
            ck_assert((brt_buffer_pool_take(&pool, size * MIB) != NULL) == (round > 0));
            brt_buffer_pool_keep(&pool, (brt_block){&block, size * MIB});
        }
}
END_TEST

START_TEST(a_stream_in_reused_memory_reads_as_zeros)
{
    shape size = mebibytes(2);
    unsigned *values = random_uints(size);
    brt_stream old = uints(size, values);
    void *memory = window_of(old)->storage->buffer->memory;
    brt_release(old);

    brt_stream fresh = uints(size, NULL);
    expect_uints(fresh, memset(values, 0, volume(size) * sizeof *values));
    ck_assert_ptr_eq(window_of(fresh)->storage->buffer->memory, memory);
    ck_assert_uint_eq(device()->buffer_pool.count, 0);

    window_of(fresh)->storage->buffer->foreign = true;
    brt_release(fresh);
    ck_assert_uint_eq(device()->buffer_pool.count, 0);
    free(values);
}
END_TEST

static size_t mapped_bytes(void)
{
    size_t pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fscanf(file, "%zu", &pages) == 1 && fclose(file) == 0);
    return pages * (size_t)sysconf(_SC_PAGESIZE);
}

START_TEST(the_pool_empties_when_memory_runs_out)
{
    brt_error error;
    brt_buffer_release(brt_buffer_create(device(), 7 * MIB, NULL, &error));
    struct rlimit old;
    ck_assert(getrlimit(RLIMIT_AS, &old) == 0);
    ck_assert(setrlimit(RLIMIT_AS, &(struct rlimit){mapped_bytes() + 4 * MIB, old.rlim_max}) == 0);
    brt_buffer *buffer = brt_buffer_create(device(), 6 * MIB, NULL, &error);
    setrlimit(RLIMIT_AS, &old);
    ck_assert_msg(buffer, "%.500s", error.text);
    brt_buffer_release(buffer);
}
END_TEST

#ifdef HAVE_OPENCL
START_TEST(a_command_short_of_memory_gets_one_more_try)
{
    brt_ocl *ocl = (brt_ocl *)device();
    brt_error error;
    brt_buffer_release(brt_buffer_create(device(), MIB, NULL, &error));
    ck_assert(!brt_ocl_make_room(ocl, CL_SUCCESS) && !brt_ocl_make_room(ocl, CL_INVALID_VALUE));
    ck_assert(brt_ocl_make_room(ocl, CL_MEM_OBJECT_ALLOCATION_FAILURE));
    ck_assert(!brt_ocl_make_room(ocl, CL_MEM_OBJECT_ALLOCATION_FAILURE));
}
END_TEST

/* Neither the whole nor the view is a whole number of slots. */
START_TEST(staged_transfers_keep_every_byte)
{
    setenv("BRT_THREADS", "3", 1);
    brt_ocl *ocl = (brt_ocl *)device();
    ocl->gpu.limits.shares_memory = false;
    shape size = plus(mebibytes(17), (shape){{39}}), part = plus(mebibytes(4), (shape){{5}});
    unsigned *values = random_uints(size), *others = random_uints(part);
    brt_stream whole = uints(size, values), inner = view(whole, (shape){{7}}, part);
    for (int i = 0; i < 4; i++)
        expect_uints(whole, values);
    ck_assert_ptr_nonnull(ocl->staging.slots);

    streamRead(inner, others);
    expect_uints(inner, others);
    memcpy(values + 7, others, volume(part) * sizeof *others);
    expect_uints(whole, values);
    brt_release(whole), brt_release(inner);
    free(values), free(others);
}
END_TEST

START_TEST(large_fills_and_copies_run_as_maps)
{
    ((brt_ocl *)device())->gpu.limits.shares_memory = false;
    shape size = {{1100, 1000, 1, 1}}, part = {{1099, 999, 1, 1}}, corner = {{1, 1}};
    unsigned *values = random_uints(part), *wanted = malloc(volume(size) * sizeof *wanted);
    brt_stream whole = uints(size, NULL), inner = view(whole, corner, part);
    brt_stream source = uints(part, values);
    streamFill(whole, 7);
    streamCopy(inner, source);
    for (size_t i = 0; i < volume(size); i++)
        wanted[i] = 7;
    for (size_t i = 0; i < volume(part); i++)
        wanted[index_in(size, plus(corner, position_in(part, i)))] = values[i];
    expect_uints(whole, wanted);
    brt_release(whole), brt_release(inner), brt_release(source);
    free(values), free(wanted);
}
END_TEST
#endif

static void add_tests(TCase *tests, bool opencl)
{
    tcase_add_test(tests, a_stream_in_reused_memory_reads_as_zeros);
    if (!opencl) {
        tcase_add_test(tests, the_pool_is_bounded);
        tcase_add_test(tests, the_pool_does_not_raise_the_peak);
        tcase_add_test(tests, the_pool_empties_when_memory_runs_out);
        return;
    }
#ifdef HAVE_OPENCL
    tcase_add_test(tests, a_command_short_of_memory_gets_one_more_try);
    tcase_add_test(tests, staged_transfers_keep_every_byte);
    tcase_add_test(tests, large_fills_and_copies_run_as_maps);
#endif
}

int main(void)
{
    return run_tests(add_tests);
}
