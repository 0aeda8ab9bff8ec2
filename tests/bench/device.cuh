// What the contestants in CUDA share. Each is one file, which includes this.
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <vector>

#include "bench.h"

#define TRY(call) check((int)(call), #call)

static void check(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s: error %d\n", call, status);
        exit(1);
    }
}

// Floats on the device, or other data of as many words: a copy of the host's, or NaNs.
struct Array {
    float *data;
    size_t bytes;

    explicit Array(size_t count, const void *host = nullptr) : bytes(count * sizeof(float))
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
    void upload(const void *host)
    {
        TRY(cudaMemcpy(data, host, bytes, cudaMemcpyHostToDevice));
    }
    void download(void *host) const
    {
        TRY(cudaMemcpy(host, data, bytes, cudaMemcpyDeviceToHost));
    }
    template <class T> T *as() const
    {
        return (T *)data;
    }
    template <class T> std::vector<T> to_host() const
    {
        std::vector<T> copy(bytes / sizeof(T));
        download(copy.data());
        return copy;
    }
};

// In its default mode cuBLAS computes in fp32 throughout.
inline cublasHandle_t blas()
{
    static cublasHandle_t handle;
    if (!handle)
        TRY(cublasCreate(&handle));
    return handle;
}

static const float one = 1, zero = 0;

void wait_for_work()
{
    TRY(cudaGetLastError());
    TRY(cudaDeviceSynchronize());
}
