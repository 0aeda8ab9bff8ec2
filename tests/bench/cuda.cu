// The NVIDIA peers: the device's own copy, cuBLAS, CUB, and kernels in plain CUDA.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>
#include <vector>

#include "bench.h"
#include "bytes.h"
#include "keys.h"

#define TRY(call) check((int)(call), #call)

static void check(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s: error %d\n", call, status);
        exit(1);
    }
}

// Floats on the device: a copy of the host's, or NaNs.
struct Array {
    float *data;
    size_t bytes;

    explicit Array(size_t count, const float *host = nullptr) : bytes(count * sizeof(float))
    {
        TRY(cudaMalloc(&data, bytes));
        if (host)
            upload(host);
        else
            TRY(cudaMemset(data, 0xff, bytes));
    }
    Array(const Array &) = delete;
    ~Array()
    {
        TRY(cudaFree(data));
    }
    void upload(const float *host)
    {
        TRY(cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice));
    }
    void download(float *host) const
    {
        TRY(cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost));
    }
};

// In its default mode cuBLAS computes in fp32 throughout.
static cublasHandle_t blas()
{
    static cublasHandle_t handle;
    if (!handle)
        TRY(cublasCreate(&handle));
    return handle;
}

static const float one = 1, zero = 0;
constexpr int BLOCK = 128;

__device__ static float normal_distribution(float d)
{
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float inner = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
    float series = k * (0.31938153f + k * (-0.356563782f + k * inner));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

__global__ void black_scholes(float rate, float volatility, const float *__restrict__ spots,
                              const float *__restrict__ strikes, const float *__restrict__ terms,
                              float *__restrict__ calls, float *__restrict__ puts)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float spot = spots[i], strike = strikes[i], years = terms[i];
    float spread = volatility * sqrtf(years);
    float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
    float discounted = strike * expf(-rate * years);
    float n1 = normal_distribution(d), n2 = normal_distribution(d - spread);
    calls[i] = spot * n1 - discounted * n2;
    puts[i] = discounted * (1 - n2) - spot * (1 - n1);
}

__global__ void mandelbrot(float dx, float dy, int limit, float *out, int n)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    float cx = -2 + column * dx, cy = -1 + row * dy, x = 0, y = 0;
    int steps = 0;
    for (; steps < limit && x * x + y * y <= 4; steps++) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    out[row * n + column] = steps;
}

__device__ static void attract(float4 &total, float4 self, float4 other)
{
    float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
    float nearness = rsqrtf(SOFTENING + dx * dx + dy * dy + dz * dz);
    float pull = other.w * nearness * nearness * nearness;
    total.x += dx * pull;
    total.y += dy * pull;
    total.z += dz * pull;
}

__global__ void nbody(const float4 *__restrict__ bodies, float4 *__restrict__ out, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float4 self = bodies[i], total = {0, 0, 0, 0};
    for (int j = 0; j < n; j++)
        attract(total, self, bodies[j]);
    out[i] = total;
}

__global__ void nbody_tiled(const float4 *__restrict__ bodies, float4 *__restrict__ out, int n)
{
    __shared__ float4 tile[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float4 self = bodies[i], total = {0, 0, 0, 0};
    for (int first = 0; first < n; first += BLOCK) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 32
        for (int j = 0; j < BLOCK; j++)
            attract(total, self, tile[j]);
        __syncthreads();
    }
    out[i] = total;
}

__global__ void stencil(const float *__restrict__ grid, float *__restrict__ out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    auto at = [=](int j, int i) { return grid[min(max(j, 0), n - 1) * n + min(max(i, 0), n - 1)]; };
    out[y * n + x] = 0.2f * (at(y, x) + at(y, x - 1) + at(y, x + 1) + at(y - 1, x) + at(y + 1, x));
}

__global__ void min_plus(const float *__restrict__ a, const float *__restrict__ b,
                         float *__restrict__ out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float least = 1e30f;
    for (int k = 0; k < n; k++)
        least = fminf(least, a[y * n + k] + b[k * n + x]);
    out[y * n + x] = least;
}

__global__ void transposed(const float *__restrict__ a, const float *__restrict__ b,
                           float *__restrict__ out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float total = 0;
    for (int k = 0; k < n; k++)
        total += a[y * n + k] * b[x * n + k];
    out[y * n + x] = total;
}

__global__ void convolution(const float *__restrict__ image, const float *__restrict__ weights,
                            float *__restrict__ out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    auto inside = [=](int i) { return min(max(i, 0), n - 1); };
    float total = 0;
    for (int dy = -FILTER_RADIUS; dy <= FILTER_RADIUS; dy++)
        for (int dx = -FILTER_RADIUS; dx <= FILTER_RADIUS; dx++)
            total += *weights++ * image[inside(y + dy) * n + inside(x + dx)];
    out[y * n + x] = total;
}

__global__ void k_means(const float4 *__restrict__ points, const float4 *__restrict__ centres,
                        float *__restrict__ nearest, int count)
{
    int i = blockIdx.x * BLOCK + threadIdx.x, best = 0;
    float4 p = points[i];
    float least = 1e30f;
    for (int j = 0; j < count; j++) {
        float4 c = centres[j];
        float dx = p.x - c.x, dy = p.y - c.y, dz = p.z - c.z, dw = p.w - c.w;
        float square = dx * dx + dy * dy + dz * dz + dw * dw;
        if (square < least) {
            least = square;
            best = j;
        }
    }
    nearest[i] = best;
}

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
    Array unsorted(n, (const float *)unsorted_keys(task)), keys(n);
    Array positions(n, (const float *)key_positions(task)), values(n);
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
    (has_values ? values : keys).download((float *)results.data());
    deliver_uints(task, results.data());
}

static void run_histogram(const Task *task)
{
    Array values(task->n / sizeof(float), (const float *)random_bytes(task)), bins(BINS);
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
    bins.download((float *)counts);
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

void wait_for_work()
{
    TRY(cudaGetLastError());
    TRY(cudaDeviceSynchronize());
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
