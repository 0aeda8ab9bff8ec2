/* The problems of the benchmark. Each answer is one element of `out`, computed in doubles. */
#include "problems.h"

#include <math.h>
#include <string.h>

#include "bytes.h"
#include "keys.h"

static double copy(const Task *task, size_t i)
{
    return task->a[i];
}

static double fill(const Task *task, size_t i)
{
    (void)task, (void)i;
    return ALPHA;
}

static double fill_bytes(const Task *task, size_t i)
{
    (void)task, (void)i;
    float value;
    memset(&value, FILL_BYTE, sizeof value);
    return value;
}

static double saxpy(const Task *task, size_t i)
{
    return (double)ALPHA * task->a[i] + task->b[i];
}

static double inner_product(const float *a, const float *b, size_t stride_of_b, size_t n)
{
    double total = 0;
    for (size_t k = 0; k < n; k++)
        total += (double)a[k] * b[k * stride_of_b];
    return total;
}

static double sum(const Task *task, size_t i)
{
    static const float one = 1;
    return inner_product(task->a + i, &one, 0, task->n);
}

static double dot(const Task *task, size_t i)
{
    return inner_product(task->a + i, task->b + i, 1, task->n);
}

/* Too many are asked for to sum each from the start, so the sums of whole blocks are kept. Every
 * problem has the same first values. */
static double scan(const Task *task, size_t i)
{
    enum { BLOCK = 1 << 12, MOST_BLOCKS = 1 << 16 };
    static const float one = 1;
    static double before[MOST_BLOCKS];
    static size_t known;
    for (; known < i / BLOCK; known++)
        before[known + 1] = before[known] + inner_product(task->a + known * BLOCK, &one, 0, BLOCK);
    return before[i / BLOCK] + inner_product(task->a + i - i % BLOCK, &one, 0, i % BLOCK + 1);
}

static double scan_rows(const Task *task, size_t i)
{
    static const float one = 1;
    return inner_product(task->a + i - i % SCAN_ROW, &one, 0, i % SCAN_ROW + 1);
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
    size_t width = task->width, depth = task->depth;
    return inner_product(task->a + i / width * depth, task->b + i % width, width, depth);
}

static double matvec(const Task *task, size_t i)
{
    return inner_product(task->a + i * task->n, task->b, 1, task->n);
}

/* a times the transpose of b. */
static double transposed(const Task *task, size_t i)
{
    size_t n = task->n;
    return inner_product(task->a + i / n * n, task->b + i % n * n, 1, n);
}

static double min_plus(const Task *task, size_t i)
{
    size_t n = task->n;
    double least = INFINITY;
    for (size_t k = 0; k < n; k++)
        least = fmin(least, (double)task->a[i / n * n + k] + task->b[k * n + i % n]);
    return least;
}

static size_t clamp(long index, long n)
{
    return index < 0 ? 0 : index < n ? index : n - 1;
}

/* The image a under the filter b, clamped at the edges. */
static double convolution(const Task *task, size_t i)
{
    long n = task->n, x = (long)i % n, y = (long)i / n;
    const float *weight = task->b;
    double total = 0;
    for (int dy = -FILTER_RADIUS; dy <= FILTER_RADIUS; dy++)
        for (int dx = -FILTER_RADIUS; dx <= FILTER_RADIUS; dx++)
            total += (double)*weight++ * task->a[clamp(y + dy, n) * n + clamp(x + dx, n)];
    return total;
}

/* For each of the points a, in four dimensions, the index of the nearest of the centres b. */
static double k_means(const Task *task, size_t i)
{
    double least = INFINITY;
    int nearest = 0;
    for (int centre = 0; centre < CLUSTERS; centre++) {
        double square = 0;
        for (int d = 0; d < 4; d++)
            square += pow((double)task->a[4 * i + d] - task->b[4 * centre + d], 2);
        if (square < least) {
            least = square;
            nearest = centre;
        }
    }
    return nearest;
}

/* clang-format off */
#define SAXPY saxpy, 1e-6, "GB/s", {.n = 12}, .a.n = 1, .b.n = 1, .out.n = 1
#define SUM sum, 1e-5, "GB/s", {.n = 4}, .a.n = 1, .out.one = 1
#define SCAN "GB/s", {.n = 8}, .a.n = 1, .out.n = 1
#define FILL 0, "GB/s", {.n = 4}, .out.n = 1
#define SORT 0, "Gkey/s", {.n = 1}, .out.n = 2
#define PRODUCT "GFLOP/s", {.n3 = 2}, .a.n2 = 1, .b.n2 = 1, .out.n2 = 1

static const Problem problems[] = {
    {"saxpy", {1 << 16, 1 << 25, 1 << 28}, SAXPY},
    {"copy", {1 << 16, 1 << 25, 1 << 28}, copy, 0, "GB/s", {.n = 8}, .a.n = 1, .out.n = 1},
    {"sum", {1 << 16, 1 << 25, 1 << 28}, SUM},
    {"dot", {1 << 16, 1 << 25, 1 << 28}, dot, 1e-4, "GB/s", {.n = 8},
     .a.n = 1, .b.n = 1, .out.one = 1},
    {"blackscholes", {1 << 12, 1 << 22, 1 << 25}, black_scholes, 1e-5, "Goption/s", {.n = 1},
     .a.n = 1, .b.n = 1, .c.n = 1, .out.n = 2},
    {"mandelbrot", {128, 1024, 4096}, mandelbrot, 1e-2, "Gpixel/s", {.n2 = 1}, .out.n2 = 1},
    {"nbody", {256, 8192, 65536}, nbody, 1e-4, "Gpair/s", {.n2 = 1}, .a.n = 4, .out.n = 4},
    {"stencil", {128, 4096, 8192}, stencil, 1e-6, "GB/s", {.n2 = 8}, .a.n2 = 1, .out.n2 = 1},
    {"matmul", {128, 1024, 4096}, matmul, 1e-5, PRODUCT},
    {"matvec", {128, 4096, 16384}, matvec, 1e-5, "GB/s", {.n2 = 4},
     .a.n2 = 1, .b.n = 1, .out.n = 1},
    {"minplus", {128, 1024, 4096}, min_plus, 1e-6, PRODUCT},
    {"transposed", {128, 512, 2048}, transposed, 1e-5, PRODUCT},
    {"convolution", {128, 2048, 8192}, convolution, 1e-6, "Gpixel/s", {.n2 = 1},
     .a.n2 = 1, .b.one = FILTER_SIDE * FILTER_SIDE, .out.n2 = 1},
    {"kmeans", {1 << 10, 1 << 18, 1 << 22}, k_means, 1e-3, "Gpair/s", {.n = CLUSTERS},
     .a.n = 4, .b.one = 4 * CLUSTERS, .out.n = 1},
    {"scan", {1 << 16, 1 << 14, 1 << 28}, scan, 1e-5, SCAN},
    {"scan-medium", {1 << 16, 1 << 22, 1 << 22}, scan, 1e-4, SCAN},
    {"scan-rows", {SCAN_ROW << 8, SCAN_ROW << 18, SCAN_ROW << 21}, scan_rows, 1e-6, SCAN},
    {"fill", {1 << 16, 1 << 25, 1 << 28}, fill, FILL},
    {"memset", {1 << 16, 1 << 25, 1 << 28}, fill_bytes, FILL},
    {"sort", {1 << 16, 1 << 24, 1 << 24}, sorted_key, SORT},
    {"sortby", {1 << 16, 1 << 24, 1 << 24}, sorted_position, SORT},
    {"sort-small", {1000, 10000, 10000}, sorted_key, SORT},
    {"histogram", {1 << 16, 1 << 26, 1 << 28}, byte_count, 0, "GB/s", {.n = 1}, .out.one = BINS},
    {"transfer", {1 << 16, 1 << 28, 1 << 28}, copy, 0, "GB/s", {.n = 4}, .a.n = 1, .out.n = 1},
    {"tiny", {16, 16, 16}, saxpy, 1e-6, "Mcall/s", {.one = 1000}, .a.n = 1, .b.n = 1, .out.n = 1},

    {"saxpy-even", {1 << 16, 1 << 25, 1 << 25}, SAXPY},
    {"saxpy-odd", {(1 << 16) - 39, (1 << 25) - 39, (1 << 25) - 39}, SAXPY},
    {"sum-even", {1 << 16, 1 << 25, 1 << 25}, SUM},
    {"sum-odd", {(1 << 16) - 39, (1 << 25) - 39, (1 << 25) - 39}, SUM},
    {"matmul-even", {128, 1024, 1024}, matmul, 1e-5, PRODUCT},
    {"matmul-odd", {100, 1000, 1000}, matmul, 1e-5, "GFLOP/s", {.n3 = 2, .n = -2},
     .a = {.n2 = 1, .n = 1}, .b = {.n2 = 1, .one = -1}, .out = {.n2 = 1, .n = -1}, .skew = 1},
    {"onefold", {1 << 14, 1 << 24, 1 << 24}, SAXPY},
    {"tenfold", {10 << 14, 10 << 24, 10 << 24}, SAXPY},
    {NULL},
};
/* clang-format on */

static const Problem *find_among(const Problem *problem, const char *name)
{
    while (problem->name && strcmp(problem->name, name) != 0)
        problem++;
    return problem->name ? problem : NULL;
}

const Problem *find_problem(const char *name)
{
    const Problem *problem = find_among(problems, name);
    return problem ? problem : find_among(everyday_problems, name);
}
