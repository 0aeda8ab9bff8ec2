/* The everyday rows' inputs and results, in the forms that contestants work on. */
#include <math.h>
#include <string.h>

#include "arrays.h"
#include "everyday.h"

enum { SHORTEST_ROW = 4, BAND = 4096 };

void *lasting_memory(size_t bytes)
{
    Array array = {0};
    return reserve(&array, bytes / sizeof(float) + 1);
}

/* A power law, as in the graph of a web: the mean is 11, and a few rows fill the band. */
static int row_length(int row)
{
    double share = (random_bits(6, row) + 1.0) * 0x1p-32;
    return (int)fmin(BAND, SHORTEST_ROW * pow(share, -2.0 / 3));
}

/* A row's entries are spread over the band around the diagonal, in order. */
static void place_columns(const Sparse *matrix, int row, int n)
{
    int first = matrix->starts[row], length = matrix->starts[row + 1] - first;
    int left = (int)fmax(0, fmin(row - BAND / 2.0, n - BAND)), gap = BAND / length;
    for (int i = 0; i < length; i++)
        matrix->columns[first + i] = left + i * gap + (int)(random_bits(7, first + i) % gap);
}

const Sparse *sparse_matrix(const Task *task)
{
    static Sparse matrix;
    static int n;
    if (n == task->n)
        return &matrix;
    n = task->n;
    matrix.starts = lasting_memory((n + 1) * sizeof(int));
    matrix.starts[0] = 0;
    for (int row = 0; row < n; row++)
        matrix.starts[row + 1] = matrix.starts[row] + row_length(row);
    matrix.count = matrix.starts[n];
    matrix.columns = lasting_memory(matrix.count * sizeof(int));
    for (int row = 0; row < n; row++)
        place_columns(&matrix, row, n);
    Array values = {.seed = 8};
    matrix.values = reserve(&values, matrix.count);
    return &matrix;
}

const float *main_diagonals(const Task *task)
{
    static Array diagonals = {.seed = 9};
    size_t count = (size_t)task->n * UNKNOWNS;
    if (count > diagonals.count) {
        reserve(&diagonals, count);
        for (size_t i = 0; i < count; i++)
            diagonals.floats[i] += 3;
    }
    return diagonals.floats;
}

double *as_doubles(const float *floats, size_t count)
{
    double *doubles = lasting_memory(count * sizeof *doubles);
    for (size_t i = 0; i < count; i++)
        doubles[i] = floats[i];
    return doubles;
}

float *lattice_planes(const Task *task, size_t pitch)
{
    float *planes = lasting_memory(DIRECTIONS * pitch * sizeof *planes);
    for (size_t i = 0; i < (size_t)task->n * task->n * DIRECTIONS; i++)
        planes[i % DIRECTIONS * pitch + i / DIRECTIONS] = task->a[i];
    return planes;
}

void deliver_planes(const Task *task, const float *planes, size_t pitch)
{
    for (size_t i = 0; i < (size_t)task->n * task->n * DIRECTIONS; i++)
        task->out[i] = planes[i % DIRECTIONS * pitch + i / DIRECTIONS];
}

void deliver_bytes(const Task *task, const unsigned char *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        task->out[i] = results[i];
}

void deliver_ints(const Task *task, const int *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        task->out[i] = (float)results[i];
}

void deliver_doubles(const Task *task, const double *results, size_t count)
{
    for (size_t i = 0; i < count; i++)
        task->out[i] = (float)results[i];
}

void deliver_kept(const Task *task, size_t count)
{
    memset(task->out + count, 0, (task->n - count) * sizeof(float));
}
