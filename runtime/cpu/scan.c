/* Runs a scan in three steps: the total of each block, a scan of those, and a scan of each block
 * from there. The blocks depend only on the length, never on the threads. */
#include "cpu/cpu.h"

#include <limits.h>
#include <stdint.h>

enum { MOST_BLOCKS = 1024, LEAST_BLOCK = 8192 };

static unsigned saturate(uint64_t sum)
{
    return sum < UINT_MAX ? (unsigned)sum : UINT_MAX;
}

static unsigned total_run(const unsigned *values, size_t count)
{
    enum { LANES = 16 }; /* a fixed trip count, which compilers vectorise at -O2 */
    uint64_t sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sum += values[i + lane];
    for (; i < count; i++)
        sum += values[i];
    return saturate(sum);
}

static void scan_run(unsigned *values, size_t count, unsigned carry)
{
    typedef unsigned four __attribute__((vector_size(4 * sizeof(unsigned)), aligned(4), may_alias));
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        four own = *(four *)&values[i];
        four sums = own + (four){0, own[0], own[1], own[2]};
        sums += (four){0, 0, sums[0], sums[1]};
        *(four *)&values[i] = sums - own + carry;
        carry += sums[3];
    }
    for (; i < count; i++) {
        unsigned own = values[i];
        values[i] = carry;
        carry += own;
    }
}

typedef struct blocks {
    unsigned *values, *carries;
    size_t count, length;
    bool stores;
} blocks;

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is that of a job */
static void run_blocks(const void *context, size_t first, size_t end, char *scratch)
{
    (void)scratch;
    const blocks *self = context;
    for (size_t block = first; block < end; block++) {
        size_t at = block * self->length, length = brt_min(self->length, self->count - at);
        if (self->stores)
            scan_run(self->values + at, length, self->carries[block]);
        else
            self->carries[block] = total_run(self->values + at, length);
    }
}

bool brt_cpu_scan(const brt_scan *scan, brt_error *error)
{
    unsigned carries[MOST_BLOCKS];
    blocks self = {
        .values = scan->values->memory,
        .carries = carries,
        .count = scan->count,
        .length = brt_max(brt_divide_up(scan->count, MOST_BLOCKS), LEAST_BLOCK),
    };
    brt_job job = {
        .run = run_blocks,
        .context = &self,
        .count = brt_divide_up(self.count, self.length),
        .cost = self.length,
        .multiple = 1,
    };
    brt_pool *pool = brt_cpu_pool(scan->values->device);
    if (!brt_pool_run(pool, &job, error))
        return false;
    unsigned total = saturate((uint64_t)*scan->carry + total_run(carries, job.count));
    scan_run(carries, job.count, *scan->carry);
    *scan->carry = total;
    self.stores = true;
    return brt_pool_run(pool, &job, error);
}
