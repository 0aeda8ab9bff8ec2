/* A C program that calls a kernel. Make, Automake and CMake each build it; see doc/building.md. */
#include <stdio.h>

#include "kernels.h"

int main(void)
{
    float values[] = {1, 2, 3};
    brt_stream stream = streamCreate(float, 3);
    streamRead(stream, values);
    squares(stream, stream);
    streamWrite(stream, values);
    brt_release(stream);
    printf("%g %g %g\n", values[0], values[1], values[2]);
}
