/* An OpenCL driver for the tests, which forwards to the library that REAL_DRIVER names. It can fail
 * any call, counts its objects, and claims to have memory of its own. These variables lower the
 * limits that it reports:
 *
 *     LIMIT_GROUP, LIMIT_KERNEL_GROUP   the items in a group, for the device and for each kernel
 *     LIMIT_LOCAL, LIMIT_ARGUMENTS      the bytes of a group's local memory and of its arguments
 *     LIMIT_BUFFER                      the bytes of a buffer
 *     LIMIT_ITEMS                       the items of a launch, which no query tells
 *     LIMIT_PRECISION                   if set, no doubles, no fused multiply-add, no correctly
 *                                       rounded division, and square roots that are 2 ulps short
 *     LIMIT_VERSION, LIMIT_C_VERSION    the first device's versions of OpenCL and of OpenCL C
 *
 * While LAUNCHES_FAIL is set, events tell of a failure that no call returns.
 *
 * It aborts on a call that breaks a limit, or a rule that PoCL is lenient about. */
#ifndef TESTS_FAULTS_DRIVER_H
#define TESTS_FAULTS_DRIVER_H

#include <stddef.h>

/* Before each call that can fail, the hook gives the status that it fails with, or 0. */
void driver_set_hook(int (*wanted)(const char *call));

/* The counts that the program holds on contexts, queues, buffers, programs, kernels and events. */
size_t driver_count_objects(void);

#endif
