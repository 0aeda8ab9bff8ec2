/* Kernels described by hand, so that the runtime is tested apart from brcc. Like brcc's, their span
 * functions work on whole gangs, which lets a sanitizer see any access beyond a stream. */
#ifndef BROOK_TESTS_RUNTIME_KERNELS_H
#define BROOK_TESTS_RUNTIME_KERNELS_H

#include "fixture.h"

enum { GANG = 16 };

#define FOR_EACH(i) for (size_t i = 0; i < (span->count + GANG - 1) / GANG * GANG; i++)
#define DATA(n) ((unsigned *)span->operands[n].data)

#define CL_UINT(n) "typedef struct { uint v; } BRT_SELF(type" #n ");"
#define CL_ELEMENT "void BRT_SELF(element)(uint4 at, uint4 size"
#define CL_CONSTANT(n) ", BRT_SELF(type" #n ") p" #n
#define CL_INPUT(n) CL_CONSTANT(n) ", uint4 extent" #n
#define CL_OUTPUT(n) ", BRT_SELF(type" #n ") *p" #n ", uint4 extent" #n
#define CL_INDEXED(n, access)                                                                      \
    ", global " access " BRT_SELF(type" #n ") *p" #n ", uint4 extent, uint4 pitch"

#define PARAMETER(name, role, flags)                                                               \
    {                                                                                              \
        name, BRT_ROLE_##role, UINT, flags, 0,                                                     \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

#define KERNEL(id, kernel_flags, ...)                                                              \
    __attribute__((unused)) static const brt_kernel id = {                                         \
        .name = #id,                                                                               \
        .parameters = id##_parameters,                                                             \
        .parameter_count = COUNT(id##_parameters),                                                 \
        .flags = kernel_flags,                                                                     \
        .cost = 8,                                                                                 \
        .cpu = {{id##_span, GANG}},                                                                \
        .opencl = (const char *const[]){__VA_ARGS__, NULL},                                        \
    }

/* o = k * a + b */
static void axpy_span(const brt_span *span)
{
    FOR_EACH (i)
        DATA(3)[i] = *DATA(0) * DATA(1)[i] + DATA(2)[i];
}
static const brt_parameter axpy_parameters[] = {PARAMETER("k", CONSTANT, 0),
                                                PARAMETER("a", INPUT, 0), PARAMETER("b", INPUT, 0),
                                                PARAMETER("o", OUTPUT, 0)};
KERNEL(axpy, 0, CL_UINT(0) CL_UINT(1) CL_UINT(2) CL_UINT(3),
       CL_ELEMENT CL_CONSTANT(0) CL_INPUT(1) CL_INPUT(2) CL_OUTPUT(3),
       ") { p3->v = p0.v * p1.v + p2.v; }");

/* o += 1 + the number of the position in the launch; width = the width of a */
static void number_span(const brt_span *span)
{
    const unsigned *at = span->position, *size = span->extent;
    FOR_EACH (i) {
        DATA(1)
        [i] += 1 + at[0] + (unsigned)i + size[0] * (at[1] + size[1] * (at[2] + size[2] * at[3]));
        DATA(2)[i] = span->operands[0].extent[0] + 1000 * span->operands[0].extent[1];
    }
}
static const brt_parameter number_parameters[] = {PARAMETER("a", INPUT, BRT_PARAMETER_INDEXOF),
                                                  PARAMETER("o", OUTPUT, BRT_PARAMETER_READS_OLD),
                                                  PARAMETER("width", OUTPUT, 0)};
KERNEL(number, BRT_KERNEL_POSITION, CL_UINT(0) CL_UINT(1) CL_UINT(2),
       CL_ELEMENT CL_INPUT(0) CL_OUTPUT(1) CL_OUTPUT(2),
       ") { p1->v += 1 + at.x + size.x * (at.y + size.y * (at.z + size.z * at.w));",
       "p2->v = extent0.x + 1000 * extent0.y; }");

/* o = g, turned half way round. Its sizes let it take a host array. */
static void turn_span(const brt_span *span)
{
    const brt_operand *g = &span->operands[0];
    size_t row = (size_t)(g->extent[1] - 1 - span->position[1]) * g->pitch[1];
    FOR_EACH (i)
        DATA(1)[i] = i < span->count ? DATA(0)[row + g->extent[0] - 1 - span->position[0] - i] : 0;
}
static const brt_parameter turn_parameters[] = {{"g", BRT_ROLE_GATHER, UINT, 0, 2, {3, 2}},
                                                PARAMETER("o", OUTPUT, 0)};
KERNEL(turn, BRT_KERNEL_POSITION, CL_UINT(0) CL_UINT(1),
       CL_ELEMENT CL_INDEXED(0, "const") CL_OUTPUT(1),
       ") { p1->v = p0[(extent.y - 1 - at.y) * pitch.y + extent.x - 1 - at.x].v; }");

/* s[x - k] = x */
static void stamp_span(const brt_span *span)
{
    for (unsigned x = span->position[0]; x < span->position[0] + span->count; x++)
        if (x - *DATA(0) < span->operands[1].extent[0])
            DATA(1)[x - *DATA(0)] = x;
}
static const brt_parameter stamp_parameters[] = {PARAMETER("k", CONSTANT, 0),
                                                 PARAMETER("s", SCATTER, 0)};
KERNEL(stamp, BRT_KERNEL_POSITION, CL_UINT(0) CL_UINT(1),
       CL_ELEMENT CL_CONSTANT(0) CL_INDEXED(1, ""),
       ") { if (at.x - p0.v < extent.x) p1[at.x - p0.v].v = at.x; }");

/* r += a + k + g[0] */
static void total_span(const brt_span *span)
{
    FOR_EACH (i)
        DATA(4)[i] = DATA(1)[i] + DATA(2)[i] + *DATA(0) + *DATA(3);
}
static const brt_parameter total_parameters[] = {
    PARAMETER("k", CONSTANT, 0), PARAMETER("r", REDUCE, 0), PARAMETER("a", INPUT, 0),
    PARAMETER("g", GATHER, 0), PARAMETER("result", OUTPUT, 0)};
KERNEL(total, BRT_KERNEL_REDUCTION | BRT_KERNEL_COMMUTES,
       CL_UINT(0) CL_UINT(1) CL_UINT(2) CL_UINT(3) CL_UINT(4),
       CL_ELEMENT CL_CONSTANT(0) CL_INPUT(1) CL_INPUT(2) CL_INDEXED(3, "const") CL_OUTPUT(4),
       ") { p4->v = p1.v + p2.v + p0.v + p3->v; }");

#endif
