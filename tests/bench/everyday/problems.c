/* The everyday problems. Each answer is one element of `out`, computed in doubles. */
#include "problems.h"

#include "everyday.h"

static double transpose(const Task *task, size_t i)
{
    size_t n = task->n;
    return task->a[i % n * n + i / n];
}

/* The place of the first of the least values in each of n rows. */
static double argmin(const Task *task, size_t i)
{
    const float *row = task->a + i * ARGMIN_ROW;
    int place = 0;
    for (int x = 1; x < ARGMIN_ROW; x++)
        if (row[x] < row[place])
            place = x;
    return place;
}

/* A layer of a neural network: n padded images a, [n][channel][y][x], under the 3 by 3 filters b,
 * [output channel][input channel][y][x]. */
static double convolution_layer(const Task *task, size_t i)
{
    size_t x = i % IMAGE_SIDE, y = i / IMAGE_SIDE % IMAGE_SIDE, plane = i / IMAGE_SIDE / IMAGE_SIDE;
    const float *weight = task->b + plane % CHANNELS * CHANNELS * 9;
    double total = 0;
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        size_t top = (plane - plane % CHANNELS + channel) * PADDED_SIDE + y;
        for (int tap = 0; tap < 9; tap++)
            total += (double)*weight++ * task->a[(top + tap / 3) * PADDED_SIDE + x + tap % 3];
    }
    return total;
}

/* The bytes of a are the red, green and blue of n pixels. */
static double grey(const Task *task, size_t i)
{
    const unsigned char *pixel = (const unsigned char *)task->a + 3 * i;
    return (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2] + 128) >> 8;
}

/* One step of a lattice-Boltzmann fluid on a torus, [y][x][direction]. Each cell pulls its
 * populations from its neighbours, and relaxes them towards their equilibrium. */
static double lattice_boltzmann(const Task *task, size_t i)
{
    static const int along_x[] = {LATTICE_X}, along_y[] = {LATTICE_Y};
    static const float weights[] = {LATTICE_WEIGHTS};
    long n = task->n, x = (long)i / DIRECTIONS % n, y = (long)i / DIRECTIONS / n;
    double pulled[DIRECTIONS], density = 0, u = 0, v = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        long source = (y - along_y[d] + n) % n * n + (x - along_x[d] + n) % n;
        density += pulled[d] = task->a[source * DIRECTIONS + d];
    }
    for (int d = 0; d < DIRECTIONS; d++) {
        u += along_x[d] * pulled[d] / density;
        v += along_y[d] * pulled[d] / density;
    }
    size_t d = i % DIRECTIONS;
    double flow = along_x[d] * u + along_y[d] * v;
    double settled =
        weights[d] * density * (1 + 3 * flow + 4.5 * flow * flow - 1.5 * (u * u + v * v));
    return pulled[d] + RELAXATION * (settled - pulled[d]);
}

/* The sparse matrix times the vector a. */
static double sparse_product(const Task *task, size_t i)
{
    const Sparse *matrix = sparse_matrix(task);
    double total = 0;
    for (int j = matrix->starts[i]; j < matrix->starts[i + 1]; j++)
        total += (double)matrix->values[j] * task->a[matrix->columns[j]];
    return total;
}

/* The products of n pairs of small matrices. */
static double batched(const Task *task, size_t i)
{
    size_t side = BATCHED_SIDE, x = i % side, first = i - i % (side * side);
    double total = 0;
    for (size_t k = 0; k < side; k++)
        total += (double)task->a[i - x + k] * task->b[first + k * side + x];
    return total;
}

/* a times the transpose of b. */
static double double_product(const Task *task, size_t i)
{
    size_t n = task->n;
    double total = 0;
    for (size_t k = 0; k < n; k++)
        total += (double)task->a[i / n * n + k] * task->b[i % n * n + k];
    return total;
}

/* n systems with a below the main diagonal, b above it and c on the right. This eliminates upwards,
 * and the contestants downwards. */
static double tridiagonal(const Task *task, size_t i)
{
    size_t first = i - i % UNKNOWNS;
    const float *below = task->a + first, *above = task->b + first, *right = task->c + first;
    const float *diagonal = main_diagonals(task) + first;
    double slope[UNKNOWNS + 1] = {0}, offset[UNKNOWNS + 1] = {0}, unknown = 0;
    for (int k = UNKNOWNS - 1; k >= 0; k--) {
        double pivot = diagonal[k] - above[k] * slope[k + 1];
        slope[k] = below[k] / pivot;
        offset[k] = (right[k] - above[k] * offset[k + 1]) / pivot;
    }
    for (size_t k = 0; first + k <= i; k++)
        unknown = offset[k] - slope[k] * unknown;
    return unknown;
}

/* The values of a that are above the threshold, in order, and then zeros. */
static double filter(const Task *task, size_t i)
{
    static float *kept;
    static size_t n, count;
    if (n != (size_t)task->n) {
        n = task->n;
        kept = lasting_memory(n * sizeof *kept);
        count = 0;
        for (size_t k = 0; k < n; k++) {
            kept[count] = task->a[k];
            count += task->a[k] > THRESHOLD;
        }
    }
    return i < count ? kept[i] : 0;
}

static double coordinate(unsigned counter)
{
    return (int)(SCRAMBLE(counter) >> 8) * 0x1p-24;
}

/* Each of n players throws darts at the unit square. How many land within the unit circle? */
static double monte_carlo(const Task *task, size_t i)
{
    (void)i;
    int hits = 0;
    for (unsigned dart = 0; dart < (unsigned)task->n * DARTS; dart++) {
        double x = coordinate(2 * dart), y = coordinate(2 * dart + 1);
        hits += x * x + y * y < 1;
    }
    return hits;
}

enum {
    PADDED_IMAGE = CHANNELS * PADDED_SIDE * PADDED_SIDE,
    IMAGE = CHANNELS * IMAGE_SIDE * IMAGE_SIDE,
    MATRIX = BATCHED_SIDE * BATCHED_SIDE,
};

/* clang-format off */
const Problem everyday_problems[] = {
    {"transpose", {128, 4096, 8192}, transpose, 0, "GB/s", {.n2 = 8}, .a.n2 = 1, .out.n2 = 1},
    {"argmin", {128, 1 << 14, 1 << 16}, argmin, 0, "GB/s", {.n = 4 * ARGMIN_ROW},
     .a.n = ARGMIN_ROW, .out.n = 1},
    {"convlayer", {1, 1, 32}, convolution_layer, 1e-5, "GFLOP/s", {.n = 18 * CHANNELS * IMAGE},
     .a.n = PADDED_IMAGE, .b.one = 9 * CHANNELS * CHANNELS, .out.n = IMAGE},
    {"grey", {1 << 16, 1 << 25, 1 << 26}, grey, 0, "GB/s", {.n = 4}, .a.n = 0.75, .out.n = 1},
    {"lbm", {128, 512, 2048}, lattice_boltzmann, 1e-5, "Gcell/s", {.n2 = 1},
     .a.n2 = DIRECTIONS, .out.n2 = DIRECTIONS},
    {"spmv", {1 << 13, 1 << 18, 1 << 21}, sparse_product, 1e-5, "Grow/s", {.n = 1},
     .a.n = 1, .out.n = 1},
    {"batched", {128, 1 << 13, 1 << 16}, batched, 1e-5, "GFLOP/s", {.n = 2 * BATCHED_SIDE * MATRIX},
     .a.n = MATRIX, .b.n = MATRIX, .out.n = MATRIX},
    {"dgemm", {128, 768, 4096}, double_product, 5e-8, "GFLOP/s", {.n3 = 2},
     .a.n2 = 1, .b.n2 = 1, .out.n2 = 1},
    {"tridiagonal", {128, 1 << 13, 1 << 16}, tridiagonal, 1e-5, "GB/s", {.n = 20 * UNKNOWNS},
     .a.n = UNKNOWNS, .b.n = UNKNOWNS, .c.n = UNKNOWNS, .out.n = UNKNOWNS},
    {"filter", {1 << 16, 1 << 24, 1 << 26}, filter, 0, "GB/s", {.n = 6}, .a.n = 1, .out.n = 1},
    {"montecarlo", {1 << 12, 1 << 18, 1 << 22}, monte_carlo, 1e-5, "Gdart/s", {.n = DARTS},
     .out.one = 1},
    {NULL},
};
/* clang-format on */
