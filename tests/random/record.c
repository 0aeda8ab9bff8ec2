/* The reference's main: makes up the inputs, and writes each program's tape. Prints how many
 * elements are to be checked, and how many of them are open. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "streams.h"

#define PICK(table, random) (table)[(random) % (sizeof(table) / sizeof *(table))]

static FILE *tape;
static int64_t checked, left_open;

/* SplitMix64. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static Cell awkward(Scalar scalar, uint64_t *state)
{
    static const double reals[] = {
        0,     -0.0,   NAN,    INFINITY, -INFINITY, 0.5,     -0.5,   2.5,    0.74, 0.75,  -0.26,
        255.5, 0x1p23, 0x1p24, -0x1p24,  0x1p31,    -0x1p31, 0x1p32, 0x1p63, 1e30, 1e-10, 0x1p64};
    uint64_t kind = next_random(state), bits = next_random(state);
    int shift = (int)(kind / 2 % (8 * size_of(scalar)));
    if (is_floating(scalar))
        return real(scalar,
                    kind % 2 ? PICK(reals, bits) : ldexp((double)(int64_t)bits, shift - 66));
    uint64_t near_power = ((uint64_t)1 << shift) - bits % 2;
    return whole(scalar, kind % 2 ? bits : bits & 2 ? near_power : -near_power);
}

static Cell make_up(Scalar scalar, Style style, int64_t index, uint64_t *state)
{
    uint64_t bits = next_random(state);
    double steps = steps_of_fixed(scalar);
    if (steps)
        return real(FLOAT, (double)(bits % (uint64_t)(steps + 1)) / steps);
    if (scalar == BOOL)
        return whole(BOOL, bits % 2);
    if (style == OFFSETS)
        return whole(scalar, 6 * index + 300 * ((index + 80) / 97) + bits % 10);
    if (style == WILD && bits >> 62)
        return awkward(scalar, state);
    if (style == QUARTERS && is_floating(scalar))
        return real(scalar, (double)(bits % 96) / 4 - 8);
    return convert(LONG, scalar, (Cell){.i = style == RAMP ? index : (int64_t)(bits % 20) - 5});
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static Record describe(View view)
{
    Record record = {.layout = view.stream->layout,
                     .count = volume(view.box.extents),
                     .is_count_open = view.stream->is_count_open};
    size_t alignment = 1;
    for (int i = 0; i < record.layout.leaves; i++) {
        size_t size = size_of(record.layout.scalars[i]);
        record.offsets[i] = round_up(record.size, size);
        record.size = record.offsets[i] + size;
        alignment = size > alignment ? size : alignment;
    }
    record.size = round_up(record.size, alignment);
    return record;
}

static void pack(char *place, Scalar scalar, Cell cell)
{
    if (steps_of_fixed(scalar))
        cell.i = lrint(cell.f * steps_of_fixed(scalar));
    if (scalar == FLOAT)
        memcpy(place, &(float){(float)cell.f}, sizeof(float));
    else /* little-endian */
        memcpy(place, &cell, size_of(scalar));
}

/* Returns the number of open elements. */
static int64_t write_record(View view)
{
    Record record = describe(view);
    char *bytes = calloc(record.count + 1, record.size + 1);
    if (!bytes)
        abort();
    char *flags = bytes + record.count * record.size;
    int64_t open = 0;
    for (size_t i = 0; i < record.count; i++) {
        const Element *element = nth_element(view, (int64_t)i);
        for (int leaf = 0; leaf < record.layout.leaves; leaf++)
            pack(bytes + i * record.size + record.offsets[leaf], record.layout.scalars[leaf],
                 element->leaves[leaf]);
        flags[i] = (char)(element->is_open || record.is_count_open);
        open += flags[i];
    }
    fwrite(&record, sizeof record, 1, tape);
    fwrite(bytes, record.size + 1, record.count, tape);
    free(bytes);
    return open;
}

void load(View view, Style style, uint64_t seed)
{
    const Layout *layout = &view.stream->layout;
    for (int64_t i = 0; i < volume(view.box.extents); i++) {
        Element *element = nth_element(view, i);
        element->is_open = false;
        for (int leaf = 0; leaf < layout->leaves; leaf++)
            element->leaves[leaf] = make_up(layout->scalars[leaf], style, i, &seed);
    }
    write_record(view);
}

void check(View view)
{
    checked += volume(view.box.extents);
    left_open += write_record(view);
}

int main(void)
{
    for (const Program *program = programs; program->seed; program++) {
        char path[64];
        snprintf(path, sizeof path, "%s.tape", program->seed);
        if (!(tape = fopen(path, "wb"))) {
            perror(path);
            return 1;
        }
        program->run();
        release_streams();
        if (ferror(tape) || fclose(tape) != 0) {
            perror(path);
            return 1;
        }
    }
    printf("%lld %lld\n", (long long)checked, (long long)left_open);
    return 0;
}
