/* streamSort and streamSortBy against qsort, on keys that C compares as numbers. */
#include "core/device.h"
#include "core/stream.h"
#include "fixture.h"

#include <math.h>
#include <stdint.h>

/* Each type of key goes with another size of value, since each pair is a build on OpenCL. */
static const struct {
    brt_type keys;
    unsigned value_size;
} pairings[] = {
    {{BRT_UINT, 4}, 0},  {{BRT_CHAR, 1}, 48},  {{BRT_DOUBLE, 8}, 7},     {{BRT_FLOAT, 4}, 4},
    {{BRT_LONG, 8}, 8},  {{BRT_USHORT, 2}, 6}, {{BRT_INT, 4}, 12},       {{BRT_UCHAR, 1}, 0},
    {{BRT_SHORT, 2}, 1}, {{BRT_ULONG, 8}, 0},  {{BRT_FLOAT, 4}, 0},      {{BRT_DOUBLE, 8}, 8},
    {{BRT_FIXED, 1}, 4}, {{BRT_UINT, 4}, 300}, {{BRT_SHORTFIXED, 2}, 8},
};
#if defined __has_feature
#define UNDER_TSAN __has_feature(thread_sanitizer)
#else
#define UNDER_TSAN 0
#endif

enum { UINTS, CHARS, DOUBLES, FLOATS };

typedef enum pattern {
    RANDOM,
    FEW_VALUES,
    CONSTANT,
    ASCENDING,
    DESCENDING,
    ONE_OUT_OF_PLACE,
    SKEWED,
    GAPS,
    SPECIALS,
    PATTERNS
} pattern;

static uint64_t mix(uint64_t bits)
{
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15 + 1;
    return bits ^ bits >> 29;
}

/* Of either sign: zero, the least number, one, the greatest, infinity, and three NaNs. */
static uint64_t special_bits(unsigned size, uint64_t choice)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    uint64_t infinity = size == 8 ? 0x7ff0000000000000 : 0x7f800000 & (sign - 1);
    uint64_t magnitudes[] = {0,
                             1,
                             infinity >> 1 & infinity,
                             infinity - 1,
                             infinity,
                             sign - 1,
                             infinity + 1,
                             infinity | infinity >> 1};
    return magnitudes[choice % COUNT(magnitudes)] | (choice >> 8 & 1 ? sign : 0);
}

static uint64_t key_bits(pattern kind, unsigned size, size_t i, size_t count)
{
    uint64_t random = mix(i + count);
    switch (kind) {
    case FEW_VALUES:
        return mix(random % 5);
    case CONSTANT:
        return mix(count);
    case ASCENDING:
        return i / 3;
    case DESCENDING:
        return (count - i) / 3;
    case ONE_OUT_OF_PLACE:
        return i < count / 2 ? i + 1 : i - count / 2;
    case SKEWED:
        return random >> (64 - 8 * size) >> mix(random) % (8 * size);
    case GAPS:
        return random & 0x81000000c1000003;
    case SPECIALS:
        return special_bits(size, random);
    default:
        return random;
    }
}

static void store_bits(void *keys, unsigned size, size_t i, uint64_t bits)
{
    if (size == 1)
        ((uint8_t *)keys)[i] = (uint8_t)bits;
    else if (size == 2)
        ((uint16_t *)keys)[i] = (uint16_t)bits;
    else if (size == 4)
        ((uint32_t *)keys)[i] = (uint32_t)bits;
    else
        ((uint64_t *)keys)[i] = bits;
}

static const void *compared;
static brt_scalar compared_scalar;

static int compare_keys(size_t a, size_t b)
{
#define COMPARE(name, T)                                                                           \
    case name: {                                                                                   \
        T x = ((const T *)compared)[a], y = ((const T *)compared)[b];                              \
        return x < y ? -1 : x > y ? 1 : !!isnan((double)x) - !!isnan((double)y);                   \
    }
    switch (compared_scalar) {
        COMPARE(BRT_CHAR, int8_t)
        COMPARE(BRT_UCHAR, uint8_t)
        COMPARE(BRT_FIXED, uint8_t)
        COMPARE(BRT_SHORT, int16_t)
        COMPARE(BRT_USHORT, uint16_t)
        COMPARE(BRT_SHORTFIXED, uint16_t)
        COMPARE(BRT_INT, int32_t)
        COMPARE(BRT_UINT, uint32_t)
        COMPARE(BRT_LONG, int64_t)
        COMPARE(BRT_ULONG, uint64_t)
        COMPARE(BRT_FLOAT, float)
        COMPARE(BRT_DOUBLE, double)
    default:
        abort();
    }
}

static int by_key_then_index(const void *left, const void *right)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = compare_keys(a, b);
    return order ? order : (a > b) - (a < b);
}

static size_t *sorted_indices(const void *keys, brt_scalar scalar, size_t count)
{
    size_t *indices = malloc(count * sizeof *indices + 1);
    for (size_t i = 0; i < count; i++)
        indices[i] = i;
    compared = keys;
    compared_scalar = scalar;
    qsort(indices, count, sizeof *indices, by_key_then_index);
    return indices;
}

/* A view, with a margin on either side that must not change. */
typedef struct column {
    size_t size, count, margin;
    char *contents;
    brt_stream whole, inside;
} column;

static column make_column(brt_type type, size_t count, size_t margin)
{
    column self = {type.size, count, margin, .contents = noise((count + 2 * margin) * type.size)};
    self.whole = declare(type, (shape){{(long long)(count + 2 * margin), 1, 1, 1}}, NULL);
    self.inside = streamDomain(self.whole, (long long)margin, (long long)(margin + count));
    return self;
}

static void expect_permuted_and_free(column *self, const size_t *indices)
{
    size_t size = self->size, bytes = (self->count + 2 * self->margin) * size;
    char *expected = memcpy(malloc(bytes + 1), self->contents, bytes);
    for (size_t i = 0; i < self->count; i++)
        memcpy(expected + (self->margin + i) * size,
               self->contents + (self->margin + indices[i]) * size, size);
    expect_bytes(self->whole, expected, size);
    free(expected);
    free(self->contents);
    brt_release(self->inside);
    brt_release(self->whole);
}

static void check_sort(int pairing, pattern kind, size_t count)
{
    brt_type type = pairings[pairing].keys;
    unsigned value_size = pairings[pairing].value_size;
    column keys = make_column(type, count, kind % 3);
    char *first_key = keys.contents + keys.margin * type.size;
    for (size_t i = 0; i < count; i++)
        store_bits(first_key, type.size, i, key_bits(kind, type.size, i, count));
    size_t *indices = sorted_indices(first_key, type.scalar, count);
    streamRead(keys.whole, keys.contents);
    if (value_size) {
        column values = make_column((brt_type){BRT_STRUCT, value_size}, count, kind % 2 * 5);
        streamRead(values.whole, values.contents);
        streamSortBy(keys.inside, values.inside);
        expect_permuted_and_free(&values, indices);
    } else {
        streamSort(keys.inside);
    }
    expect_permuted_and_free(&keys, indices);
    free(indices);
}

START_TEST(every_key_sorts_stably)
{
    /* Around a ranked run, a group, and the tiles of long and of short keys. */
    static const size_t lengths[] = {0, 1, 2, 3, 16, 17, 65, 257, 3328, 3840, 3841, 11521};
    for (size_t i = 0; i < COUNT(lengths); i++)
        for (pattern kind = 0; kind < PATTERNS; kind++)
            check_sort(_i, kind, lengths[i]);
    check_sort(_i, _i % 2 ? SPECIALS : RANDOM, 130001); /* too many tiles to merge */
}
END_TEST

/* Beyond the cache and among the threads, and for skewed keys more than once. */
START_TEST(long_runs_are_split)
{
    for (pattern kind = 0; kind < PATTERNS; kind++)
        check_sort(_i, kind, kind == SKEWED || kind == FEW_VALUES ? 400003 : 70002);
}
END_TEST

START_TEST(one_thread_splits_them_too)
{
    setenv("BRT_THREADS", "1", 1);
    for (pattern kind = 0; kind < PATTERNS; kind++)
        check_sort(DOUBLES, kind, 70002);
}
END_TEST

/* So many that each group of count_digits has two tiles, but for the last. */
START_TEST(millions_of_keys_sort)
{
    enum { LENGTH = 3840 * 514 + 77, STEP = 1000003 };
    unsigned *keys = malloc(LENGTH * sizeof *keys);
    for (size_t i = 0; i < LENGTH; i++)
        keys[i] = (unsigned)(i * STEP % LENGTH) * 2173;
    brt_stream stream = uints((shape){{LENGTH, 1, 1, 1}}, keys);
    streamSort(stream);
    for (unsigned i = 0; i < LENGTH; i++)
        keys[i] = i * 2173;
    expect_uints(stream, keys);
    brt_release(stream);
    free(keys);
}
END_TEST

static bool fail_to_allocate(brt_buffer *buffer, const void *contents, brt_error *error)
{
    (void)buffer, (void)contents;
    return BRT_FAIL(error, "no memory today");
}

START_TEST(a_sort_without_memory_spoils_both_streams)
{
    static const unsigned unsorted[] = {3, 1, 2};
    shape size = {{3, 1, 1, 1}};
    brt_stream keys = uints(size, unsorted), values = uints(size, unsorted);
    brt_device *device = window_of(keys)->storage->buffer->device;
    const brt_backend *real = device->backend;
    brt_backend starved = *real;
    starved.allocate = fail_to_allocate;
    brt_set_error_handler(keep_error);

    device->backend = &starved;
    streamSortBy(keys, values);
    expect_error("streamSortBy: no memory today");
    device->backend = real;
    streamSort(keys);
    expect_error("streamSort: stream 's' has no contents, since 'streamSortBy' failed");

    streamRead(keys, unsorted);
    streamSortBy(keys, values);
    expect_error("streamSortBy: stream 's' has no contents");
    expect_uints(keys, unsorted);
    brt_release(keys);
    brt_release(values);
}
END_TEST

START_TEST(wrapped_memory_is_sorted_where_it_lies)
{
    int memory[] = {5, -1, 3, 10, 20, 30};
    brt_stream keys = streamWrap(int, memory, 3), values = streamWrap(int, memory + 3, 3);
    brt_stream across = streamWrap(int, memory + 2, 3);
    brt_set_error_handler(keep_error);
    streamSortBy(keys, across);
    expect_error("overlap");
    streamSortBy(keys, values);
    ck_assert_mem_eq(memory, ((int[]){-1, 3, 5, 20, 30, 10}), sizeof memory);
    brt_release(keys);
    brt_release(values);
    brt_release(across);
}
END_TEST

#ifdef HAVE_OPENCL
static brt_gpu_limits *limits_of_device(void)
{
    brt_error error;
    return &((brt_ocl *)brt_default_device(&error))->gpu.limits;
}

START_TEST(a_large_device_merges_tiles)
{
    limits_of_device()->compute_units = 128;
    for (pattern kind = 0; kind < PATTERNS; kind++)
        check_sort(FLOATS, kind, (size_t)3840 * (kind + 2) - kind % 3);
}
END_TEST

START_TEST(a_small_device_without_doubles_sorts)
{
    limits_of_device()->has_doubles = false;
    limits_of_device()->local_bytes = 1024;
    for (pattern kind = 0; kind < PATTERNS; kind++)
        check_sort(DOUBLES, kind, 5001);
}
END_TEST

static bool sort_nothing(const brt_sorting *sorting, brt_error *error)
{
    (void)sorting, (void)error;
    return true;
}

START_TEST(the_backends_are_compared)
{
    setenv("BRT_RUNTIME", "cpu", 1);
    setenv("BRT_CHECK", "compare", 1);
    check_sort(FLOATS, SPECIALS, 100);

    brt_stream keys = declare(BRT_TYPE_OF(float), (shape){{3, 1, 1, 1}}, (float[]){1, 3, 2});
    brt_stream values = uints((shape){{3, 1, 1, 1}}, NULL);
    static brt_backend broken;
    broken = *window_of(keys)->storage->buffer->device->backend;
    broken.sort = sort_nothing;
    window_of(keys)->storage->buffer->device->backend = &broken;
    brt_set_error_handler(keep_error);
    streamSortBy(keys, values);
    expect_error("streamSortBy: key stream 's' <3> differs at element 1 between cpu and ocl");
    brt_release(keys);
    brt_release(values);
}
END_TEST
#endif

static int finds_gpu(void)
{
#ifdef HAVE_OPENCL
    use_opencl();
    return !limits_of_device()->shares_memory;
#else
    return 0;
#endif
}

static void add_tests(TCase *tests, bool opencl)
{
    /* Each pairing takes PoCL seconds to build, and a GPU a fraction of one. Floats and doubles
     * have tests of their own there. Under TSan the other pairings are slow, and share no more. */
    bool takes_all = opencl ? status_of(finds_gpu) == 1 : !UNDER_TSAN;
    tcase_add_loop_test(tests, every_key_sorts_stably, 0,
                        takes_all ? (int)COUNT(pairings) : CHARS + 1);
    tcase_add_test(tests, millions_of_keys_sort);
    if (!opencl) {
        tcase_add_loop_test(tests, long_runs_are_split, UINTS, FLOATS + 1);
        tcase_add_test(tests, one_thread_splits_them_too);
        tcase_add_test(tests, a_sort_without_memory_spoils_both_streams);
        tcase_add_test(tests, wrapped_memory_is_sorted_where_it_lies);
        return;
    }
#ifdef HAVE_OPENCL
    tcase_add_test(tests, a_large_device_merges_tiles);
    tcase_add_test(tests, a_small_device_without_doubles_sorts);
    tcase_add_test(tests, the_backends_are_compared);
#endif
}

int main(void)
{
    setenv("BRT_CACHE_DIR", "/dev/null", 1); /* PoCL would build everything twice */
    return run_tests(add_tests);
}
