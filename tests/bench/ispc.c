/* The ISPC peer: spreads the functions of kernels.ispc over OpenMP's threads. It is built once for
 * each ISPC target, which TARGET names. */
#include <stddef.h>

#include "bench.h"
#include "everyday/everyday.h"
#include "kernels_ispc.h"

enum { ELEMENTS = 1 << 16, POINTS = 1 << 12, BODIES = 256, ROWS = 8, SHORT_ROWS = 128 };

static int range_end(int start, int step, int n)
{
    return start + step < n ? start + step : n;
}

/* Times function(lo, hi, ...) over ranges of `step` that cover the task's n. */
#define TIME_RANGES(step, function, ...)                                                           \
    while (keep_timing()) {                                                                        \
        _Pragma("omp parallel for schedule(dynamic)") for (int lo = 0; lo < task->n; lo += (step)) \
            function(lo, range_end(lo, step, task->n), __VA_ARGS__);                               \
    }

static void run_saxpy(const Task *task)
{
    TIME_RANGES(ELEMENTS, saxpy_range, ALPHA, task->a, task->b, task->out)
}

static void run_sum(const Task *task)
{
    while (keep_timing()) {
        float total = 0;
#pragma omp parallel for reduction(+ : total)
        for (int lo = 0; lo < task->n; lo += ELEMENTS)
            total += sum_range(lo, range_end(lo, ELEMENTS, task->n), task->a);
        task->out[0] = total;
    }
}

static void run_black_scholes(const Task *task)
{
    TIME_RANGES(ELEMENTS, blackscholes_range, RATE, VOLATILITY, task->a, task->b, task->c,
                task->out, task->out + task->n)
}

static void run_mandelbrot(const Task *task)
{
    TIME_RANGES(ROWS, mandelbrot_range, task->n, task->n, MANDELBROT_LIMIT, task->out)
}

static void run_nbody(const Task *task)
{
    TIME_RANGES(BODIES, nbody_range, task->n, SOFTENING, task->a, task->out)
}

static void run_stencil(const Task *task)
{
    TIME_RANGES(ROWS, stencil_range, task->n, task->n, task->a, task->out)
}

static void run_matmul(const Task *task)
{
    TIME_RANGES(ROWS, matmul_range, task->n, task->a, task->b, task->out)
}

static void run_matvec(const Task *task)
{
    TIME_RANGES(ROWS, matvec_range, task->n, task->a, task->b, task->out)
}

static void run_min_plus(const Task *task)
{
    TIME_RANGES(ROWS, min_plus_range, task->n, task->a, task->b, task->out)
}

static void run_transposed(const Task *task)
{
    TIME_RANGES(ROWS, transposed_range, task->n, task->a, task->b, task->out)
}

static void run_convolution(const Task *task)
{
    TIME_RANGES(ROWS, convolution_range, task->n, task->a, task->b, task->out)
}

static void run_k_means(const Task *task)
{
    TIME_RANGES(POINTS, k_means_range, CLUSTERS, task->a, task->b, task->out)
}

static void run_argmin(const Task *task)
{
    TIME_RANGES(SHORT_ROWS, argmin_range, ARGMIN_ROW, task->a, task->out)
}

void wait_for_work(void)
{
}

#define LABEL "ISPC:" TARGET

const Entry entries[] = {
    {"saxpy", LABEL, run_saxpy},
    {"sum", LABEL, run_sum},
    {"blackscholes", LABEL, run_black_scholes},
    {"mandelbrot", LABEL, run_mandelbrot},
    {"nbody", LABEL, run_nbody},
    {"stencil", LABEL, run_stencil},
    {"matmul", LABEL, run_matmul},
    {"matvec", LABEL, run_matvec},
    {"minplus", LABEL, run_min_plus},
    {"transposed", LABEL, run_transposed},
    {"convolution", LABEL, run_convolution},
    {"kmeans", LABEL, run_k_means},
    {"argmin", LABEL, run_argmin},
    {NULL},
};
