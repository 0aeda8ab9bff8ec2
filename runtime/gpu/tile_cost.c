/* A compute unit runs warps of items in step. They contend for its issue slots, for its cache and
 * local memory, which serve a line in a cycle, and for the cache that all units share. */
#include "gpu/tile_cost.h"

#include <math.h>

enum {
    WARP = 32,
    ISSUES = 4, /* of a unit, in a cycle */
    LINE_BYTES = 128,
    SHARED_CACHE_BYTES = 24, /* for each unit, in a cycle */
    MEMORY_BYTES = 13,
    UNIT_WARPS = 64,
    UNIT_REGISTERS = 1 << 16,
    UNIT_LOCAL_BYTES = 192 << 10,
    MOST_LOCAL_BYTES = 48 << 10, /* of a group */
    ITEM_REGISTERS = 255,
    SPARE_REGISTERS = 24, /* for addresses and counters */
    LATENCY = 100,        /* of a gather that all positions share */
    FAR_LATENCY = 300,    /* of any other, and of a barrier */
    FIRST_LATENCY = 800,
    LOADS_IN_FLIGHT = 32,
    LOT_WORK = 24,  /* for its barrier and its loop */
    PLACE_WORK = 6, /* to find a member and test it */
};

/* Code costs time to build, and room in the cache for instructions. This much doubles the time. */
static const double LONG_CODE = 20000;

/* ---- Bills ---- */

static int class_of(const Side sides[SIDES], Dependence axes)
{
    return (axes & sides[ACROSS].axes ? 1 << ACROSS : 0) |
           (axes & sides[DOWN].axes ? 1 << DOWN : 0);
}

static int words_of(IrType type)
{
    return ir_type_bits(type) == 64 ? 2 : 1;
}

/* Gathers and their addresses are counted by the window. */
static int work_of(const Instr *instr)
{
    if (instr->op == OP_GATHER || instr->op == OP_ELEMENT || instr->control ||
        instr->op == OP_BREAK || instr->op == OP_NOT || instr->type == IR_VOID)
        return 0;
    if (instr->op == OP_MIN || instr->op == OP_MAX || instr->op == OP_RSQRT)
        return op_info[instr->op].cost / 2 * words_of(instr->type); /* cheaper than on a CPU */
    return op_info[instr->op].cost * words_of(instr->type);
}

/* An integer that is made of positions and sizes alone is taken to be part of an address. */
static void count_held(Bill *bill, const Side sides[SIDES], const Instr *loop, const int *last_use)
{
    const Sharing *sharing = &bill->survey->sharing;
    int held[CLASSES] = {0};
    for (int id = 0; id <= loop->id + loop->control->carried.count; id++) {
        const Instr *value = sharing->kernel->instrs.items[id];
        bool is_data = ir_type_is_float(value->type) || has_trait(value, ORDERED) ||
                       sharing->dependence[id] & (ON_GATHER | ON_ELEMENT);
        if (last_use[id] > loop->id && value->op != OP_CONST && is_data)
            held[class_of(sides, axes_of(sharing, value))] += words_of(value->type);
    }
    FOR_EACH (array, sharing->kernel->arrays)
        held[CLASSES - 1] += array->values ? 0 : array->length * words_of(array->type);
    for (int c = 0; c < CLASSES; c++)
        bill->held[c] = held[c] > bill->held[c] ? held[c] : bill->held[c];
}

static void stock_up(Bill *bill, const Instr *loop, int side)
{
    Stock *stock = &bill->stocks[side];
    double times = bill->survey->times[loop->id], trips = bill->survey->trips[loop->id];
    int values[IR_TYPE_COUNT] = {0};
    bool has_any = false;
    FOR_EACH_INSTR (instr, &loop->control->blocks[0]) {
        Duty duty = bill->duties[instr->id];
        if (!duty.is_fetched[side])
            continue;
        stock->work += times * trips * (instr->op == OP_GATHER ? 1 : work_of(instr));
        values[instr->type] += duty.is_staged;
        stock->code++;
        has_any = true;
    }
    if (!has_any)
        return;
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        stock->values[type] =
            values[type] > stock->values[type] ? values[type] : stock->values[type];
    stock->loops++;
    stock->trips += times * trips;
    stock->longest = fmax(stock->longest, trips);
}

static double weight_of(const Survey *survey, const Window *window)
{
    return window ? survey->times[window->gather->id] * window->elements * window->bytes : 0;
}

Bill draw_up_bill(const Survey *survey, const Side sides[SIDES])
{
    const Sharing *sharing = &survey->sharing;
    InstrList instrs = sharing->kernel->instrs;
    Bill bill = {survey, .duties = share_out(sharing, sides)};
    int *last_use = NEW_ARRAY(sharing->kernel->arena, int, instrs.count);
    FOR_EACH (item, instrs) {
        const Instr *instr = *item;
        if (!bill.duties[instr->id].is_own)
            continue;
        int class = class_of(sides, axes_of(sharing, instr));
        bill.work[class] += survey->times[instr->id] * work_of(instr);
        bill.code[class] += work_of(instr) > 0;
        for (int i = 0; instr->op != OP_CARRIED && i < instr->args.count; i++)
            last_use[arg(instr, i)->id] = instr->id;
    }
    FOR_EACH (loop, instrs)
        if ((*loop)->op == OP_LOOP && !(*loop)->control->blocks[0].has_loop) {
            count_held(&bill, sides, *loop, last_use);
            for (int side = 0; side < SIDES; side++)
                stock_up(&bill, *loop, side);
        }
    FOR_EACH (window, survey->windows)
        for (int side = 0; side < SIDES; side++) {
            Stock *stock = &bill.stocks[side];
            if (bill.duties[window->gather->id].is_fetched[side] &&
                weight_of(survey, window) > weight_of(survey, stock->window))
                stock->window = window;
        }
    return bill;
}

int stock_bytes(const Stock *stock)
{
    int bytes = 0;
    for (IrType type = IR_I32; type < IR_TYPE_COUNT; type++)
        bytes += stock->values[type] * ir_type_bits(type) / 8;
    return bytes;
}

int widest_in_stock(const Stock *stock)
{
    return stock->values[IR_I64] || stock->values[IR_F64] ? 8 : 4;
}

static double tiling_local_bytes(const Bill *bill, const Tiling *tiling)
{
    double total = 0;
    for (int side = 0; side < SIDES; side++)
        for (IrType type = IR_I32; type <= IR_F64; type++) {
            const Stock *stock = &bill->stocks[side];
            int bytes = ir_type_bits(type) / 8;
            total += (double)stock->loops *
                     staged_row(&tiling->sides[side], stock->values[type], bytes) * bytes;
        }
    return 2 * tiling->lot * total;
}

int count_fetches(const Tiling *tiling, int side)
{
    int items = group_items(tiling);
    return (tiling->lot * positions_along(&tiling->sides[side]) + items - 1) / items;
}

bool fits_local_memory(const Bill *bill, const Tiling *tiling)
{
    return tiling_local_bytes(bill, tiling) <=
           (double)brt_min(bill->survey->draft->most_local_bytes, MOST_LOCAL_BYTES);
}

/* ---- Times ---- */

/* A box of positions, or several alike. */
typedef struct Span {
    double along[MAX_RANK];
} Span;

/* What one warp takes of each resource, in cycles, and one item of registers. */
typedef struct Demand {
    double issue, lines, shared_cache;
    double stalls; /* in which it only waits */
    double registers;
} Demand;

/* Of so many items of each side, with so many runs each. */
static Span span_of(const Bill *bill, const Tiling *tiling, const double runs[SIDES])
{
    Span span = {{1, 1, 1, 1}};
    for (int s = 0; s < SIDES; s++) {
        double left = runs[s];
        for (int axis = 0; axis < MAX_RANK; axis++) {
            if (!(tiling->sides[s].axes & on_axis(axis)))
                continue;
            int run = run_along(&tiling->sides[s], axis);
            double taken = fmin(left, ceil(extent_along(bill->survey, axis) / run));
            span.along[axis] = taken * run;
            left /= taken;
        }
    }
    return span;
}

static double elements_in(const Window *window, Span span)
{
    double elements = window->elements;
    for (int axis = 0; axis < MAX_RANK; axis++)
        elements *= 1 + (span.along[axis] - 1) * window->fresh[axis];
    return elements;
}

/* That a warp touches in one access, if its items' first positions lie in that span. */
static double lines_in(const Tiling *tiling, const int64_t stride[MAX_RANK], Span span)
{
    double lines = 1;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        int run = run_along(&tiling->sides[ACROSS], axis) * run_along(&tiling->sides[DOWN], axis);
        lines *=
            1 + (span.along[axis] / run - 1) * fmin(1, (double)stride[axis] * run / LINE_BYTES);
    }
    return lines;
}

static Span span_of_warp(const Bill *bill, const Tiling *tiling)
{
    double abreast = fmin(tiling->sides[ACROSS].items, WARP);
    return span_of(bill, tiling, (double[]){abreast, WARP / abreast});
}

/* For the elements that a run reads of a window. Along x, all but the ends of a row come in packs.
 */
static double count_loads(const Window *window, Span run)
{
    double elements = elements_in(window, run);
    if (!window->is_packed || run.along[0] == 1)
        return elements * ceil((double)window->bytes / PACK_BYTES);
    double ends = 1 / window->fresh[0] - 1, share = (double)window->bytes / PACK_BYTES;
    return elements / (run.along[0] + ends) *
           (ceil(run.along[0] * share) + fmin(ends, 2.5 + ends * share));
}

/* Of an item, that read it apart. */
static double count_runs(const Tiling *tiling, const Window *window)
{
    double runs = 1;
    for (const Side *side = tiling->sides; side < tiling->sides + SIDES; side++)
        runs *= window->axes & side->axes ? side->runs : 1;
    return runs;
}

static void add_gathers(Demand *demand, const Bill *bill, const Tiling *tiling)
{
    const Side *across = &tiling->sides[ACROSS], *down = &tiling->sides[DOWN];
    double warps = (double)group_items(tiling) / WARP, in_flight = 0;
    Span run = span_of(bill, tiling, (double[]){1, 1}), warp = span_of_warp(bill, tiling);
    Span tile =
        span_of(bill, tiling, (double[]){across->items * across->runs, down->items * down->runs});
    FOR_EACH (window, bill->survey->windows) {
        double times = bill->survey->times[window->gather->id];
        demand->shared_cache +=
            times * elements_in(window, tile) * window->bytes / SHARED_CACHE_BYTES / warps;
        if (!bill->duties[window->gather->id].is_own)
            continue;
        double runs = count_runs(tiling, window);
        double loads = runs * count_loads(window, run);
        demand->issue += times * loads * (window->axes && !window->is_steady ? 4 : 1);
        demand->lines += times * loads * lines_in(tiling, window->stride, warp);
        demand->stalls +=
            times * (window->axes ? FAR_LATENCY : LATENCY) * ceil(loads / LOADS_IN_FLIGHT);
        demand->registers += (runs - 1) * (window->elements - 1);
        in_flight += runs * elements_in(window, run) * ceil(window->bytes / 4.0);
    }
    demand->registers += fmin(in_flight, LOADS_IN_FLIGHT);
}

static void add_streams(Demand *demand, const Bill *bill, const Tiling *tiling)
{
    const Side *across = &tiling->sides[ACROSS];
    double members = members_along(across) * members_along(&tiling->sides[DOWN]);
    int bytes = bill->survey->streamed_bytes, run = run_along(across, 0);
    double together = fmod(extent_along(bill->survey, 0), run) == 0 ? run : 1;
    double accesses = members / together * ceil(together * bytes / PACK_BYTES);
    const int64_t stride[] = {bytes, LINE_BYTES, LINE_BYTES, LINE_BYTES};
    demand->issue += 2 * accesses;
    demand->lines += accesses * lines_in(tiling, stride, span_of_warp(bill, tiling));
    demand->shared_cache += members * WARP * bytes / SHARED_CACHE_BYTES;
}

/* A warp that meets the edge runs the general kernel too, which reads nothing in packs. */
static double edge_factor(const Bill *bill, const Tiling *tiling)
{
    const brt_box *range = &bill->survey->draft->job->range, *interior = bill->survey->interior;
    if (!interior)
        return 1;
    Span warp = span_of_warp(bill, tiling);
    double inside = 1;
    for (int axis = 0; axis < MAX_RANK; axis++) {
        double lost = (double)(range->extent[axis] - interior->extent[axis]);
        if (lost > 0)
            inside *=
                fmax(0, 1 - (lost + 2 * (warp.along[axis] - 1)) / extent_along(bill->survey, axis));
    }
    return 1 + (1 - inside) * (run_along(&tiling->sides[ACROSS], 0) > 1 ? 4 : 1.5);
}

static void add_staging(Demand *demand, const Bill *bill, const Tiling *tiling, int s)
{
    const Stock *stock = &bill->stocks[s];
    const Side *side = &tiling->sides[s];
    if (!stock->loops)
        return;
    double bytes = stock_bytes(stock),
           lots = stock->trips / stock->longest * ceil(stock->longest / tiling->lot);
    double fetches = count_fetches(tiling, s);
    double values = bytes / widest_in_stock(stock);
    demand->issue += lots * (LOT_WORK + fetches * (stock->work / stock->trips + 2 * values));
    demand->stalls += lots * FAR_LATENCY;
    demand->lines += lots * fetches * (4 * values + bytes / 4);
    demand->registers += (stock->longest > tiling->lot ? fetches * bytes / 4 : 0) +
                         fmin(members_along(side) * bytes / 4, 2 * members_along(side));

    double read_bytes = fmin(side->axes ? side->run * bytes / values : bytes, PACK_BYTES);
    double reads = stock->trips * members_along(side) * bytes / read_bytes;
    demand->issue += reads;
    demand->lines += reads * fmax(1, read_bytes / 8); /* as items read in pairs */
}

/* Resources work side by side, but never quite without waiting for each other. */
static double overlap(double a, double b)
{
    double longer = fmax(a, b), shorter = fmin(a, b);
    return longer + shorter * shorter / longer / 4;
}

double estimate_time(const Bill *bill, const Tiling *tiling)
{
    const brt_gpu_job *job = bill->survey->draft->job;
    int across = members_along(&tiling->sides[ACROSS]), down = members_along(&tiling->sides[DOWN]);
    const int copies[CLASSES] = {1, across, down, across * down};
    Demand demand = {.issue = PLACE_WORK * (across + down),
                     .stalls = FIRST_LATENCY,
                     .registers = SPARE_REGISTERS};
    int code = 0, items = group_items(tiling);
    double local = tiling_local_bytes(bill, tiling);
    for (int c = 0; c < CLASSES; c++) {
        demand.issue += bill->work[c] * copies[c];
        demand.registers += bill->held[c] * copies[c];
        code += bill->code[c] * copies[c] * (bill->survey->interior ? 2 : 1);
    }
    int all_code = code;
    for (int side = 0; side < SIDES; side++)
        all_code += count_fetches(tiling, side) * bill->stocks[side].code;
    if ((all_code > MOST_CODE && (across * down > 1 || local > 0)) ||
        !fits_local_memory(bill, tiling))
        return INFINITY;
    add_gathers(&demand, bill, tiling);
    add_streams(&demand, bill, tiling);
    for (int side = 0; side < SIDES; side++)
        add_staging(&demand, bill, tiling, side);
    if (across * down > 1 && demand.registers > ITEM_REGISTERS)
        return INFINITY;

    double warps = ceil((double)items / WARP), units = (double)job->gpu->limits.compute_units;
    brt_cut cut = cut_for(tiling);
    double groups =
        ceil((double)brt_count_groups(&cut, job->range.extent) / units); /* of the busiest unit */
    double room =
        fmin(UNIT_REGISTERS / fmin(demand.registers, ITEM_REGISTERS) / items, UNIT_WARPS / warps);
    double resident = fmin(groups, floor(fmin(room, UNIT_LOCAL_BYTES / (local + 1.0))));
    double cycles = overlap(overlap(demand.issue / ISSUES, demand.lines), demand.shared_cache);
    /* A warp also waits for its own results, less so the more members it has. */
    double alone = demand.issue * (1 + 3.0 / (across * down)) + demand.stalls;
    double time = overlap(groups * warps * cycles, groups / fmax(resident, 1) * alone);
    double memory = bill->survey->touched_bytes / MEMORY_BYTES / units;
    return overlap(time * edge_factor(bill, tiling), memory) * (1 + code / LONG_CODE);
}

double least_time(const Bill *bill, const Tiling *tiling)
{
    const brt_gpu_job *job = bill->survey->draft->job;
    double across = members_along(&tiling->sides[ACROSS]),
           down = members_along(&tiling->sides[DOWN]);
    const double copies[CLASSES] = {1, across, down, across * down};
    Span run = span_of(bill, tiling, (double[]){1, 1});
    double issue = 0, loads = 0;
    for (int c = 0; c < CLASSES; c++)
        issue += bill->work[c] * copies[c];
    FOR_EACH (window, bill->survey->windows)
        if (bill->duties[window->gather->id].is_own)
            loads += bill->survey->times[window->gather->id] * count_runs(tiling, window) *
                     count_loads(window, run);
    for (int s = 0; s < SIDES; s++) /* local memory serves 8 bytes to each item in a cycle */
        loads += bill->stocks[s].trips * members_along(&tiling->sides[s]) *
                 stock_bytes(&bill->stocks[s]) / 8;
    double warps = (double)brt_volume(job->range.extent) / (across * down) / WARP;
    return warps / (double)job->gpu->limits.compute_units * overlap(issue / ISSUES + 1, loads);
}
