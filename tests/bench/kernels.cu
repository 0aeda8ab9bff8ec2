// The benchmark's kernels in plain CUDA, which cuda.cu includes.
#include "bench.h"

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
