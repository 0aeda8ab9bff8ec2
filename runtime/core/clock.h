/* The time, for measuring intervals. */
#ifndef BROOK_CORE_CLOCK_H
#define BROOK_CORE_CLOCK_H

#include <time.h>

static inline double brt_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
