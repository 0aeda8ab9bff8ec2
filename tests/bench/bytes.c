#include "bytes.h"

#include <string.h>

#include "arrays.h"

static Array memory;
static size_t count, counts[BINS];

const unsigned char *random_bytes(const Task *task)
{
    size_t n = (size_t)task->n;
    unsigned char *bytes = (unsigned char *)reserve(&memory, n / sizeof(float) + 1);
    if (count == n)
        return bytes;
    count = n;
    memset(counts, 0, sizeof counts);
    for (size_t i = 0; i < n; i++)
        counts[bytes[i] = random_bits(5, i) >> 24]++;
    return bytes;
}

double byte_count(const Task *task, size_t value)
{
    random_bytes(task);
    return (double)counts[value];
}
