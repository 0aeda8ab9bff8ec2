// The cuDNN peer, a program of its own because CUDA comes without that library.
#include <cudnn.h>

#include "device.cuh"
#include "everyday.h"

static cudnnTensorDescriptor_t images_of(int count, int side)
{
    cudnnTensorDescriptor_t images;
    TRY(cudnnCreateTensorDescriptor(&images));
    TRY(cudnnSetTensor4dDescriptor(images, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, count, CHANNELS,
                                   side, side));
    return images;
}

// An implicit matrix product in fp32, which does the same multiplications as Brook.
static void run_convolution_layer(const Task *task)
{
    const auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
    int n = task->n;
    cudnnHandle_t dnn;
    cudnnTensorDescriptor_t input = images_of(n, PADDED_SIDE), output = images_of(n, IMAGE_SIDE);
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t layer;
    TRY(cudnnCreate(&dnn));
    TRY(cudnnCreateFilterDescriptor(&filter));
    TRY(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, CHANNELS, CHANNELS,
                                   3, 3));
    TRY(cudnnCreateConvolutionDescriptor(&layer));
    TRY(cudnnSetConvolution2dDescriptor(layer, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
    TRY(cudnnSetConvolutionMathType(layer, CUDNN_FMA_MATH));

    size_t bytes = 0;
    TRY(cudnnGetConvolutionForwardWorkspaceSize(dnn, input, filter, layer, output, algorithm,
                                                &bytes));
    Array images(n * CHANNELS * PADDED_SIDE * PADDED_SIDE, task->a);
    Array filters(CHANNELS * CHANNELS * 9, task->b), scratch(bytes / sizeof(float) + 1);
    Array results(n * CHANNELS * IMAGE_SIDE * IMAGE_SIDE);
    while (keep_timing())
        TRY(cudnnConvolutionForward(dnn, &one, input, images.data, filter, filters.data, layer,
                                    algorithm, scratch.data, bytes, &zero, output, results.data));
    results.download(task->out);
    TRY(cudnnDestroy(dnn));
}

const Entry entries[] = {
    {"convlayer", "cuDNN", run_convolution_layer},
    {nullptr},
};
