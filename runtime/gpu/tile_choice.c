#include "gpu/tile_choice.h"

#include "gpu/tile_cost.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_MEMBERS = 8, /* along a side */
    LEAST_ABREAST = 8,
    LEAST_ITEMS = 64,
    MOST_ITEMS = 256,
    MOST_LOT = 256,
    FETCHED_BYTES = 64, /* by an item for a lot, while it computes the one before */
    SINGLE_LOT_BYTES = 128,
    MOST_KEPT_LOOPS = 4,
};

static const double WORTHWHILE = 0.85; /* of the time without tiles */

typedef struct Search {
    const Occasion *occasion;
    Arena *arena;
    Dependence long_axes; /* those with more than one position */
    double untiled_time;
    LIST(TiledPlan) plans;
} Search;

static int lowest_axis(Dependence axes)
{
    return axes ? __builtin_ctzll(axes) : 0;
}

static int fetched_bytes(const Bill *bill, const Tiling *tiling, int *most_fetches)
{
    int bytes = 0;
    *most_fetches = 0;
    for (int s = 0; s < SIDES; s++) {
        int cells = tiling->lot * positions_along(&tiling->sides[s]), items = group_items(tiling);
        int fetches = bill->stocks[s].loops ? (cells + items - 1) / items : 0;
        bytes += fetches * stock_bytes(&bill->stocks[s]);
        *most_fetches = fetches > *most_fetches ? fetches : *most_fetches;
    }
    return bytes;
}

/* The longest that registers and local memory have room for. */
static void choose_lot(const Bill *bill, Tiling *tiling)
{
    const Stock *stocks = bill->stocks;
    double trips = fmax(stocks[ACROSS].longest, stocks[DOWN].longest);
    for (tiling->lot = MOST_LOT; tiling->lot > 1; tiling->lot /= 2) {
        int fetches, bytes = fetched_bytes(bill, tiling, &fetches);
        bool is_light = fetches <= 1 || tiling->lot <= 8 ||
                        bytes <= (tiling->lot >= trips ? SINGLE_LOT_BYTES : FETCHED_BYTES);
        if (tiling->lot < 2 * trips && is_light &&
            tiling_local_bytes(bill, tiling) <= bill->occasion->most_local_bytes)
            return;
    }
}

/* Neighbouring items fetch what lies together in memory. */
static void choose_fetch(const Stock *stock, const Tiling *tiling, Side *side)
{
    const Window *window = stock->window;
    side->pack = 1;
    if (!window)
        return;
    int64_t along_side = side->axes ? window->stride[side->run_axis] : INT64_MAX;
    side->follows_trips = window->trip_stride < along_side;
    if ((side->follows_trips ? window->trip_stride : along_side) != window->bytes ||
        window->elements > 1)
        return;
    int most = side->follows_trips ? tiling->lot : side->run;
    int fetches = tiling->lot * positions_along(side) / group_items(tiling);
    while (2 * side->pack <= most && 2 * side->pack <= fetches &&
           2 * side->pack * window->bytes <= PACK_BYTES)
        side->pack *= 2;
}

static void try_groups(Search *search, const Bill *bill, Tiling tiling)
{
    Side *across = &tiling.sides[ACROSS], *down = &tiling.sides[DOWN];
    int most =
        search->occasion->most_items < MOST_ITEMS ? search->occasion->most_items : MOST_ITEMS;
    for (int items = most; items > 0 && (items >= LEAST_ITEMS || items == most); items /= 2)
        for (across->items = items; across->items >= (down->axes ? LEAST_ABREAST : items);
             across->items /= 2) {
            down->items = items / across->items;
            choose_lot(bill, &tiling);
            double time = estimate_time(bill, &tiling);
            bool stages = across->is_staged || down->is_staged;
            if (!stages && members_along(across) * members_along(down) == 1) {
                search->untiled_time = fmin(search->untiled_time, time);
            } else if (time < search->untiled_time) {
                for (int s = 0; s < SIDES; s++)
                    choose_fetch(&bill->stocks[s], &tiling, &tiling.sides[s]);
                LIST_ADD(search->arena, search->plans,
                         (TiledPlan){bill->survey->sharing, tiling, time});
            }
        }
}

/* The axis along which the items' own gathers overlap most; negative if they do along none. x is no
 * choice, since a run there would spread a warp's accesses. */
static int find_sliding_axis(const Bill *bill, Dependence axes)
{
    int best = -1;
    double most = 0;
    for (int axis = 1; axis < MAX_RANK; axis++) {
        double shared = 0;
        FOR_EACH (window, bill->survey->windows)
            if (axes & on_axis(axis) && bill->duties[window->gather->id].is_own)
                shared += bill->survey->times[window->gather->id] * window->elements *
                          (1 - window->fresh[axis]);
        if (shared > most) {
            most = shared;
            best = axis;
        }
    }
    return best;
}

/* Gives a side so many members. Returns false if they would have nothing to share. */
static bool lay_out(const Bill *bill, int s, int members, Side *side)
{
    int sliding = side->is_staged ? -1 : find_sliding_axis(bill, side->axes);
    side->run_axis = sliding >= 0 ? sliding : lowest_axis(side->axes);
    side->run = side->is_staged ? PACK_BYTES / widest_in_stock(&bill->stocks[s])
                : sliding >= 0  ? members
                                : 1;
    while (side->run > members || side->run > bill->occasion->extent[side->run_axis])
        side->run /= 2;
    side->runs = members / side->run;
    bool shares = bill->stocks[!s].loops || sliding >= 0;
    FOR_EACH (window, bill->survey->windows)
        shares |= !(window->axes & side->axes);
    return members == 1 || (side->axes && shares);
}

static void try_sides(Search *search, const Survey *survey, Side across, Side down)
{
    Tiling tiling = {.sides = {across, down}};
    Bill bill = draw_up_bill(survey, search->occasion, tiling.sides);
    for (int s = 0; s < SIDES; s++)
        if (tiling.sides[s].is_staged && !bill.stocks[s].trips)
            return;
    for (int height = 1; height <= MOST_MEMBERS; height *= 2)
        for (int width = 1; width <= MOST_MEMBERS; width *= 2)
            if (lay_out(&bill, ACROSS, width, &tiling.sides[ACROSS]) &&
                lay_out(&bill, DOWN, height, &tiling.sides[DOWN]))
                try_groups(search, &bill, tiling);
}

/* Without staging, any axis can go down. With it, the gathers in loops say which do: the axes that
 * those with x lack. An axis that both kinds have, or that a loop's length follows, takes no side.
 */
static void try_kernel(Search *search, const Survey *survey)
{
    Dependence all = search->long_axes, x = on_axis(lowest_axis(all));
    Dependence with_x = 0, without_x = 0, ways = 0;
    FOR_EACH (window, survey->windows) {
        Context context = survey->sharing.contexts[window->gather->id];
        Dependence axes = window->axes & all;
        ways |= context.way & x ? 0 : context.way;
        if (context.loop && axes != all && can_stage(context.loop))
            *(axes & x ? &with_x : &without_x) |= axes;
    }
    all &= ~ways;
    try_sides(search, survey, (Side){.axes = all}, (Side){0});
    for (int axis = lowest_axis(x) + 1; axis < MAX_RANK; axis++)
        if (all & on_axis(axis))
            try_sides(search, survey, (Side){.axes = all & ~on_axis(axis)},
                      (Side){.axes = on_axis(axis)});

    Dependence across = (with_x ? with_x : all) & all & ~without_x,
               down = with_x ? all & ~with_x : 0;
    for (int staged = 1; survey->sharing.depth > 0 && staged < CLASSES; staged++)
        try_sides(search, survey, (Side){across, .is_staged = staged >> ACROSS & 1},
                  (Side){down, .is_staged = staged >> DOWN & 1});
}

static bool may_tile(const Kernel *element)
{
    FOR_EACH (instr, element->instrs) {
        Op op = (*instr)->op;
        if (has_trait(*instr, EFFECT) && op != OP_OUTPUT && op != OP_SCATTER && op != OP_STORE)
            return false;
    }
    return element->instrs.count <= MOST_CODE && !ir_uses(element, OP_FUNCTION);
}

bool choose_tiling(const Kernel *element, const Occasion *occasion, int rank, TiledPlan *plan)
{
    Search search = {occasion, element->arena, .untiled_time = INFINITY};
    for (int axis = 0; axis < MAX_RANK; axis++)
        search.long_axes |= occasion->extent[axis] > 1 ? on_axis(axis) : 0;
    if (!search.long_axes || !may_tile(element))
        return false;
    for (int kept = 0, size = 0; kept <= MOST_KEPT_LOOPS; kept++) {
        Sharing sharing = expose_sharing(element, kept);
        if (sharing.kernel->instrs.count != size) {
            Survey *survey = NEW(search.arena, Survey);
            *survey = survey_kernel(sharing, occasion);
            try_kernel(&search, survey);
        }
        size = sharing.kernel->instrs.count;
        if (sharing.depth < kept)
            break;
    }

    TiledPlan *best = NULL;
    for (int taken = 0; taken <= rank && taken < search.plans.count; taken++) {
        best = &search.plans.items[taken];
        for (TiledPlan *other = best + 1; other < search.plans.items + search.plans.count; other++)
            if (other->time < best->time) {
                TiledPlan worse = *best;
                *best = *other;
                *other = worse;
            }
    }
    if (!best || search.plans.items[0].time > WORTHWHILE * search.untiled_time)
        return false;
    *plan = *best;
    return true;
}
