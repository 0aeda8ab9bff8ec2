#include "core/interior.h"

typedef struct search {
    brt_interior_test *is_interior;
    void *context;
    brt_corners box;
} search;

/* Moves one side of the box as near to `limit` as it can go. Most margins are thin. */
static void grow(search *self, unsigned *side, unsigned limit)
{
    int outwards = limit < *side ? -1 : 1;
    size_t least = 0, most = outwards > 0 ? limit - *side : *side - limit;
    while (least < most) {
        size_t margin = brt_min(least < 2 ? least : 2 * least, (least + most) / 2);
        *side = limit - outwards * (unsigned)margin;
        if (self->is_interior(self->context, &self->box))
            most = margin;
        else
            least = margin + 1;
    }
    *side = limit - outwards * (unsigned)most;
}

/* Grows a box from the middle of the range. */
bool brt_find_interior(const brt_box *range, brt_interior_test *is_interior, void *context,
                       brt_box *interior)
{
    search self = {is_interior, context, {{{0}}}};
    brt_corners whole;
    for (int d = 0; d < BRT_RANK; d++) {
        whole.at[0][d] = (unsigned)range->origin[d];
        whole.at[1][d] = (unsigned)(range->origin[d] + range->extent[d] - 1);
        self.box.at[0][d] = self.box.at[1][d] = (unsigned)(range->origin[d] + range->extent[d] / 2);
    }
    *interior = *range;
    if (is_interior(context, &whole))
        return true;
    if (!is_interior(context, &self.box))
        return false;
    for (int d = 0; d < BRT_RANK; d++) {
        for (int side = 0; side < 2; side++)
            grow(&self, &self.box.at[side][d], whole.at[side][d]);
        interior->origin[d] = self.box.at[0][d];
        interior->extent[d] = self.box.at[1][d] - self.box.at[0][d] + 1;
    }
    return true;
}
