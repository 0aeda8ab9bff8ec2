/* The C library's memcpy, as the peer of transfers on the CPU. */
#include <string.h>

#include "bench.h"

static void run_memcpy(const Task *task)
{
    while (keep_timing())
        memcpy(task->out, task->a, task->n * sizeof(float));
}

void wait_for_work(void)
{
}

const Entry entries[] = {
    {"streamRead", "memcpy", run_memcpy, "transfer"},
    {"streamWrite", "memcpy", run_memcpy, "transfer"},
    {NULL},
};
