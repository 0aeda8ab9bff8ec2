// The NVIDIA peers of the everyday rows: cuBLAS, cuSPARSE, CUB, and CUDA kernels tuned by hand.
#include <algorithm>
#include <cub/device/device_select.cuh>
#include <cusparse.h>

#include "device.cuh"
#include "everyday.h"

constexpr int WARP = 32, BLOCK = 256, TILE_ROWS = 4;
constexpr unsigned ALL_LANES = ~0u;

__device__ static int thread_number()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// A tile turns in shared memory, whose extra column avoids bank conflicts.
__global__ void transpose(int n, const float *__restrict__ from, float *to)
{
    __shared__ float tile[WARP][WARP + 1];
    int left = blockIdx.x * WARP, top = blockIdx.y * WARP, lane = threadIdx.x;
#pragma unroll
    for (int step = 0; step < WARP; step += TILE_ROWS) {
        int row = step + threadIdx.y;
        tile[row][lane] = from[(top + row) * n + left + lane];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < WARP; step += TILE_ROWS) {
        int row = step + threadIdx.y;
        to[(left + row) * n + top + lane] = tile[lane][row];
    }
}

static void run_transpose(const Task *task)
{
    int n = task->n;
    Array matrix(n * n, task->a), flipped(n * n);
    while (keep_timing())
        transpose<<<dim3(n / WARP, n / WARP), dim3(WARP, TILE_ROWS)>>>(n, matrix.data,
                                                                       flipped.data);
    flipped.download(task->out);
}

// A warp takes a row, 16 bytes to a load.
__global__ void argmin(const float4 *__restrict__ rows, float *places)
{
    int row = thread_number() / WARP, place = 0;
    float least = INFINITY;
    for (int quad = threadIdx.x % WARP; quad < ARGMIN_ROW / 4; quad += WARP) {
        float4 loaded = rows[row * (ARGMIN_ROW / 4) + quad];
        float values[] = {loaded.x, loaded.y, loaded.z, loaded.w};
        for (int i = 0; i < 4; i++)
            if (values[i] < least)
                least = values[i], place = 4 * quad + i;
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
        float rival = __shfl_down_sync(ALL_LANES, least, distance);
        int rival_place = __shfl_down_sync(ALL_LANES, place, distance);
        if (rival < least || (rival == least && rival_place < place))
            least = rival, place = rival_place;
    }
    if (threadIdx.x % WARP == 0)
        places[row] = place;
}

static void run_argmin(const Task *task)
{
    int n = task->n;
    Array rows(n * ARGMIN_ROW, task->a), places(n);
    while (keep_timing())
        argmin<<<n * WARP / BLOCK, BLOCK>>>(rows.as<float4>(), places.data);
    places.download(task->out);
}

__device__ static unsigned char grey(int red, int green, int blue)
{
    return (77 * red + 150 * green + 29 * blue + 128) >> 8;
}

// Four pixels are three whole words.
__global__ void to_grey(const uchar4 *__restrict__ colours, uchar4 *greys)
{
    int i = thread_number();
    uchar4 p = colours[3 * i], q = colours[3 * i + 1], r = colours[3 * i + 2];
    greys[i] = {grey(p.x, p.y, p.z), grey(p.w, q.x, q.y), grey(q.z, q.w, r.x), grey(r.y, r.z, r.w)};
}

static void run_grey(const Task *task)
{
    int words = task->n / 4;
    Array colours(3 * words, task->a), greys(words);
    while (keep_timing())
        to_grey<<<words / BLOCK, BLOCK>>>(colours.as<uchar4>(), greys.as<uchar4>());
    deliver_bytes(task, greys.to_host<unsigned char>().data(), task->n);
}

__device__ static int wrapped(int i, int step, int n)
{
    return step < 0 && i == 0 ? n - 1 : step > 0 && i == n - 1 ? 0 : i + step;
}

__global__ void flow(int n, const float *__restrict__ planes, float *next)
{
    constexpr int along_x[] = {LATTICE_X}, along_y[] = {LATTICE_Y};
    constexpr float weights[] = {LATTICE_WEIGHTS};
    int x = thread_number(), y = blockIdx.y;
    float pulled[DIRECTIONS], density = 0, u = 0, v = 0;
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++) {
        pulled[d] = planes[(d * n + wrapped(y, -along_y[d], n)) * n + wrapped(x, -along_x[d], n)];
        density += pulled[d];
        u += along_x[d] * pulled[d];
        v += along_y[d] * pulled[d];
    }
    u /= density;
    v /= density;
#pragma unroll
    for (int d = 0; d < DIRECTIONS; d++) {
        float c = 3 * (along_x[d] * u + along_y[d] * v);
        float settled = weights[d] * density * (1 + c + 0.5f * c * c - 1.5f * (u * u + v * v));
        next[(d * n + y) * n + x] = pulled[d] + RELAXATION * (settled - pulled[d]);
    }
}

static void run_lattice_boltzmann(const Task *task)
{
    int n = task->n, block = std::min(n, BLOCK);
    Array planes(DIRECTIONS * n * n, lattice_planes(task, n * n)), next(DIRECTIONS * n * n);
    while (keep_timing())
        flow<<<dim3(n / block, n), block>>>(n, planes.data, next.data);
    deliver_planes(task, next.to_host<float>().data(), n * n);
}

static cusparseHandle_t sparse()
{
    static cusparseHandle_t handle;
    if (!handle)
        TRY(cusparseCreate(&handle));
    return handle;
}

static void run_sparse_product(const Task *task)
{
    const Sparse *host = sparse_matrix(task);
    int n = task->n;
    Array starts(n + 1, host->starts), columns(host->count, host->columns);
    Array values(host->count, host->values), x(n, task->a), y(n);
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t input, output;
    TRY(cusparseCreateCsr(&matrix, n, n, host->count, starts.data, columns.data, values.data,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                          CUDA_R_32F));
    TRY(cusparseCreateDnVec(&input, n, x.data, CUDA_R_32F));
    TRY(cusparseCreateDnVec(&output, n, y.data, CUDA_R_32F));
    auto call = [&](auto function, auto last) {
        TRY(function(sparse(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, input, &zero, output,
                     CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, last));
    };
    size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    Array scratch(bytes / sizeof(float) + 1);
    TRY(cudaMemset(y.data, 0, y.bytes)); // It may multiply the old values by zero.
    while (keep_timing())
        call(cusparseSpMV, scratch.data);
    y.download(task->out);
}

// A block holds one pair of matrices in shared memory, and a thread computes four quads of c.
constexpr int ROW_QUADS = BATCHED_SIDE / 4, MATRIX_QUADS = BATCHED_SIDE * ROW_QUADS;
constexpr int BATCHED_BLOCK = MATRIX_QUADS / 4, ROWS_APART = BATCHED_SIDE / 4;

__global__ void batched(const float4 *__restrict__ a, const float4 *__restrict__ b, float4 *c)
{
    __shared__ float4 left[BATCHED_SIDE][ROW_QUADS + 1], right[BATCHED_SIDE][ROW_QUADS];
    int row = threadIdx.x / ROW_QUADS, quad = threadIdx.x % ROW_QUADS;
    int first = blockIdx.x * MATRIX_QUADS + threadIdx.x;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        left[row + i * ROWS_APART][quad] = a[first + i * BATCHED_BLOCK];
        right[row + i * ROWS_APART][quad] = b[first + i * BATCHED_BLOCK];
    }
    __syncthreads();
    float4 totals[4] = {};
#pragma unroll
    for (int k = 0; k < BATCHED_SIDE; k++) {
        float4 across = right[k][quad];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            float factor = ((const float *)left[row + i * ROWS_APART])[k];
            totals[i].x += factor * across.x;
            totals[i].y += factor * across.y;
            totals[i].z += factor * across.z;
            totals[i].w += factor * across.w;
        }
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
        c[first + i * BATCHED_BLOCK] = totals[i];
}

static void run_batched(const Task *task)
{
    int count = task->n * BATCHED_SIDE * BATCHED_SIDE;
    Array a(count, task->a), b(count, task->b), c(count);
    while (keep_timing())
        batched<<<task->n, BATCHED_BLOCK>>>(a.as<float4>(), b.as<float4>(), c.as<float4>());
    c.download(task->out);
}

static void run_double_product(const Task *task)
{
    const double alpha = 1, beta = 0;
    int n = task->n, words = 2 * n * n;
    Array a(words, as_doubles(task->a, n * n)), b(words, as_doubles(task->b, n * n)), c(words);
    while (keep_timing())
        TRY(cublasDgemm(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &alpha, b.as<double>(), n,
                        a.as<double>(), n, &beta, c.as<double>(), n));
    deliver_doubles(task, c.to_host<double>().data(), n * n);
}

// cuSPARSE solves in place, so each run starts with a copy. It wants zeros outside the matrices.
static void run_tridiagonal(const Task *task)
{
    int n = task->n, count = n * UNKNOWNS;
    Array below(count, task->a), diagonal(count, main_diagonals(task)), above(count, task->b);
    Array right(count, task->c), unknowns(count);
    for (float *outside : {below.data, above.data + UNKNOWNS - 1})
        TRY(cudaMemset2D(outside, UNKNOWNS * sizeof(float), 0, sizeof(float), n));
    auto call = [&](auto function, auto last) {
        TRY(function(sparse(), UNKNOWNS, below.data, diagonal.data, above.data, unknowns.data, n,
                     UNKNOWNS, last));
    };
    size_t bytes = 0;
    call(cusparseSgtsv2StridedBatch_bufferSizeExt, &bytes);
    Array scratch(bytes / sizeof(float) + 1);
    while (keep_timing()) {
        TRY(cudaMemcpyAsync(unknowns.data, right.data, right.bytes, cudaMemcpyDeviceToDevice));
        call(cusparseSgtsv2StridedBatch, scratch.data);
    }
    unknowns.download(task->out);
}

struct IsHigh {
    __device__ bool operator()(float value) const
    {
        return value > THRESHOLD;
    }
};

// The host learns the count in each run, as it does in Brook.
static void run_filter(const Task *task)
{
    Array values(task->n, task->a), kept(task->n), counter(1);
    size_t bytes = 0;
    auto select = [&](void *scratch) {
        TRY(cub::DeviceSelect::If(scratch, bytes, values.data, kept.data, counter.as<int>(),
                                  task->n, IsHigh()));
    };
    select(nullptr);
    Array scratch(bytes / sizeof(float) + 1);
    int count = 0;
    while (keep_timing()) {
        select(scratch.data);
        counter.download(&count);
    }
    kept.download(task->out);
    deliver_kept(task, count);
}

__device__ static float coordinate(unsigned counter)
{
    return (SCRAMBLE(counter) >> 8) / 16777216.0f;
}

__global__ void throw_darts(int darts, int *total)
{
    unsigned first = 2u * thread_number() * darts;
    int hits = 0;
    for (int i = 0; i < darts; i++) {
        float x = coordinate(first + 2 * i), y = coordinate(first + 2 * i + 1);
        hits += x * x + y * y < 1;
    }
    for (int distance = WARP / 2; distance > 0; distance /= 2)
        hits += __shfl_down_sync(ALL_LANES, hits, distance);
    if (threadIdx.x % WARP == 0)
        atomicAdd(total, hits);
}

static void run_monte_carlo(const Task *task)
{
    Array total(1);
    while (keep_timing()) {
        TRY(cudaMemsetAsync(total.data, 0, total.bytes));
        throw_darts<<<task->n / BLOCK, BLOCK>>>(DARTS, total.as<int>());
    }
    deliver_ints(task, total.to_host<int>().data(), 1);
}

const Entry entries[] = {
    {"transpose", "CUDA", run_transpose},
    {"argmin", "CUDA", run_argmin},
    {"grey", "CUDA", run_grey},
    {"lbm", "CUDA", run_lattice_boltzmann},
    {"spmv", "cuSPARSE", run_sparse_product},
    {"batched", "CUDA", run_batched},
    {"dgemm", "cuBLAS", run_double_product},
    {"tridiagonal", "cuSPARSE", run_tridiagonal},
    {"filter", "CUB", run_filter},
    {"montecarlo", "CUDA", run_monte_carlo},
    {nullptr},
};
