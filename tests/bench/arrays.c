/* Arrays have up to a gibibyte, so several threads go over them. */
#include "arrays.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, THREADS = 16 };

typedef struct Part {
    float *floats;
    size_t first, end;
    uint64_t seed;
} Part;

/* Returns whether every part gave NULL. */
static bool in_parts(void *(*function)(void *), float *floats, size_t count, uint64_t seed)
{
    Part parts[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        parts[i] = (Part){floats, count * i / THREADS, count * (i + 1) / THREADS, seed};
        if (pthread_create(&threads[i], NULL, function, &parts[i]) != 0) {
            fputs("cannot start a thread\n", stderr);
            exit(1);
        }
    }
    bool all_null = true;
    for (size_t i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        all_null &= !result;
    }
    return all_null;
}

uint32_t random_bits(uint64_t seed, uint64_t index)
{
    uint64_t bits = ((seed << 32) + index + 1) * 0x9e3779b97f4a7c15u;
    return (uint32_t)(((bits ^ bits >> 32) * 6364136223846793005u) >> 32);
}

static void *write_randoms(void *argument)
{
    Part part = *(Part *)argument;
    for (size_t i = part.first; i < part.end; i++)
        part.floats[i] = 0.5f + (float)(random_bits(part.seed, i) >> 9) * 0x1p-23f;
    return NULL;
}

/* Peers work in these arrays, so they get huge pages, as large streams do. */
float *reserve(Array *array, size_t count)
{
    if (count <= array->count)
        return array->floats;
    size_t bytes = (count * sizeof(float) / HUGE_PAGE + 1) * HUGE_PAGE;
    free(array->floats);
    array->floats = aligned_alloc(HUGE_PAGE, bytes);
    array->count = count;
    if (!array->floats) {
        perror("aligned_alloc");
        exit(1);
    }
    madvise(array->floats, bytes, MADV_HUGEPAGE);
    in_parts(write_randoms, array->floats, count, array->seed);
    return array->floats;
}

static void *write_nans(void *argument)
{
    Part part = *(Part *)argument;
    for (size_t i = part.first; i < part.end; i++)
        part.floats[i] = NAN;
    return NULL;
}

void fill_with_nans(float *floats, size_t count)
{
    in_parts(write_nans, floats, count, 0);
}

static void *find_infinite(void *argument)
{
    Part part = *(Part *)argument;
    for (size_t i = part.first; i < part.end; i++)
        if (!isfinite(part.floats[i]))
            return &part.floats[i];
    return NULL;
}

bool are_finite(float *floats, size_t count)
{
    return in_parts(find_infinite, floats, count, 0);
}
