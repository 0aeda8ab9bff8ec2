/* The whole kernel of a scan; see scan.h. A group takes a tile at a time, which is either whole
 * rows or a piece of one. The tile changes hands through local memory, so that its loads and stores
 * lie together and yet each item holds neighbours. Operands stay in order, and no identity is
 * needed. */
#include "gpu/scan.h"

typedef struct scanner {
    brt_draft *draft;
    Whole *whole;
    Order order;
    int added; /* the first such slot */
    size_t group, run;
    bool is_one_row;  /* so that none starts within a tile */
    int tile, totals; /* slots of local memory, unless the group is one item */
    Instr *item, *length, *stores, *is_exclusive;
    Instr *starts; /* bit k is set if a row starts at the run's k-th value */
    Instr *reach;  /* the earlier items that hold a piece of the run's last row */
} scanner;

/* What comes before some values in their row, if anything does. */
typedef struct prefix {
    Partial value;
    Instr *exists;
} prefix;

static Instr *number(scanner *self, int which)
{
    return brt_added_number(self->draft, self->added + BRT_SCAN_NUMBERS, which);
}

static Instr *negate(scanner *self, Instr *condition)
{
    return ir_unary(&self->whole->builder, OP_NOT, condition);
}

static Partial extend(scanner *self, prefix before, Partial value)
{
    return brt_combine_if(self->whole, &self->order, combine_in_order, before.exists, before.value,
                          value, value);
}

static Instr *starts_row(scanner *self, size_t k)
{
    if (self->is_one_row)
        return k ? ir_bool(&self->whole->builder, false) : apply(self->whole, OP_EQ, self->item, 0);
    return apply(self->whole, OP_NE, apply(self->whole, OP_AND, self->starts, (size_t)1 << k), 0);
}

static void find_rows(scanner *self)
{
    Whole *whole = self->whole;
    if (self->is_one_row) {
        self->length = i32_constant(whole, self->group * self->run);
        self->reach = self->item;
        return;
    }
    self->length = as_i32(whole, number(self, BRT_SCAN_LENGTH));
    Instr *own = apply(whole, OP_MUL, self->item, self->run);
    Instr *start = brt_compute(whole, OP_SUB, own, brt_compute(whole, OP_UREM, own, self->length));
    Instr *found[] = {ir_select(&whole->builder, brt_compute(whole, OP_EQ, start, own),
                                i32_constant(whole, 1), i32_constant(whole, 0)),
                      start};
    Count rows =
        open_count(whole, brt_compute(whole, OP_ADD, start, self->length),
                   apply(whole, OP_ADD, own, self->run), self->length, (InstrList){found, 2, 2});
    rows.loop->part = 1;
    Instr *bit = brt_compute(whole, OP_SHL, i32_constant(whole, 1),
                             brt_compute(whole, OP_SUB, rows.counter, own));
    Instr **last = close_count(
        whole, rows, (Instr *[]){brt_compute(whole, OP_OR, rows.values[0], bit), rows.counter});
    self->starts = last[0];
    self->reach = brt_compute(whole, OP_SUB, self->item, apply(whole, OP_UDIV, last[1], self->run));
}

/* In the tile: an item's k-th value as it moves to or from the stream, and the k-th of its run. */
static Instr *moved_place(scanner *self, size_t k)
{
    return apply(self->whole, OP_ADD, self->item, k * self->group);
}

static Instr *own_place(scanner *self, size_t k)
{
    return apply(self->whole, OP_ADD, apply(self->whole, OP_MUL, self->item, self->run), k);
}

/* Spare places repeat the last value, so that they meet no slow or endless case of their own. */
static void load_run(scanner *self, Partial *run, Instr *first, Instr *count)
{
    Whole *whole = self->whole;
    for (size_t k = 0; k < self->run; k++) {
        Instr *place =
            brt_compute(whole, OP_UMIN, moved_place(self, k), apply(whole, OP_SUB, count, 1));
        run[k] = brt_read_all(whole, self->added + BRT_SCAN_SOURCE,
                              brt_compute(whole, OP_ADD, first, as_index(whole, place)));
    }
    if (self->group == 1)
        return;
    for (size_t k = 0; k < self->run; k++)
        brt_write_all(whole, self->tile, moved_place(self, k), run[k], NULL);
    add_barrier(whole);
    for (size_t k = 0; k < self->run; k++)
        run[k] = brt_read_all(whole, self->tile, own_place(self, k));
}

/* Leaves for each item the prefix of its row that ends with its run, and returns where those start.
 * The memory has two sides, which take turns so that a step needs one barrier. */
static Instr *scan_totals(scanner *self, Partial own)
{
    enum { STEP, SIDE, TOTAL };
    Whole *whole = self->whole;
    int leaves = self->order.layout->leaves;
    Instr **state = NEW_ARRAY(self->order.kernel->arena, Instr *, TOTAL + leaves);
    state[STEP] = i32_constant(whole, 1);
    state[SIDE] = i32_constant(whole, 0);
    memcpy(state + TOTAL, own, (size_t)leaves * sizeof *own);
    StateLoop steps = open_state_loop(&whole->builder, state, TOTAL + leaves);
    Instr *place = brt_compute(whole, OP_ADD, state[SIDE], self->item);
    brt_write_all(whole, self->totals, place, state + TOTAL, NULL);
    add_barrier(whole);
    Instr *covered = apply(whole, OP_MUL, apply(whole, OP_SUB, state[STEP], 1), self->run);
    repeat_while(
        &whole->builder, &steps,
        brt_compute(whole, OP_AND, apply(whole, OP_ULT, state[STEP], self->group),
                    brt_compute(whole, OP_ULT, apply(whole, OP_ADD, covered, 1), self->length)));
    Instr *branch =
        ir_open_if(&whole->builder, brt_compute(whole, OP_ULE, state[STEP], self->reach));
    Partial earlier =
        brt_read_all(whole, self->totals, brt_compute(whole, OP_SUB, place, state[STEP]));
    Partial both = combine_in_order(&whole->builder, &self->order, earlier, state + TOTAL);
    memcpy(state + TOTAL, brt_close_arm(whole, branch, both, state + TOTAL, leaves),
           (size_t)leaves * sizeof *own);
    state[STEP] = apply(whole, OP_MUL, state[STEP], 2);
    state[SIDE] = apply(whole, OP_XOR, state[SIDE], self->group);
    close_state_loop(&whole->builder, &steps);
    return state[SIDE];
}

static prefix select_prefix(scanner *self, Instr *condition, prefix if_true, prefix if_false)
{
    Builder *builder = &self->whole->builder;
    return (prefix){select_partial(builder, &self->order, condition, if_true.value, if_false.value),
                    ir_select(builder, condition, if_true.exists, if_false.exists)};
}

/* Puts ahead of each prefix of the run what its row has before the run. Each row of the tile goes
 * on from the seed. */
static void finish_run(scanner *self, Partial *run, prefix seed, Instr *side)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    prefix before = seed;
    if (self->group > 1) {
        Instr *previous = apply(whole, OP_SUB, apply(whole, OP_UMAX, self->item, 1), 1);
        Partial earlier =
            brt_read_all(whole, self->totals, brt_compute(whole, OP_ADD, side, previous));
        before = (prefix){extend(self, seed, earlier), ir_bool(builder, true)};
    }
    Partial previous = run[0];
    for (size_t k = 0; k < self->run; k++) {
        Instr *starts = starts_row(self, k);
        before = select_prefix(self, starts, seed, before);
        Partial own = select_partial(builder, &self->order, self->is_exclusive, previous, run[k]);
        Instr *lacks_own =
            k ? brt_compute(whole, OP_AND, self->is_exclusive, starts) : self->is_exclusive;
        previous = run[k];
        run[k] = select_partial(builder, &self->order, lacks_own, before.value,
                                extend(self, before, own));
        if (self->group > 1)
            brt_write_all(whole, self->tile, own_place(self, k), run[k], NULL);
    }
}

static void store_run(scanner *self, Partial *run, Instr *first, Instr *count)
{
    Whole *whole = self->whole;
    for (size_t k = 0; k < self->run; k++) {
        Instr *place = moved_place(self, k);
        brt_write_all(whole, self->added + BRT_SCAN_TARGET,
                      brt_compute(whole, OP_ADD, first, as_index(whole, place)),
                      self->group > 1 ? brt_read_all(whole, self->tile, place) : run[k],
                      brt_compute(whole, OP_ULT, place, count));
    }
}

/* Returns the seed of the next tile. */
static Partial scan_tile(scanner *self, Instr *first, Instr *count, prefix seed)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Partial *run = NEW_ARRAY(self->order.kernel->arena, Partial, self->run);
    load_run(self, run, first, count);
    for (size_t k = 1; k < self->run; k++)
        run[k] = extend(self, (prefix){run[k - 1], negate(self, starts_row(self, k))}, run[k]);
    Partial total = run[self->run - 1];
    Instr *side = self->group > 1 ? scan_totals(self, total) : NULL;

    Instr *branch = ir_open_if(builder, self->stores);
    finish_run(self, run, seed, side);
    if (self->group > 1) {
        ir_close_if(builder, branch);
        /* In place, the spare places have loaded a value that another item stores. */
        ir_build(builder, OP_BARRIER, IR_VOID, 0, 1, NULL);
        total = brt_read_all(whole, self->totals, apply(whole, OP_ADD, side, self->group - 1));
        branch = ir_open_if(builder, self->stores);
    }
    store_run(self, run, first, count);
    ir_close_if(builder, branch);
    return extend(self, seed, total);
}

static prefix find_seed(scanner *self, Instr *group, Instr *part)
{
    Whole *whole = self->whole;
    int leaves = self->order.layout->leaves;
    Partial first = new_partial(&self->order);
    for (int leaf = 0; leaf < leaves; leaf++)
        first[leaf] = launch_number(whole, OP_UNIFORM, self->added + BRT_SCAN_FIRST, leaf);
    Instr *has_carry = brt_compute(whole, OP_AND, self->stores, apply(whole, OP_NE, part, 0));
    Instr *branch = ir_open_if(&whole->builder, has_carry);
    Partial carry =
        brt_read_all(whole, self->added + BRT_SCAN_CARRIES, apply(whole, OP_SUB, group, 1));
    carry = extend(self, (prefix){first, self->is_exclusive}, carry);
    return (prefix){brt_close_arm(whole, branch, carry, first, leaves),
                    brt_compute(whole, OP_OR, has_carry,
                                brt_compute(whole, OP_AND, self->stores, self->is_exclusive))};
}

/* When it stores, the last part comes first, as that may still be in the cache. */
static void scan_part(scanner *self)
{
    enum { AT, HAS_SEED, SEED };
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Instr *group = launch_number(whole, OP_GROUP, 0, 0);
    Instr *last = apply(whole, OP_SUB, launch_number(whole, OP_GROUP_COUNT, 0, 0), 1);
    group = ir_select(builder, self->stores, brt_compute(whole, OP_SUB, last, group), group);
    Instr *parts = number(self, BRT_SCAN_PARTS), *stretch = number(self, BRT_SCAN_STRETCH);
    Instr *part = brt_compute(whole, OP_UREM, group, parts), *share = number(self, BRT_SCAN_SHARE);
    Instr *start = brt_compute(whole, OP_MUL, brt_compute(whole, OP_UDIV, group, parts), stretch);
    Instr *begin = brt_step_on(whole, part, share, start);
    Instr *end = brt_compute(whole, OP_UMIN, brt_compute(whole, OP_ADD, start, stretch),
                             number(self, BRT_SCAN_COUNT));
    end = brt_compute(whole, OP_UMIN, end, brt_compute(whole, OP_ADD, begin, share));

    int leaves = self->order.layout->leaves;
    prefix seed = find_seed(self, group, part);
    Instr **state = NEW_ARRAY(self->order.kernel->arena, Instr *, SEED + leaves);
    state[AT] = begin;
    state[HAS_SEED] = seed.exists;
    memcpy(state + SEED, seed.value, (size_t)leaves * sizeof *state);
    StateLoop tiles = open_state_loop(builder, state, SEED + leaves);
    size_t tile = self->group * self->run;
    Instr *count =
        as_i32(whole, apply(whole, OP_UMIN, brt_compute(whole, OP_SUB, end, state[AT]), tile));
    Partial next = scan_tile(self, state[AT], count, (prefix){state + SEED, state[HAS_SEED]});
    memmove(state + SEED, next, (size_t)leaves * sizeof *state);
    state[HAS_SEED] = ir_bool(builder, true);
    state[AT] = apply(whole, OP_ADD, state[AT], tile);
    repeat_while(builder, &tiles, brt_compute(whole, OP_ULT, state[AT], end));
    close_state_loop(builder, &tiles);
    brt_write_all(
        whole, self->added + BRT_SCAN_CARRIES, group, state + SEED,
        brt_compute(whole, OP_AND, negate(self, self->stores), apply(whole, OP_EQ, self->item, 0)));
}

void brt_schedule_scan(brt_draft *draft)
{
    const brt_gpu_job *job = draft->job;
    Whole *whole = &draft->whole;
    Kernel *kernel = brt_drafted(draft);
    scanner self = {draft,
                    whole,
                    find_order(draft->operator),
                    job->steps.parameter_count,
                    brt_min(job->way[BRT_SCAN_GROUP], draft->most_items),
                    job->way[BRT_SCAN_RUN],
                    job->way[BRT_SCAN_IS_ONE_ROW],
                    .item = launch_number(whole, OP_ITEM, 0, 0)};
    self.order.choices.count = 0; /* only neighbours meet, so no places are needed */
    kernel->group_size = (int)self.group;
    for (int slot = BRT_SCAN_FIRST; slot < BRT_SCAN_SLOTS; slot++)
        kernel->parameters.items[self.added + slot].layout = self.order.layout;
    if (self.group > 1) {
        self.tile = add_local(whole, self.order.layout, self.group * self.run);
        self.totals = add_local(whole, self.order.layout, 2 * self.group);
    }
    self.stores = apply(whole, OP_NE, number(&self, BRT_SCAN_STORES), 0);
    self.is_exclusive = job->way[BRT_SCAN_MAY_BE_EXCLUSIVE]
                            ? apply(whole, OP_NE, number(&self, BRT_SCAN_IS_EXCLUSIVE), 0)
                            : ir_bool(&whole->builder, false);
    find_rows(&self);
    scan_part(&self);
}
