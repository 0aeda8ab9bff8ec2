/* The C library's memcpy and memset, as the peers of transfers on the CPU. */
#include <string.h>

#include "bench.h"

static void run_memcpy(const Task *task)
{
    while (keep_timing())
        memcpy(task->out, task->a, task->n * sizeof(float));
}

static void run_memset(const Task *task)
{
    while (keep_timing())
        memset(task->out, FILL_BYTE, task->n * sizeof(float));
}

void wait_for_work(void)
{
}

const Entry entries[] = {
    {"streamCopy", "memcpy", run_memcpy, "copy"},
    {"streamFill", "memset", run_memset, "memset"},
    {"streamRead", "memcpy", run_memcpy, "transfer"},
    {"streamWrite", "memcpy", run_memcpy, "transfer"},
    {NULL},
};
