/* The element function of the reduction in places.c. */

typedef struct {
    uint count;
} BRT_SELF(type0), BRT_SELF(type1), BRT_SELF(type2);

void BRT_SELF(element)(uint4 position, uint4 launch_extent, BRT_SELF(type0) earlier,
                       uint4 earlier_extent, BRT_SELF(type1) later, uint4 later_extent,
                       BRT_SELF(type2) * result, uint4 result_extent)
{
    result->count = min(earlier.count, ~later.count) + later.count;
}
