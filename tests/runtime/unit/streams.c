/* Streams by themselves, and the errors of streams and calls. */
#include "kernels.h"

static const shape four = {{4, 1, 1, 1}}, origin;
static const unsigned digits[] = {1, 2, 3, 4};
static unsigned one = 1;

START_TEST(a_new_stream_reads_as_zeros)
{
    for (long long length = 1; length < 1 << 21; length *= 31) {
        shape size = {{length, 1, 1, 1}};
        unsigned *values = random_uints(size);
        brt_release(uints(size, values));
        memset(values, 0, volume(size) * sizeof *values);
        brt_stream s = uints(size, NULL), first = view(s, origin, (shape){{1, 1, 1, 1}});
        values[0] = 7;
        streamRead(first, values);
        expect_uints(s, values);
        brt_release(s), brt_release(first);
        free(values);
    }
}
END_TEST

START_TEST(views_are_read_and_written_in_place)
{
    shape size = {{9, 7, 5, 4}}, corner = {{2, 1, 3, 1}}, part = {{4, 5, 2, 3}};
    unsigned *values = random_uints(size), *inside = random_uints(part);
    brt_stream s = uints(size, values), box = view(s, corner, part);
    streamRead(box, inside);
    for (size_t i = 0; i < volume(part); i++)
        values[index_in(size, plus(corner, position_in(part, i)))] = inside[i];
    expect_uints(s, values);
    brt_release(s);
    expect_uints(box, inside);
    brt_release(box);
    free(values), free(inside);
}
END_TEST

START_TEST(handles_share_and_swap)
{
    brt_stream a = uints(four, digits), b = uints((shape){{3, 2, 1, 1}}, NULL), c = NULL;
    brt_assign(&c, a);
    brt_assign(&c, c);
    streamSwap(a, b);
    float4 size = streamSize(a);
    ck_assert(size.x == 3 && size.y == 2 && size.z == 0 && size.w == 0);
    ck_assert(streamExtent(a, 1) == 2 && streamExtent(a, 3) == 1 && streamCount(a) == 6);
    brt_release(a), brt_release(b);
    expect_uints(c, digits);
    brt_leave_scope(&c);
}
END_TEST

START_TEST(iterators_stop_short_of_their_bound)
{
    brt_type pair = {BRT_FLOAT, 2 * sizeof(float)};
    float low[] = {0, 30}, high[] = {6, 10};
    brt_stream line = brt_declare_iterator(BRT_HERE, "t", pair, 1, (long long[]){2}, low, high);
    brt_stream grid = brt_declare_iterator(BRT_HERE, "t", pair, 2, (long long[]){2, 3}, low, high);
    expect_bytes(line, (float[]){0, 30, 3, 20}, pair.size);
    expect_bytes(grid, (float[]){0, 30, 2, 30, 4, 30, 0, 20, 2, 20, 4, 20}, pair.size);

    brt_set_error_handler(keep_error);
    brt_read(BRT_HERE, line, low);
    expect_error("streamRead of 't': an iterator stream cannot be written");
    brt_declare_iterator(BRT_HERE, "t", pair, 3, (long long[]){2, 2, 2}, low, high);
    expect_error("an iterator of shape <2,2,2> needs 3 lanes, but holds float2");
    brt_release(line), brt_release(grid);
}
END_TEST

START_TEST(bad_declarations_give_harmless_null_handles)
{
    brt_set_error_handler(keep_error);
    ck_assert(!brt_declare((brt_site){"a.br", 7}, "s", (brt_type)UINT, 1, (long long[]){-2}));
    ck_assert_str_eq(last_error, "a.br:7: error: stream 's': extent -2 is negative");
    ck_assert(!uints((shape){{1LL << 40, 1LL << 40, 1, 1}}, NULL));
    expect_error("<1099511627776,1099511627776> of uint is too large");

    brt_stream s = uints(four, digits);
    ck_assert(!view(s, (shape){{2}}, four));
    expect_error("domain of 's': 2 to 6 in x is no range within <4>");
    streamWrite(s, NULL);
    expect_error("the pointer is null");
    ck_assert(streamExtent(s, 4) == 0);
    expect_error("dimension 4");
    streamRead(NULL, digits);
    expect_error("streamRead: the stream is null");
    ck_assert(streamCount(NULL) == 0 && streamSize(NULL).x == 0 && !view(NULL, origin, four));
    CALL(axpy, HOST(&one), STREAM(NULL), STREAM(s), STREAM(s));
    expect_error("kernel 'axpy': input 'a' is null");
    brt_release(brt_retain(NULL));
    expect_uints(s, digits);
    brt_release(s);
}
END_TEST

START_TEST(a_faulty_call_does_nothing)
{
    brt_set_error_handler(keep_error);
    brt_stream s = uints(four, digits), cube = uints((shape){{2, 2, 2, 1}}, NULL);
    brt_stream empty = uints((shape){{0, 1, 1, 1}}, NULL);
    brt_stream tail = view(s, (shape){{1}}, (shape){{3, 1, 1, 1}});
    brt_stream floats = declare((brt_type){BRT_FLOAT, 12}, four, NULL);
    brt_stream vast = uints((shape){{(1 << 24) + 1, 1, 1, 1}}, NULL);

    CALL(axpy, HOST(&one), STREAM(floats), STREAM(s), STREAM(s));
    expect_error("input 'a' (stream 's' <4>) holds float3, but must hold uint");
    CALL(axpy, HOST(&one), HOST(&one), STREAM(s), STREAM(s));
    expect_error("input 'a' must be a stream");
    CALL(axpy, STREAM(s), STREAM(s), STREAM(s), STREAM(s));
    expect_error("constant 'k' (stream 's' <4>) must not be a stream");
    CALL(axpy, HOST(&one), STREAM(empty), STREAM(s), STREAM(s));
    expect_error("input 'a' (stream 's' <0>) is empty, unlike output 'o' (stream 's' <4>)");
    CALL(number, STREAM(s), STREAM(s), STREAM(cube));
    expect_error("output 'width' (stream 's' <2,2,2>) differs in shape from output 'o'");
    CALL(number, STREAM(s), STREAM(s), STREAM(s));
    expect_error("output 'width' (stream 's' <4>) overlaps output 'o'");
    CALL(number, STREAM(vast), STREAM(s), STREAM(s));
    expect_error("use instance()");
    CALL(turn, STREAM(cube), STREAM(s));
    expect_error("has rank 3, but is indexed in only 2 dimensions");
    CALL(total, HOST(&one), STREAM(tail), STREAM(s), STREAM(s));
    expect_error("target 'r' (stream 's' <3>) does not evenly divide input 'a' (stream 's' <4>)");
    CALL(total, HOST(&one), HOST(&one), STREAM(empty), STREAM(s));
    expect_error("nothing to reduce");

    expect_uints(s, digits);
    brt_release(s), brt_release(cube), brt_release(empty), brt_release(tail);
    brt_release(floats), brt_release(vast);
}
END_TEST

/* Small streams that have all been stored take a shorter way through the runtime. */
START_TEST(small_stored_streams_are_checked_like_any)
{
    brt_set_error_handler(keep_error);
    brt_stream s = uints(four, digits), t = uints(four, digits);
    brt_stream two = uints((shape){{2, 1, 1, 1}}, digits);
    brt_stream cube = uints((shape){{1, 2, 2, 1}}, digits);
    brt_stream floats = declare((brt_type){BRT_FLOAT, 4}, four, digits);

    CALL(axpy, HOST(&one), STREAM(floats), STREAM(s), STREAM(s));
    expect_error("holds float, but must hold uint");
    CALL(axpy, HOST(NULL), STREAM(s), STREAM(s), STREAM(s));
    expect_error("constant 'k' is null");
    CALL(number, STREAM(t), STREAM(s), STREAM(s));
    expect_error("overlaps output 'o'");
    CALL(number, STREAM(t), STREAM(s), STREAM(two));
    expect_error("differs in shape");
    CALL(turn, STREAM(cube), STREAM(s));
    expect_error("has rank 3");

    CALL(turn, STREAM(s), STREAM(s));
    CALL(axpy, HOST(&one), STREAM(two), STREAM(s), STREAM(s));
    CALL(axpy, HOST(&one), STREAM(t), STREAM(s), STREAM(s));
    expect_uints(s, (unsigned[]){6, 6, 7, 7});
    brt_release(s), brt_release(t), brt_release(two), brt_release(cube), brt_release(floats);
}
END_TEST

START_TEST(a_failed_build_spoils_only_the_output)
{
    static brt_kernel broken;
    broken = axpy;
    broken.ir = (const char *const[]){"no kernel", NULL};
    brt_set_error_handler(keep_error);
    brt_stream a = uints(four, digits), o = uints(four, digits);
    brt_call((brt_site){"a.br", 9}, &broken,
             (brt_argument[]){HOST(&one), STREAM(a), STREAM(a), STREAM(o)});
    expect_error("cannot build it");

    unsigned values[4];
    streamWrite(o, values);
    expect_error("stream 's' has no contents, since 'axpy' failed at a.br:9");
    CALL(axpy, HOST(&one), STREAM(o), STREAM(a), STREAM(a));
    expect_error("failed at a.br:9");
    expect_uints(a, digits);
    CALL(axpy, HOST(&one), STREAM(a), STREAM(a), STREAM(o));
    expect_uints(o, (unsigned[]){2, 4, 6, 8});
    ck_assert_str_eq(last_error, "");
    brt_release(a), brt_release(o);
}
END_TEST

START_TEST(memory_that_cannot_be_had_is_an_error)
{
    brt_set_error_handler(keep_error);
    brt_stream vast = uints((shape){{1LL << 58, 1, 1, 1}}, digits);
    expect_error("cannot allocate 1152921504606846976 bytes");
    brt_release(vast);
}
END_TEST

static void add_tests(TCase *tests, bool opencl)
{
    tcase_add_test(tests, a_new_stream_reads_as_zeros);
    tcase_add_test(tests, views_are_read_and_written_in_place);
    tcase_add_test(tests, handles_share_and_swap);
    tcase_add_test(tests, iterators_stop_short_of_their_bound);
    tcase_add_test(tests, bad_declarations_give_harmless_null_handles);
    tcase_add_test(tests, a_faulty_call_does_nothing);
    tcase_add_test(tests, small_stored_streams_are_checked_like_any);
    tcase_add_test(tests, memory_that_cannot_be_had_is_an_error);
    if (opencl)
        tcase_add_test(tests, a_failed_build_spoils_only_the_output);
}

int main(void)
{
    return run_tests(add_tests);
}
