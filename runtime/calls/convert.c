/* Turns a host value into an element of a stream, as an assignment in a kernel would. */
#include "calls/calls.h"

#include <math.h>
#include <stdint.h>

/* Floats saturate and NaN gives 0. Integers keep their bits, for the caller to cut short. */
static uint64_t integer_bits(long double value, brt_scalar from, long double low, long double high)
{
    if (from >= BRT_FIXED)
        value = isnan(value) ? 0 : fminl(fmaxl(truncl(value), low), high);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static float fixed_steps(long double value, float highest)
{
    return rintf(fminf(fmaxf((float)value, 0), 1) * highest);
}

static void store_lane(void *lane, brt_scalar to, brt_scalar from, long double value)
{
#define STORE(name, Lane, result)                                                                  \
    case name:                                                                                     \
        *(Lane *)lane = (Lane)(result);                                                            \
        break;
    switch (to) {
        STORE(BRT_BOOL, uint8_t, value != 0)
        STORE(BRT_CHAR, uint8_t, integer_bits(value, from, INT8_MIN, INT8_MAX))
        STORE(BRT_UCHAR, uint8_t, integer_bits(value, from, 0, UINT8_MAX))
        STORE(BRT_SHORT, uint16_t, integer_bits(value, from, INT16_MIN, INT16_MAX))
        STORE(BRT_USHORT, uint16_t, integer_bits(value, from, 0, UINT16_MAX))
        STORE(BRT_INT, uint32_t, integer_bits(value, from, INT32_MIN, INT32_MAX))
        STORE(BRT_UINT, uint32_t, integer_bits(value, from, 0, UINT32_MAX))
        STORE(BRT_LONG, uint64_t, integer_bits(value, from, INT64_MIN, INT64_MAX))
        STORE(BRT_ULONG, uint64_t, integer_bits(value, from, 0, UINT64_MAX))
        STORE(BRT_FIXED, uint8_t, fixed_steps(value, UINT8_MAX))
        STORE(BRT_SHORTFIXED, uint16_t, fixed_steps(value, UINT16_MAX))
        STORE(BRT_FLOAT, float, value)
        STORE(BRT_DOUBLE, double, value)
    case BRT_STRUCT:
        break;
    }
#undef STORE
}

static bool is_number(brt_type type)
{
    return type.scalar > BRT_STRUCT && type.scalar <= BRT_DOUBLE && brt_lane_count(type) > 0 &&
           brt_lane_count(type) <= 4;
}

static bool check_value(brt_element to, brt_element from, const void *value, brt_error *error)
{
    if (!value)
        return BRT_FAIL(error, "the pointer to the value is null");
    return brt_same_element(to, from) || (is_number(to.type) && is_number(from.type)) ||
           BRT_FAIL(error, "the value is %s, but the stream holds %s",
                    brt_element_contrast(from, to).text, brt_element_contrast(to, from).text);
}

const void *brt_convert(brt_element wanted, brt_type from, brt_layout layout, const void *value,
                        double4 *room, brt_error *error)
{
    brt_element given = {from, NULL};
    if (!brt_find_leaves(&given.leaves, from, layout, error) ||
        !check_value(wanted, given, value, error))
        return NULL;
    brt_type to = wanted.type;
    if (brt_same_type(to, from))
        return value;
    char *element = memset(room, 0, sizeof *room);
    for (size_t lane = 0; lane < brt_lane_count(to); lane++)
        store_lane(element + lane * brt_scalar_size(to.scalar), to.scalar, from.scalar,
                   brt_lane_value(from.scalar, value, brt_min(lane, brt_lane_count(from) - 1)));
    return element;
}
