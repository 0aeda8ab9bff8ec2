/* The C peer of the everyday rows: loops arranged by hand for the cache and for the C compiler's
 * vectoriser, built with -O3 -ffast-math. */
#include <string.h>

#include "everyday.h"

/* So that no run is left out as a repeat of the last. */
#define OUT_OF_LINE __attribute__((noinline))

enum { TILE = 64, SYSTEMS_AT_ONCE = 4 };

/* A tile goes through a buffer, so that both matrices are used in whole cache lines. */
static OUT_OF_LINE void transpose_tile(size_t n, const float *from, float *to)
{
    float tile[TILE][TILE];
    for (size_t y = 0; y < TILE; y++)
        for (size_t x = 0; x < TILE; x++)
            tile[y][x] = from[y * n + x];
    for (size_t x = 0; x < TILE; x++)
        for (size_t y = 0; y < TILE; y++)
            to[x * n + y] = tile[y][x];
}

static void run_transpose(const Task *task)
{
    size_t n = task->n;
    while (keep_timing())
        for (size_t y = 0; y < n; y += TILE)
            for (size_t x = 0; x < n; x += TILE)
                transpose_tile(n, task->a + y * n + x, task->out + x * n + y);
}

static OUT_OF_LINE void to_grey(size_t n, const unsigned char *restrict colours,
                                unsigned char *restrict greys)
{
    for (size_t i = 0; i < n; i++)
        greys[i] =
            (77 * colours[3 * i] + 150 * colours[3 * i + 1] + 29 * colours[3 * i + 2] + 128) >> 8;
}

static void run_grey(const Task *task)
{
    unsigned char *greys = lasting_memory(task->n);
    while (keep_timing())
        to_grey(task->n, (const unsigned char *)task->a, greys);
    deliver_bytes(task, greys, task->n);
}

/* The wrapping is done first, by copies, which leaves a loop that vectorises. */
static OUT_OF_LINE void flow_row(int n, int y, size_t pitch, const float *planes, float *next)
{
    static const int along_x[] = {LATTICE_X}, along_y[] = {LATTICE_Y};
    static const float weights[] = {LATTICE_WEIGHTS};
    float pulled[DIRECTIONS][n + 16];
    for (int d = 0; d < DIRECTIONS; d++) {
        const float *row = planes + d * pitch + (size_t)((y - along_y[d] + n) % n) * n;
        size_t seam = (n - along_x[d]) % n;
        memcpy(pulled[d], row + seam, (n - seam) * sizeof *row);
        memcpy(pulled[d] + n - seam, row, seam * sizeof *row);
    }
    next += (size_t)y * n;
#pragma GCC ivdep
    for (int x = 0; x < n; x++) {
        float own[DIRECTIONS], density = 0, u = 0, v = 0;
#pragma GCC unroll 9
        for (int d = 0; d < DIRECTIONS; d++) {
            density += own[d] = pulled[d][x];
            u += along_x[d] * own[d];
            v += along_y[d] * own[d];
        }
        u /= density;
        v /= density;
#pragma GCC unroll 9
        for (int d = 0; d < DIRECTIONS; d++) {
            float c = 3 * (along_x[d] * u + along_y[d] * v);
            float settled = weights[d] * density * (1 + c + 0.5f * c * c - 1.5f * (u * u + v * v));
            next[d * pitch + x] = own[d] + RELAXATION * (settled - own[d]);
        }
    }
}

static void run_lattice_boltzmann(const Task *task)
{
    /* The gap keeps the planes out of each other's cache sets. */
    size_t pitch = (size_t)task->n * task->n + 80;
    float *planes = lattice_planes(task, pitch);
    float *next = lasting_memory(DIRECTIONS * pitch * sizeof *next);
    while (keep_timing())
        for (int y = 0; y < task->n; y++)
            flow_row(task->n, y, pitch, planes, next);
    deliver_planes(task, next, pitch);
}

static OUT_OF_LINE void sparse_product(int n, Sparse matrix, const float *x, float *y)
{
    for (int row = 0; row < n; row++) {
        float total = 0;
        for (int j = matrix.starts[row]; j < matrix.starts[row + 1]; j++) {
            total += matrix.values[j] * x[matrix.columns[j]];
            __asm__(""); /* Most rows are so short that vectors would slow them. */
        }
        y[row] = total;
    }
}

static void run_sparse_product(const Task *task)
{
    const Sparse *matrix = sparse_matrix(task);
    while (keep_timing())
        sparse_product(task->n, *matrix, task->a, task->out);
}

/* Thomas's algorithm on several systems by turns, so that their divisions overlap. */
static OUT_OF_LINE void solve(const float *below, const float *diagonal, const float *above,
                              const float *right, float *unknowns)
{
    float slope[UNKNOWNS + 1][SYSTEMS_AT_ONCE], offset[UNKNOWNS + 1][SYSTEMS_AT_ONCE];
    float unknown[SYSTEMS_AT_ONCE] = {0};
    memset(slope[0], 0, sizeof slope[0]);
    memset(offset[0], 0, sizeof offset[0]);
    for (int i = 0; i < UNKNOWNS; i++)
        for (int system = 0; system < SYSTEMS_AT_ONCE; system++) {
            int at = system * UNKNOWNS + i;
            float scale = 1 / (diagonal[at] - below[at] * slope[i][system]);
            slope[i + 1][system] = above[at] * scale;
            offset[i + 1][system] = (right[at] - below[at] * offset[i][system]) * scale;
        }
    for (int i = UNKNOWNS; i > 0; i--)
        for (int system = 0; system < SYSTEMS_AT_ONCE; system++) {
            unknown[system] = offset[i][system] - slope[i][system] * unknown[system];
            unknowns[system * UNKNOWNS + i - 1] = unknown[system];
        }
}

static void run_tridiagonal(const Task *task)
{
    const float *diagonals = main_diagonals(task);
    while (keep_timing())
        for (int at = 0; at < task->n * UNKNOWNS; at += SYSTEMS_AT_ONCE * UNKNOWNS)
            solve(task->a + at, diagonals + at, task->b + at, task->c + at, task->out + at);
}

/* Every value is stored, since a branch would be mispredicted half of the time. */
static OUT_OF_LINE size_t keep_high(size_t n, const float *values, float *kept)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        float value = kept[count] = values[i];
        count += value > THRESHOLD;
    }
    return count;
}

static void run_filter(const Task *task)
{
    size_t count = 0;
    while (keep_timing())
        count = keep_high(task->n, task->a, task->out);
    deliver_kept(task, count);
}

static float coordinate(unsigned counter)
{
    return (float)(int)(SCRAMBLE(counter) >> 8) * 0x1p-24f;
}

static OUT_OF_LINE void throw_darts(int darts, int *total)
{
    int hits = 0;
    for (int dart = 0; dart < darts; dart++) {
        float x = coordinate(2u * dart), y = coordinate(2u * dart + 1);
        hits += x * x + y * y < 1;
    }
    *total = hits;
}

static void run_monte_carlo(const Task *task)
{
    int total = 0;
    while (keep_timing())
        throw_darts(task->n * DARTS, &total);
    deliver_ints(task, &total, 1);
}

void wait_for_work(void)
{
}

const Entry entries[] = {
    {"transpose", "C", run_transpose},     {"grey", "C", run_grey},
    {"lbm", "C", run_lattice_boltzmann},   {"spmv", "C", run_sparse_product},
    {"tridiagonal", "C", run_tridiagonal}, {"filter", "C", run_filter},
    {"montecarlo", "C", run_monte_carlo},  {NULL},
};
