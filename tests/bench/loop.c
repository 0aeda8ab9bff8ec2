/* The peers of scans and histograms on the CPU: the loops that anyone would write. */
#include <stddef.h>

#include "bytes.h"

/* Out of line, so that no run is left out as a repeat of the last. */
static __attribute__((noinline)) void scan(float *sums, const float *values, size_t count)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sums[i] = sum += values[i];
}

static void run_scan(const Task *task)
{
    while (keep_timing())
        scan(task->out, task->a, task->n);
}

static void run_scan_rows(const Task *task)
{
    while (keep_timing())
        for (size_t at = 0; at < (size_t)task->n; at += SCAN_ROW)
            scan(task->out + at, task->a + at, SCAN_ROW);
}

static void run_histogram(const Task *task)
{
    const unsigned char *bytes = random_bytes(task);
    while (keep_timing()) {
        unsigned counts[BINS] = {0};
        for (int i = 0; i < task->n; i++)
            counts[bytes[i]]++;
        for (int i = 0; i < BINS; i++)
            task->out[i] = (float)counts[i];
    }
}

void wait_for_work(void)
{
}

const Entry entries[] = {
    {"scan", "loop", run_scan},
    {"scan-medium", "loop", run_scan},
    {"scan-rows", "loop", run_scan_rows},
    {"histogram", "loop", run_histogram},
    {NULL},
};
