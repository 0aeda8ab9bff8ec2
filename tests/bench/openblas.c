/* The OpenBLAS peer. */
#include <cblas.h>
#include <stddef.h>
#include <string.h>

#include "bench.h"
#include "everyday/everyday.h"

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

/* Lays out each channel once for each tap, shifted by it, which makes the layer a product. */
static void lay_out_patches(const float *image, float *patches)
{
    for (int channel = 0; channel < CHANNELS; channel++)
        for (int tap = 0; tap < 9; tap++)
            for (int y = 0; y < IMAGE_SIDE; y++, patches += IMAGE_SIDE)
                memcpy(patches,
                       image + (channel * PADDED_SIDE + y + tap / 3) * PADDED_SIDE + tap % 3,
                       IMAGE_SIDE * sizeof(float));
}

static void run_convolution_layer(const Task *task)
{
    enum { AREA = IMAGE_SIDE * IMAGE_SIDE, DEPTH = CHANNELS * 9 };
    float *patches = lasting_memory(sizeof(float[DEPTH][AREA]));
    while (keep_timing())
        for (int image = 0; image < task->n; image++) {
            lay_out_patches(task->a + image * CHANNELS * PADDED_SIDE * PADDED_SIDE, patches);
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, CHANNELS, AREA, DEPTH, 1,
                        task->b, DEPTH, patches, AREA, 0, task->out + image * CHANNELS * AREA,
                        AREA);
        }
}

static void run_batched(const Task *task)
{
    int side = BATCHED_SIDE;
    while (keep_timing())
        for (int at = 0; at < task->n * side * side; at += side * side)
            cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, side, side, side, 1,
                        task->a + at, side, task->b + at, side, 0, task->out + at, side);
}

static void run_double_product(const Task *task)
{
    int n = task->n;
    double *a = as_doubles(task->a, n * n), *b = as_doubles(task->b, n * n);
    double *c = lasting_memory(n * n * sizeof *c);
    while (keep_timing())
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, n, b, n, 0, c, n);
    deliver_doubles(task, c, n * n);
}

void wait_for_work(void)
{
}

const Entry entries[] = {
    {"matmul", "OpenBLAS", run_matmul},
    {"matvec", "OpenBLAS", run_matvec},
    {"dot", "OpenBLAS", run_dot},
    {"transposed", "OpenBLAS", run_transposed},
    {"convlayer", "OpenBLAS", run_convolution_layer},
    {"batched", "OpenBLAS", run_batched},
    {"dgemm", "OpenBLAS", run_double_product},
    {NULL},
};
