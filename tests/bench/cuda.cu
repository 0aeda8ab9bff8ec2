// The NVIDIA peers: the device's own copy, cuBLAS, CUB, and kernels in plain CUDA.
#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <vector>

#include "bench.h"
#include "bytes.h"
#include "device.cuh"
#include "kernels.cu"
#include "keys.h"

static void run_copy(const Task *task)
{
    Array a(task->n, task->a), out(task->n);
    while (keep_timing())
        TRY(cudaMemcpyAsync(out.data, a.data, a.bytes, cudaMemcpyDeviceToDevice));
    out.download(task->out);
}

static void run_memset(const Task *task)
{
    Array out(task->n);
    while (keep_timing())
        TRY(cudaMemsetAsync(out.data, FILL_BYTE, out.bytes));
    out.download(task->out);
}

static void run_saxpy(const Task *task)
{
    const float alpha = ALPHA;
    Array x(task->n, task->a), y(task->n, task->b);
    auto saxpy = [&] { TRY(cublasSaxpy(blas(), task->n, &alpha, x.data, 1, y.data, 1)); };
    while (keep_timing())
        saxpy();

    // It works in place, so the result to check takes a run of its own.
    y.upload(task->b);
    saxpy();
    y.download(task->out);
}

static void run_sum(const Task *task)
{
    Array a(task->n, task->a), total(1);
    size_t bytes = 0;
    TRY(cub::DeviceReduce::Sum(nullptr, bytes, a.data, total.data, task->n));
    Array scratch(bytes / sizeof(float) + 1);
    while (keep_timing())
        TRY(cub::DeviceReduce::Sum(scratch.data, bytes, a.data, total.data, task->n));
    total.download(task->out);
}

static void run_scan(const Task *task)
{
    Array a(task->n, task->a), sums(task->n);
    size_t bytes = 0;
    TRY(cub::DeviceScan::InclusiveSum(nullptr, bytes, a.data, sums.data, task->n));
    Array scratch(bytes / sizeof(float) + 1);
    while (keep_timing())
        TRY(cub::DeviceScan::InclusiveSum(scratch.data, bytes, a.data, sums.data, task->n));
    sums.download(task->out);
}

static void run_dot(const Task *task)
{
    Array a(task->n, task->a), b(task->n, task->b), total(1);
    TRY(cublasSetPointerMode(blas(), CUBLAS_POINTER_MODE_DEVICE));
    while (keep_timing())
        TRY(cublasSdot(blas(), task->n, a.data, 1, b.data, 1, total.data));
    TRY(cublasSetPointerMode(blas(), CUBLAS_POINTER_MODE_HOST));
    total.download(task->out);
}

static void run_black_scholes(const Task *task)
{
    int n = task->n;
    Array spots(n, task->a), strikes(n, task->b), terms(n, task->c), out(2 * n);
    while (keep_timing())
        black_scholes<<<n / BLOCK, BLOCK>>>(RATE, VOLATILITY, spots.data, strikes.data, terms.data,
                                            out.data, out.data + n);
    out.download(task->out);
}

static void run_mandelbrot(const Task *task)
{
    int n = task->n;
    Array out(n * n);
    while (keep_timing())
        mandelbrot<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(3.0f / n, 2.0f / n, MANDELBROT_LIMIT,
                                                           out.data, n);
    out.download(task->out);
}

template <bool tiled> static void run_nbody(const Task *task)
{
    int n = task->n;
    auto kernel = tiled ? nbody_tiled : nbody;
    Array bodies(4 * n, task->a), out(4 * n);
    while (keep_timing())
        kernel<<<n / BLOCK, BLOCK>>>((float4 *)bodies.data, (float4 *)out.data, n);
    out.download(task->out);
}

static void run_stencil(const Task *task)
{
    int n = task->n;
    Array grid(n * n, task->a), out(n * n);
    while (keep_timing())
        stencil<<<dim3(n / 64, n / 4), dim3(64, 4)>>>(grid.data, out.data, n);
    out.download(task->out);
}

// The matrices are row-major, so cuBLAS sees their transposes.
template <cublasOperation_t on_b> static void run_matmul(const Task *task)
{
    int n = task->n;
    Array a(n * n, task->a), b(n * n, task->b), c(n * n);
    while (keep_timing())
        TRY(cublasSgemm(blas(), on_b, CUBLAS_OP_N, n, n, n, &one, b.data, n, a.data, n, &zero,
                        c.data, n));
    c.download(task->out);
}

static void run_matvec(const Task *task)
{
    int n = task->n;
    Array a(n * n, task->a), x(n, task->b), y(n);
    while (keep_timing())
        TRY(cublasSgemv(blas(), CUBLAS_OP_T, n, n, &one, a.data, n, x.data, 1, &zero, y.data, 1));
    y.download(task->out);
}

template <auto kernel> static void run_product(const Task *task)
{
    int n = task->n;
    Array a(n * n, task->a), b(n * n, task->b), c(n * n);
    while (keep_timing())
        kernel<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(a.data, b.data, c.data, n);
    c.download(task->out);
}

static void run_convolution(const Task *task)
{
    int n = task->n;
    Array image(n * n, task->a), weights(FILTER_SIDE * FILTER_SIDE, task->b), out(n * n);
    while (keep_timing())
        convolution<<<dim3(n / 64, n / 4), dim3(64, 4)>>>(image.data, weights.data, out.data, n);
    out.download(task->out);
}

static void run_k_means(const Task *task)
{
    int n = task->n;
    Array points(4 * n, task->a), centres(4 * CLUSTERS, task->b), nearest(n);
    while (keep_timing())
        k_means<<<n / BLOCK, BLOCK>>>((float4 *)points.data, (float4 *)centres.data, nearest.data,
                                      CLUSTERS);
    nearest.download(task->out);
}

// CUB sorts from one array into another, so it needs no copy first.
template <bool has_values> static void run_sort(const Task *task)
{
    int n = task->n;
    Array unsorted(n, unsorted_keys(task)), keys(n);
    Array positions(n, key_positions(task)), values(n);
    auto uints = [](const Array &array) { return (unsigned *)array.data; };
    size_t bytes = 0;
    auto sort = [&](void *scratch) {
        using Sort = cub::DeviceRadixSort;
        if constexpr (has_values)
            TRY(Sort::SortPairs(scratch, bytes, uints(unsorted), uints(keys), uints(positions),
                                uints(values), n));
        else
            TRY(Sort::SortKeys(scratch, bytes, uints(unsorted), uints(keys), n));
    };
    sort(nullptr);
    Array scratch(bytes / sizeof(float) + 1);
    while (keep_timing())
        sort(scratch.data);
    std::vector<unsigned> results(n);
    (has_values ? values : keys).download(results.data());
    deliver_uints(task, results.data());
}

static void run_histogram(const Task *task)
{
    Array values(task->n / sizeof(float), random_bytes(task)), bins(BINS);
    size_t bytes = 0;
    auto count = [&](void *scratch) {
        TRY(cub::DeviceHistogram::HistogramEven(scratch, bytes, (unsigned char *)values.data,
                                                (unsigned *)bins.data, BINS + 1, 0, (int)BINS,
                                                task->n));
    };
    count(nullptr);
    Array scratch(bytes / sizeof(float) + 1);
    while (keep_timing())
        count(scratch.data);
    unsigned counts[BINS];
    bins.download(counts);
    std::copy(counts, counts + BINS, task->out);
}

static void run_upload(const Task *task)
{
    Array a(task->n);
    while (keep_timing())
        a.upload(task->a);
    a.download(task->out);
}

static void run_download(const Task *task)
{
    Array a(task->n, task->a);
    while (keep_timing())
        a.download(task->out);
}

const Entry entries[] = {
    {"saxpy", "copy", run_copy, "copy"},
    {"saxpy", "cuBLAS", run_saxpy},
    {"sum", "CUB", run_sum},
    {"dot", "cuBLAS", run_dot},
    {"blackscholes", "CUDA", run_black_scholes},
    {"mandelbrot", "CUDA", run_mandelbrot},
    {"nbody", "CUDA", run_nbody<false>},
    {"nbody", "CUDA-tiled", run_nbody<true>},
    {"stencil", "CUDA", run_stencil},
    {"matmul", "cuBLAS", run_matmul<CUBLAS_OP_N>},
    {"matvec", "cuBLAS", run_matvec},
    {"minplus", "CUDA", run_product<min_plus>},
    {"transposed", "CUDA", run_product<transposed>},
    {"transposed", "cuBLAS", run_matmul<CUBLAS_OP_T>},
    {"convolution", "CUDA", run_convolution},
    {"kmeans", "CUDA", run_k_means},
    {"scan", "CUB", run_scan},
    {"scan-medium", "CUB", run_scan},
    {"scan-rows", "copy", run_copy, "copy"},
    {"sort", "CUB", run_sort<false>},
    {"sortby", "CUB", run_sort<true>},
    {"sort-small", "CUB", run_sort<false>},
    {"histogram", "CUB", run_histogram},
    {"streamCopy", "copy", run_copy, "copy"},
    {"streamFill", "cudaMemset", run_memset, "memset"},
    {"streamRead", "cudaMemcpy", run_upload, "transfer"},
    {"streamWrite", "cudaMemcpy", run_download, "transfer"},
    {nullptr},
};
