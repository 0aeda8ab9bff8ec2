/* Maps: lengths, resizing, views, positions, ranges and aliasing. */
#include "kernels.h"

#include "core/request.h"

static unsigned three = 3;
static const shape origin;

static const shape shapes[] = {
    {{0, 1, 1, 1}},    {{1, 1, 1, 1}},     {{3, 1, 1, 1}},       {{16, 1, 1, 1}},
    {{17, 1, 1, 1}},   {{65, 1, 1, 1}},    {{2200003, 1, 1, 1}}, {{1, 70001, 1, 1}},
    {{3, 9001, 1, 1}}, {{301, 203, 1, 1}}, {{9001, 3, 1, 1}},    {{5, 4, 3, 2}},
    {{37, 29, 7, 5}},  {{7, 0, 3, 1}},
};

static size_t resized(shape input, shape launch, size_t index)
{
    shape at = position_in(launch, index);
    for (int d = 0; d < 4; d++)
        at.at[d] = at.at[d] * input.at[d] / launch.at[d];
    return index_in(input, at);
}

static void check_axpy(shape a_size, shape size)
{
    unsigned *a = random_uints(a_size), *b = random_uints(size);
    brt_stream sa = uints(a_size, a), sb = uints(size, b), so = uints(size, NULL);
    CALL(axpy, HOST(&three), STREAM(sa), STREAM(sb), STREAM(so));
    for (size_t i = 0; i < volume(size); i++)
        b[i] += 3 * a[resized(a_size, size, i)];
    expect_uints(so, b);
    brt_release(sa), brt_release(sb), brt_release(so);
    free(a), free(b);
}

START_TEST(every_pair_of_shapes)
{
    for (size_t o = 0; o < COUNT(shapes); o++)
        for (size_t a = 0; a < COUNT(shapes); a++)
            if (a == o || (volume(shapes[a]) > 0 && volume(shapes[a]) + volume(shapes[o]) < 200000))
                check_axpy(shapes[a], shapes[o]);
    check_axpy((shape){{301, 1, 1, 1}}, (shape){{301, 203, 1, 1}});
    check_axpy((shape){{301, 406, 1, 1}}, (shape){{301, 203, 1, 1}});
    check_axpy((shape){{1, 203, 1, 1}}, (shape){{301, 203, 1, 1}});
    check_axpy((shape){{100003, 1, 1, 1}}, (shape){{70001, 1, 1, 1}}); /* products pass 2^32 */
}
END_TEST

/* Numbers a box within a stream, through a view of a view or else as the range of the launch. */
static void check_number(shape size, shape corner, shape part, bool as_range)
{
    unsigned *values = random_uints(size), *widths = calloc(volume(size) + 1, sizeof *widths);
    brt_stream a = uints((shape){{5, 1, 1, 1}}, NULL);
    brt_stream o = uints(size, values), width = uints(size, NULL);
    if (as_range) {
        brt_box range;
        for (int d = 0; d < 4; d++)
            range.origin[d] = (size_t)corner.at[d], range.extent[d] = (size_t)part.at[d];
        brt_given arguments[] = {STREAM(window_of(a)), STREAM(window_of(o)),
                                 STREAM(window_of(width))};
        brt_submit(&(brt_request){BRT_HERE, &number, arguments, .range = &range});
    } else {
        brt_stream outer = brt_domain(BRT_HERE, o, 4, corner.at, size.at);
        brt_stream inner = view(outer, origin, part), other = view(width, corner, part);
        CALL(number, STREAM(a), STREAM(inner), STREAM(other));
        brt_release(outer), brt_release(inner), brt_release(other);
    }
    for (size_t i = 0; i < volume(part); i++) {
        size_t at = index_in(size, plus(corner, position_in(part, i)));
        values[at] += 1 + (unsigned)(as_range ? at : i);
        widths[at] = 1005;
    }
    expect_uints(o, values);
    expect_uints(width, widths);
    brt_release(a), brt_release(o), brt_release(width);
    free(values), free(widths);
}

START_TEST(positions_in_views_and_ranges)
{
    for (size_t i = 0; i < COUNT(shapes); i++) {
        shape size = shapes[i], corner, part;
        for (int d = 0; d < 4; d++) {
            corner.at[d] = size.at[d] / 3;
            part.at[d] = (size.at[d] + 1) / 2;
        }
        check_number(size, origin, size, false);
        check_number(size, corner, part, false);
        check_number(size, corner, part, true);
    }
}
END_TEST

/* One view of a stream is computed from another, which it may overlap. */
static void check_shift(shape size, shape from, shape to, shape part)
{
    unsigned *old = random_uints(size), *expected = malloc(volume(size) * sizeof *old);
    memcpy(expected, old, volume(size) * sizeof *old);
    brt_stream s = uints(size, old), source = view(s, from, part), target = view(s, to, part);
    CALL(axpy, HOST(&three), STREAM(source), STREAM(target), STREAM(target));
    for (size_t i = 0; i < volume(part); i++)
        expected[index_in(size, plus(to, position_in(part, i)))] +=
            3 * old[index_in(size, plus(from, position_in(part, i)))];
    expect_uints(s, expected);
    brt_release(s), brt_release(source), brt_release(target);
    free(old), free(expected);
}

START_TEST(overlapping_views_read_old_values)
{
    shape line = {{100001, 1, 1, 1}}, grid = {{700, 90, 1, 1}}, step = {{1, 1, 0, 0}};
    check_shift(line, origin, origin, line);
    check_shift(line, origin, (shape){{1}}, (shape){{100000, 1, 1, 1}});
    check_shift(line, (shape){{1}}, origin, (shape){{100000, 1, 1, 1}});
    check_shift(grid, origin, step, (shape){{699, 89, 1, 1}});
    check_shift(grid, step, origin, (shape){{5, 89, 1, 1}});
    check_shift(grid, origin, (shape){{350}}, (shape){{350, 90, 1, 1}});
    check_shift((shape){{5, 4, 3, 3}}, origin, (shape){{1, 1, 1, 1}}, (shape){{3, 3, 2, 2}});
}
END_TEST

START_TEST(a_gather_of_the_output_reads_old_values)
{
    shape size = {{333, 222, 1, 1}}, row = {{333, 1, 1, 1}};
    size_t count = volume(size);
    unsigned *old = random_uints(size), *turned = malloc(count * sizeof *old);
    for (size_t i = 0; i < count; i++)
        turned[i] = old[count - 1 - i];
    brt_stream s = uints(size, old), first_row = view(s, origin, row);
    CALL(turn, STREAM(s), STREAM(s));
    expect_uints(s, turned);
    expect_uints(first_row, turned); /* it follows its stream to the new buffer */
    CALL(turn, STREAM(first_row), STREAM(first_row));
    memcpy(turned, old + count - 333, 333 * sizeof *old);
    expect_uints(s, turned);
    brt_release(s), brt_release(first_row);
    free(old), free(turned);
}
END_TEST

START_TEST(a_host_array_is_copied_at_the_call)
{
    unsigned array[] = {1, 2, 3, 4, 5, 6};
    brt_stream o = uints((shape){{3, 2, 1, 1}}, NULL);
    CALL(turn, HOST(array), STREAM(o));
    memset(array, 0, sizeof array);
    expect_uints(o, (unsigned[]){6, 5, 4, 3, 2, 1});
    brt_release(o);
}
END_TEST

START_TEST(a_scatter_may_run_beyond_its_stream)
{
    brt_stream s = uints((shape){{5, 1, 1, 1}}, NULL);
    CALL(stamp, HOST(&three), STREAM(s));
    expect_uints(s, (unsigned[]){3, 4, 0, 0, 0});
    brt_given arguments[] = {HOST(&three), STREAM(window_of(s))};
    brt_submit(
        &(brt_request){BRT_HERE, &stamp, arguments, .range = &(brt_box){{6}, {100, 1, 1, 1}}});
    expect_uints(s, (unsigned[]){3, 4, 0, 6, 7});
    brt_release(s);
}
END_TEST

static void add_tests(TCase *tests, bool opencl)
{
    (void)opencl;
    tcase_add_test(tests, every_pair_of_shapes);
    tcase_add_test(tests, positions_in_views_and_ranges);
    tcase_add_test(tests, overlapping_views_read_old_values);
    tcase_add_test(tests, a_gather_of_the_output_reads_old_values);
    tcase_add_test(tests, a_host_array_is_copied_at_the_call);
    tcase_add_test(tests, a_scatter_may_run_beyond_its_stream);
}

int main(void)
{
    return run_tests(add_tests);
}
