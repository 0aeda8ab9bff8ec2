/* Holds what the C compiler knows of a program's pointer against the stream that it is for. */
#include "core/stream.h"

#include <stdio.h>

static bool is_floating(int lanes)
{
    return lanes == BRT_FLOAT || lanes == BRT_DOUBLE;
}

static bool are_alike(int given, brt_scalar held)
{
    if (given == BRT_LONG_DOUBLES)
        return false;
    size_t size = given == BRT_POINTERS ? sizeof(void *) : brt_scalar_size((brt_scalar)given);
    return is_floating(given) == is_floating(held) && size == brt_scalar_size(held);
}

/* Bytes and structs may stand for anything, and a struct may be handled through any of its leaves.
 */
static bool lanes_fit(int given, brt_element element)
{
    if (given == BRT_STRUCT || given == BRT_CHAR || given == BRT_UCHAR || given == BRT_FIXED)
        return true;
    if (element.type.scalar != BRT_STRUCT)
        return are_alike(given, element.type.scalar);
    for (const char *leaf = element.leaves; leaf && *leaf; leaf++)
        if (*leaf == '*' || are_alike(given, brt_leaf_scalar(*leaf)))
            return true;
    return !element.leaves;
}

static brt_label lanes_label(int lanes)
{
    if (lanes == BRT_LONG_DOUBLES)
        return (brt_label){"long double"};
    if (lanes == BRT_POINTERS)
        return (brt_label){"other pointers"};
    brt_scalar scalar = (brt_scalar)lanes;
    return brt_type_label((brt_type){scalar, (unsigned)brt_scalar_size(scalar)});
}

bool brt_check_object(brt_object object, brt_element element, size_t count, brt_error *error)
{
    if (object.brt_lanes == BRT_A_STREAM)
        return BRT_FAIL(error, "it takes a pointer to host memory, not a second stream; use "
                               "streamCopy");
    if (!lanes_fit(object.brt_lanes, element))
        return BRT_FAIL(error,
                        "the pointer is to %s, but the stream holds %s%s; use an array of the "
                        "stream's type, or cast to void * if these are the bytes that you mean",
                        lanes_label(object.brt_lanes).text, brt_type_label(element.type).text,
                        element.leaves ? " with no such member" : "");
    size_t bytes = count * element.type.size;
    return bytes <= object.brt_room ||
           BRT_FAIL(error,
                    "%zu elements of %s take %zu bytes, but there are only %zu at the pointer; "
                    "use a longer array, or a domain of the stream",
                    count, brt_type_label(element.type).text, bytes, object.brt_room);
}
