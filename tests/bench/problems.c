/* The problems of the benchmark. Each answer is one element of `out`, computed in doubles. */
#include "problems.h"

#include <math.h>
#include <string.h>

static double copy(const Task *task, size_t i)
{
    return task->a[i];
}

static double saxpy(const Task *task, size_t i)
{
    return (double)ALPHA * task->a[i] + task->b[i];
}

static double dot(const float *a, const float *b, size_t stride_of_b, size_t n)
{
    double total = 0;
    for (size_t k = 0; k < n; k++)
        total += (double)a[k] * b[k * stride_of_b];
    return total;
}

static double sum(const Task *task, size_t i)
{
    static const float one = 1;
    return dot(task->a + i, &one, 0, task->n);
}

/* European options from spot a, strike b and years c: all the calls, then all the puts. */
static double black_scholes(const Task *task, size_t i)
{
    size_t option = i % task->n;
    double spot = task->a[option], strike = task->b[option], years = task->c[option];
    double spread = VOLATILITY * sqrt(years), discounted = strike * exp(-RATE * years);
    double d = log(spot / discounted) / spread + spread / 2;
    double call = (spot * erfc(-d / sqrt(2)) - discounted * erfc((spread - d) / sqrt(2))) / 2;
    return i == option ? call : call - spot + discounted;
}

/* Escape counts over [-2, 1) by [-1, 1). */
static double mandelbrot(const Task *task, size_t i)
{
    size_t row = i / task->n, column = i % task->n;
    double cx = -2 + 3.0 * (double)column / task->n, cy = -1 + 2.0 * (double)row / task->n;
    double x = 0, y = 0;
    int steps = 0;
    for (; steps < MANDELBROT_LIMIT && x * x + y * y <= 4; steps++) {
        double next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    return steps;
}

/* Accelerations (x, y, z, 0) of bodies (x, y, z, mass). */
static double nbody(const Task *task, size_t i)
{
    const float *self = task->a + i / 4 * 4;
    double total = 0;
    for (const float *other = task->a; other < task->a + 4 * (size_t)task->n; other += 4) {
        double d[4] = {other[0] - self[0], other[1] - self[1], other[2] - self[2], 0};
        double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + SOFTENING;
        total += d[i % 4] * other[3] / (square * sqrt(square));
    }
    return total;
}

/* The mean of a cell and its four neighbours, clamped at the edges. */
static double stencil(const Task *task, size_t i)
{
    const float *a = task->a;
    size_t n = task->n, x = i % n, y = i / n;
    return 0.2 * ((double)a[i] + a[i - (x > 0)] + a[i + (x < n - 1)] + a[i - (y > 0) * n] +
                  a[i + (y < n - 1) * n]);
}

static double matmul(const Task *task, size_t i)
{
    size_t n = task->n;
    return dot(task->a + i / n * n, task->b + i % n, n, n);
}

static double matvec(const Task *task, size_t i)
{
    return dot(task->a + i * task->n, task->b, 1, task->n);
}

/* clang-format off */
static const Problem problems[] = {
    {"copy", "saxpy", {1 << 16, 1 << 25, 1 << 28}, .a = {1, 1}, .out = {1, 1},
     .work = {8, 1}, "GB/s", copy, 0},
    {"saxpy", .n = {1 << 16, 1 << 25, 1 << 28}, .a = {1, 1}, .b = {1, 1}, .out = {1, 1},
     .work = {12, 1}, "GB/s", saxpy, 1e-6},
    {"sum", .n = {1 << 16, 1 << 25, 1 << 28}, .a = {1, 1}, .out = {1, 0},
     .work = {4, 1}, "GB/s", sum, 1e-5},
    {"blackscholes", .n = {1 << 12, 1 << 22, 1 << 25}, .a = {1, 1}, .b = {1, 1}, .c = {1, 1},
     .out = {2, 1}, .work = {1, 1}, "Goption/s", black_scholes, 1e-5},
    {"mandelbrot", .n = {128, 1024, 4096}, .out = {1, 2},
     .work = {1, 2}, "Gpixel/s", mandelbrot, 1e-2},
    {"nbody", .n = {256, 8192, 65536}, .a = {4, 1}, .out = {4, 1},
     .work = {1, 2}, "Gpair/s", nbody, 1e-4},
    {"stencil", .n = {128, 4096, 8192}, .a = {1, 2}, .out = {1, 2},
     .work = {8, 2}, "GB/s", stencil, 1e-6},
    {"matmul", .n = {128, 1024, 4096}, .a = {1, 2}, .b = {1, 2}, .out = {1, 2},
     .work = {2, 3}, "GFLOP/s", matmul, 1e-5},
    {"matvec", .n = {128, 4096, 16384}, .a = {1, 2}, .b = {1, 1}, .out = {1, 1},
     .work = {4, 2}, "GB/s", matvec, 1e-5},
};
/* clang-format on */

const Problem *find_problem(const char *name)
{
    for (size_t i = 0; i < sizeof problems / sizeof problems[0]; i++)
        if (strcmp(problems[i].name, name) == 0)
            return &problems[i];
    return NULL;
}
