/* Uniformly random keys, and their order by qsort. */
#include "keys.h"

#include <stdio.h>
#include <stdlib.h>

#include "arrays.h"

static size_t count;
static unsigned *keys, *positions;
static uint64_t *sorted; /* each key above its position, which so breaks ties */

static void *resize(void *array, size_t bytes)
{
    void *resized = realloc(array, bytes);
    if (!resized) {
        fputs("out of memory\n", stderr);
        exit(1);
    }
    return resized;
}

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void make_keys(const Task *task)
{
    if (count == (size_t)task->n)
        return;
    count = task->n;
    keys = resize(keys, count * sizeof *keys);
    positions = resize(positions, count * sizeof *positions);
    sorted = resize(sorted, count * sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        keys[i] = random_bits(4, i);
        positions[i] = i;
        sorted[i] = (uint64_t)keys[i] << 32 | i;
    }
    qsort(sorted, count, sizeof *sorted, by_value);
}

const unsigned *unsorted_keys(const Task *task)
{
    make_keys(task);
    return keys;
}

const unsigned *key_positions(const Task *task)
{
    make_keys(task);
    return positions;
}

static float half_of(uint32_t number, size_t index)
{
    return (float)(index % 2 ? number >> 16 : number & 0xffff);
}

void deliver_uints(const Task *task, const unsigned *results)
{
    for (size_t i = 0; i < 2 * (size_t)task->n; i++)
        task->out[i] = half_of(results[i / 2], i);
}

double sorted_key(const Task *task, size_t index)
{
    make_keys(task);
    return half_of(sorted[index / 2] >> 32, index);
}

double sorted_position(const Task *task, size_t index)
{
    make_keys(task);
    return half_of(sorted[index / 2], index);
}
