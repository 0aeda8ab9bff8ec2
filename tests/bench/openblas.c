/* The OpenBLAS peer. */
#include <cblas.h>
#include <stddef.h>

#include "bench.h"

static void run_dot(const Task *task)
{
    while (keep_timing())
        task->out[0] = cblas_sdot(task->n, task->a, 1, task->b, 1);
}

static void run_transposed(const Task *task)
{
    int n = task->n;
    while (keep_timing())
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, task->a, n, task->b, n, 0,
                    task->out, n);
}

static void run_matmul(const Task *task)
{
    int n = task->n;
    while (keep_timing())
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, task->a, n, task->b, n,
                    0, task->out, n);
}

static void run_matvec(const Task *task)
{
    int n = task->n;
    while (keep_timing())
        cblas_sgemv(CblasRowMajor, CblasNoTrans, n, n, 1, task->a, n, task->b, 1, 0, task->out, 1);
}

void wait_for_work(void)
{
}

const Entry entries[] = {
    {"matmul", "OpenBLAS", run_matmul},
    {"matvec", "OpenBLAS", run_matvec},
    {"dot", "OpenBLAS", run_dot},
    {"transposed", "OpenBLAS", run_transposed},
    {NULL},
};
