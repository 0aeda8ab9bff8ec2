#include "gpu/tile_choice.h"

#include "gpu/tile_cost.h"

#include <math.h>

enum {
    MOST_MEMBERS = 8,         /* along a side */
    MOST_WINDOW_MEMBERS = 16, /* in all, without a loop; more only build slowly */
    LEAST_ABREAST = 8,
    LEAST_ITEMS = 64,
    MOST_ITEMS = 256,
    LEAST_LOT = 8,
    MOST_LOT = 256,
    FETCHING_CODE = 1024,
    FETCHED_BYTES = 64, /* by an item for a lot, while it computes the one before */
    BATCH = 4,          /* rows that batches.c gives an item */
    MOST_KEPT_LOOPS = 4,
};

static const double WORTHWHILE = 0.85; /* of the time without tiles */

typedef struct Search {
    brt_draft *draft;
    Sharing anywhere;
    Dependence long_axes; /* those with more than one position */
    double untiled_time;
    TiledPlan best[BRT_GRID_CHOICES]; /* in order, up to the tuner's choice */
    int found;
} Search;

static int lowest_axis(Dependence axes)
{
    return axes ? __builtin_ctzll(axes) : 0;
}

/* Whether a lot's fetches leave registers enough, and stay short. A lot of fewer trips than the
 * least would waste part of each line that it reads. */
static bool is_light(const Bill *bill, const Tiling *tiling)
{
    int bytes = 0, code = 0;
    bool is_single = true;
    for (int s = 0; s < SIDES; s++) {
        const Stock *stock = &bill->stocks[s];
        int fetches = stock->loops ? count_fetches(tiling, s) : 0;
        bool needs_addresses =
            stock->window && stock->window->elements == 1 && !stock->window->is_aligned;
        bytes += (needs_addresses ? 2 : 1) * fetches * stock_bytes(stock);
        code += fetches * stock->code;
        is_single &= fetches <= 1;
    }
    return is_single ||
           (code <= FETCHING_CODE && (tiling->lot <= LEAST_LOT || bytes <= FETCHED_BYTES));
}

/* The longest that registers and local memory have room for. */
static void choose_lot(const Bill *bill, Tiling *tiling)
{
    const Stock *stocks = bill->stocks;
    double trips = fmax(stocks[ACROSS].longest, stocks[DOWN].longest);
    tiling->lot = MOST_LOT;
    while (tiling->lot > 1 &&
           !(tiling->lot < 2 * trips && is_light(bill, tiling) && fits_local_memory(bill, tiling)))
        tiling->lot /= 2;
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

/* Batches share the gathers of a few rows too, but no loop. */
static bool is_like_batches(const Sharing *sharing, const Tiling *tiling)
{
    const Side *across = &tiling->sides[ACROSS], *down = &tiling->sides[DOWN];
    int rows = sharing->depth == 0 && down->run_axis == 1 ? BATCH : 1;
    return !across->is_staged && !down->is_staged && members_along(across) == 1 &&
           members_along(down) <= rows;
}

static double time_to_beat(const Search *search)
{
    int choice = search->draft->job->choice;
    return search->found > choice ? search->best[choice].time : INFINITY;
}

static void keep(Search *search, const Bill *bill, Tiling tiling, double time)
{
    for (int s = 0; s < SIDES; s++)
        choose_fetch(&bill->stocks[s], &tiling, &tiling.sides[s]);
    search->found += search->found <= search->draft->job->choice;
    TiledPlan *place = &search->best[search->found - 1];
    for (; place > search->best && place[-1].time > time; place--)
        *place = place[-1];
    *place = (TiledPlan){bill->survey, search->anywhere, tiling, time};
}

/* Whether it is all across and fills the device, so that smaller groups would only stage more. */
static bool is_long_line(const Bill *bill, const Tiling *tiling, int items)
{
    size_t units = bill->survey->draft->job->gpu->limits.compute_units;
    return !tiling->sides[DOWN].axes && tiling->sides[DOWN].is_staged &&
           extent_along(bill->survey, 0) >=
               (double)units * items * members_along(&tiling->sides[ACROSS]);
}

static void try_groups(Search *search, const Bill *bill, Tiling tiling)
{
    Side *across = &tiling.sides[ACROSS], *down = &tiling.sides[DOWN];
    bool is_untiled = is_like_batches(&bill->survey->sharing, &tiling);
    if (least_time(bill, &tiling) >= (is_untiled ? search->untiled_time : time_to_beat(search)))
        return;
    int most = (int)brt_min(search->draft->most_items, MOST_ITEMS);
    /* Items down would only read the same operands across again, unless those are staged. */
    bool goes_down = down->axes && (across->is_staged || !down->is_staged);
    int least = is_long_line(bill, &tiling, most) ? most : LEAST_ITEMS;
    for (int items = most; items >= least || items == most; items /= 2)
        for (across->items = items; across->items >= (goes_down ? LEAST_ABREAST : items);
             across->items /= 2) {
            down->items = items / across->items;
            choose_lot(bill, &tiling);
            double time = estimate_time(bill, &tiling);
            if (is_untiled) {
                search->untiled_time = fmin(search->untiled_time, time);
            } else if (time < time_to_beat(search)) {
                keep(search, bill, tiling, time);
            }
        }
}

/* Whether an item saves loads on neighbours along an axis. Along x only packs make up for the
 * spreading of a warp's accesses. */
static bool gains_by_runs(const Bill *bill, int axis)
{
    FOR_EACH (window, bill->survey->windows)
        if (bill->duties[window->gather->id].is_own &&
            (axis == 0 ? window->is_packed : window->fresh[axis] < 1))
            return true;
    return false;
}

typedef LIST(Side) Layouts;

/* A staged side reads a pack at a time. The members of any other are one run where the gathers of
 * neighbours overlap, or else lie apart, which keeps a warp's accesses together. */
static void add_layouts(Layouts *layouts, const Bill *bill, int s, Side side, int members)
{
    Arena *arena = bill->survey->sharing.kernel->arena;
    side.run_axis = lowest_axis(side.axes);
    side.run = side.is_staged ? PACK_BYTES / widest_in_stock(&bill->stocks[s]) : 1;
    while (side.run > 1 && side.run > fmin(members, extent_along(bill->survey, side.run_axis)))
        side.run /= 2;
    side.runs = members / side.run;
    bool shares_all_along = bill->stocks[!s].loops;
    FOR_EACH (window, bill->survey->windows)
        shares_all_along |= !(window->axes & side.axes);
    if (members == 1 || (side.axes && shares_all_along))
        LIST_ADD(arena, *layouts, side);

    for (int axis = 0; members > 1 && !side.is_staged && axis < MAX_RANK; axis++) {
        double extent = extent_along(bill->survey, axis);
        side.run_axis = axis;
        side.run = (int)ceil(extent / ceil(extent / members));
        side.runs = 1;
        if (side.axes & on_axis(axis) && 2 * side.run > members && gains_by_runs(bill, axis) &&
            (axis > 0 || fmod(extent, members) == 0))
            LIST_ADD(arena, *layouts, side);
    }
}

static void try_sides(Search *search, const Survey *survey, Side across, Side down)
{
    const Side sides[] = {across, down};
    Bill bill = draw_up_bill(survey, sides);
    Layouts layouts[SIDES] = {0};
    for (int s = 0; s < SIDES; s++) {
        if (sides[s].is_staged && bill.stocks[s].trips == 0)
            return;
        for (int members = MOST_MEMBERS; members > 0; members /= 2)
            add_layouts(&layouts[s], &bill, s, sides[s], members);
    }
    FOR_EACH (column, layouts[DOWN])
        FOR_EACH (row, layouts[ACROSS])
            if (survey->sharing.depth > 0 ||
                members_along(row) * members_along(column) <= MOST_WINDOW_MEMBERS)
                try_groups(search, &bill, (Tiling){.sides = {*row, *column}});
}

/* With staging, the gathers in loops say which axes go down: those that the ones with x lack. An
 * axis that both kinds have, or that a loop's length follows, takes no side. Without it, any axis
 * can go down. The likeliest come first, so that the rest can be cut short. */
static void try_kernel(Search *search, Sharing sharing, const brt_box *interior)
{
    Survey *survey = NEW(sharing.kernel->arena, Survey);
    *survey = survey_kernel(search->draft, sharing, interior);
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
    Dependence across = (with_x ? with_x : all) & all & ~without_x,
               down = with_x ? all & ~with_x : 0;
    /* Items that part ways at the edge could not meet at a barrier. */
    for (int staged = CLASSES - 1; sharing.depth > 0 && !interior && staged > 0; staged--)
        try_sides(search, survey, (Side){across, .is_staged = staged >> ACROSS & 1},
                  (Side){down, .is_staged = staged >> DOWN & 1});

    try_sides(search, survey, (Side){.axes = all}, (Side){0});
    for (int axis = lowest_axis(x) + 1; axis < MAX_RANK; axis++)
        if (all & on_axis(axis))
            try_sides(search, survey, (Side){.axes = all & ~on_axis(axis)},
                      (Side){.axes = on_axis(axis)});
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

/* Keeping one more level of loops changes nothing, if none of those could be unrolled. */
static bool is_new(Sharing sharing, int *last_size)
{
    bool differs = sharing.kernel->instrs.count != *last_size;
    *last_size = sharing.kernel->instrs.count;
    return differs;
}

bool choose_tiles(brt_draft *draft, const Kernel *element, const brt_interior *interior,
                  TiledPlan *plan)
{
    Search search = {draft, .untiled_time = INFINITY};
    for (int axis = 0; axis < MAX_RANK; axis++)
        search.long_axes |= draft->job->range.extent[axis] > 1 ? on_axis(axis) : 0;
    if (!search.long_axes || !may_tile(element))
        return false;
    const Kernel *inner = interior->is_everywhere ? NULL : interior->kernel;
    for (int kept = 0, size = 0, inner_size = 0; kept <= MOST_KEPT_LOOPS; kept++) {
        search.anywhere = expose_sharing(element, kept);
        if (is_new(search.anywhere, &size))
            try_kernel(&search, search.anywhere, NULL);
        Sharing within = inner ? expose_sharing(inner, kept) : search.anywhere;
        if (inner && is_new(within, &inner_size))
            try_kernel(&search, within, &interior->box);
        if (search.anywhere.depth < kept)
            break;
    }
    if (search.found == 0)
        return false;
    *plan = search.best[search.found - 1];
    return search.best[0].time < WORTHWHILE * search.untiled_time;
}
