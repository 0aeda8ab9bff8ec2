/* Kernels described by hand, so that the runtime is tested apart from brcc. Like brcc's, their span
 * functions work on whole gangs, which lets a sanitizer see any access beyond a stream. */
#ifndef BROOK_TESTS_RUNTIME_KERNELS_H
#define BROOK_TESTS_RUNTIME_KERNELS_H

#include "core/record.h"
#include "fixture.h"

enum { GANG = 16 };

#define FOR_EACH_LANE(i) for (size_t i = 0; i < (span->count + GANG - 1) / GANG * GANG; i++)
#define DATA(n) ((unsigned *)span->operands[n].data)

#define PARAMETER(name, role, flags)                                                               \
    {                                                                                              \
        name, BRT_ROLE_##role, UINT, flags, 0,                                                     \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

/* The functions below each do one row. */
static inline void run_rows(const brt_span *span, void (*run_row)(const brt_span *),
                            const brt_parameter *parameters, int count)
{
    brt_operand operands[count];
    memcpy(operands, span->operands, sizeof operands);
    brt_span row = *span;
    row.operands = operands;
    run_row(&row);
    for (size_t done = 1; done < span->rows; done++) {
        row.position[1]++;
        for (int i = 0; i < count; i++)
            if (brt_is_streamed(parameters[i].role))
                operands[i].data += operands[i].row_bytes;
        run_row(&row);
    }
}

#define KERNEL(id, kernel_flags, text)                                                             \
    static void id##_rows(const brt_span *span)                                                    \
    {                                                                                              \
        run_rows(span, id##_span, id##_parameters, COUNT(id##_parameters));                        \
    }                                                                                              \
    __attribute__((unused)) static const brt_kernel id = {                                         \
        .name = #id,                                                                               \
        .parameters = id##_parameters,                                                             \
        .parameter_count = COUNT(id##_parameters),                                                 \
        .flags = kernel_flags,                                                                     \
        .cost = 8,                                                                                 \
        .cpu = {{id##_rows, GANG}},                                                                \
        .ir = (const char *const[]){text, NULL},                                                   \
    }

/* o = k * a + b */
static void axpy_span(const brt_span *span)
{
    FOR_EACH_LANE (i)
        DATA(3)[i] = *DATA(0) * DATA(1)[i] + DATA(2)[i];
}
static const brt_parameter axpy_parameters[] = {PARAMETER("k", CONSTANT, 0),
                                                PARAMETER("a", INPUT, 0), PARAMETER("b", INPUT, 0),
                                                PARAMETER("o", OUTPUT, 0)};
KERNEL(axpy, 0,
       "kernel axpy\n"
       "constant k: uint\n"
       "input a: uint\n"
       "input b: uint\n"
       "output o: uint\n"
       "    k: i32 = uniform k.0\n"
       "    a: i32 = input a.0\n"
       "    b: i32 = input b.0\n"
       "    product: i32 = mul k a\n"
       "    sum: i32 = add product b\n"
       "    output o.0 sum\n");

/* o += 1 + the number of the position in the launch; width = the width of a */
static void number_span(const brt_span *span)
{
    const unsigned *at = span->position, *size = span->extent;
    FOR_EACH_LANE (i) {
        DATA(1)
        [i] += 1 + at[0] + (unsigned)i + size[0] * (at[1] + size[1] * (at[2] + size[2] * at[3]));
        DATA(2)[i] = span->operands[0].extent[0] + 1000 * span->operands[0].extent[1];
    }
}
static const brt_parameter number_parameters[] = {PARAMETER("a", INPUT, BRT_PARAMETER_INDEXOF),
                                                  PARAMETER("o", OUTPUT, BRT_PARAMETER_READS_OLD),
                                                  PARAMETER("width", OUTPUT, 0)};
KERNEL(number, BRT_KERNEL_POSITION,
       "kernel number\n"
       "input a: uint\n"
       "output o: uint\n"
       "output width: uint\n"
       "    x: i32 = position x\n"
       "    y: i32 = position y\n"
       "    z: i32 = position z\n"
       "    w: i32 = position w\n"
       "    columns: i32 = launch_extent x\n"
       "    rows: i32 = launch_extent y\n"
       "    planes: i32 = launch_extent z\n"
       "    n: i32 = mul w planes\n"
       "    n: i32 = add n z\n"
       "    n: i32 = mul n rows\n"
       "    n: i32 = add n y\n"
       "    n: i32 = mul n columns\n"
       "    n: i32 = add n x\n"
       "    n: i32 = add n 1\n"
       "    old: i32 = input o.0\n"
       "    n: i32 = add n old\n"
       "    across: i32 = extent a.0\n"
       "    down: i32 = extent a.1\n"
       "    shape: i32 = mul down 1000\n"
       "    shape: i32 = add shape across\n"
       "    output o.0 n\n"
       "    output width.0 shape\n");

/* o = g, turned half way round. Its sizes let it take a host array. */
static void turn_span(const brt_span *span)
{
    const brt_operand *g = &span->operands[0];
    size_t row = (size_t)(g->extent[1] - 1 - span->position[1]) * g->pitch[1];
    FOR_EACH_LANE (i)
        DATA(1)[i] = i < span->count ? DATA(0)[row + g->extent[0] - 1 - span->position[0] - i] : 0;
}
static const brt_parameter turn_parameters[] = {{"g", BRT_ROLE_GATHER, UINT, 0, 2, {3, 2}},
                                                PARAMETER("o", OUTPUT, 0)};
KERNEL(turn, BRT_KERNEL_POSITION,
       "kernel turn\n"
       "gather g: uint rank 2\n"
       "output o: uint\n"
       "    x: i32 = position x\n"
       "    y: i32 = position y\n"
       "    columns: i32 = extent g.0\n"
       "    rows: i32 = extent g.1\n"
       "    x: i32 = sub columns x\n"
       "    y: i32 = sub rows y\n"
       "    x: i32 = sub x 1\n"
       "    y: i32 = sub y 1\n"
       "    index: i32 = element g x y\n"
       "    value: i32 = gather g.0 index\n"
       "    output o.0 value\n");

/* s[x - k] = x */
static void stamp_span(const brt_span *span)
{
    for (unsigned x = span->position[0]; x < span->position[0] + span->count; x++)
        if (x - *DATA(0) < span->operands[1].extent[0])
            DATA(1)[x - *DATA(0)] = x;
}
static const brt_parameter stamp_parameters[] = {PARAMETER("k", CONSTANT, 0),
                                                 PARAMETER("s", SCATTER, 0)};
KERNEL(stamp, BRT_KERNEL_POSITION,
       "kernel stamp\n"
       "constant k: uint\n"
       "scatter s: uint rank 1\n"
       "    x: i32 = position x\n"
       "    k: i32 = uniform k.0\n"
       "    length: i32 = extent s.0\n"
       "    place: i32 = sub x k\n"
       "    fits: bool = ult place length\n"
       "    index: i32 = element s place\n"
       "    scatter s.0 index x fits\n");

/* r += a + k + g[0] */
static void total_span(const brt_span *span)
{
    FOR_EACH_LANE (i)
        DATA(4)[i] = DATA(1)[i] + DATA(2)[i] + *DATA(0) + *DATA(3);
}
static const brt_parameter total_parameters[] = {
    PARAMETER("k", CONSTANT, 0), PARAMETER("r", REDUCE, 0), PARAMETER("a", INPUT, 0),
    PARAMETER("g", GATHER, 0), PARAMETER("result", OUTPUT, 0)};
KERNEL(total, BRT_KERNEL_REDUCTION | BRT_KERNEL_COMMUTES,
       "kernel total\n"
       "constant k: uint\n"
       "reduce r: uint\n"
       "input a: uint\n"
       "gather g: uint rank 1\n"
       "output result: uint\n"
       "    k: i32 = uniform k.0\n"
       "    r: i32 = input r.0\n"
       "    a: i32 = input a.0\n"
       "    g: i32 = gather g.0 0\n"
       "    sum: i32 = add r a\n"
       "    sum: i32 = add sum k\n"
       "    sum: i32 = add sum g\n"
       "    output result.0 sum\n");

#endif
