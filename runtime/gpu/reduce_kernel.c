/* The whole kernel of a reduction; see reduce.h. No identity is needed, and no operator ever sees
 * anything but real values. */
#include "gpu/reduce.h"
#include "passes/passes.h"

enum { RADIX = 8, MOST_UNROLLED_COST = 4096 };

typedef struct reducer {
    brt_draft *draft;
    Whole *whole;
    Order order;
    const Kernel *maps; /* NULL if the source is stored */
    int added;          /* the first such slot */
    size_t pack, batch;
    bool unrolls;
    bool is_even; /* every lane that is busy has a full run of full batches */

    Instr *lane, *lanes, *columns; /* i32 */
    Instr *piece, *column;         /* the target's element is [piece][column] */
    Instr *is_busy;
    Instr *origin; /* the segment's first pack, counted through the source */
    Instr *inner;
    Instr *packs, *loose; /* i32: the segment's whole packs, and the elements after them */
    Instr *stride;        /* i32: between a lane's packs */
    int parts;            /* the first slot of local memory */
} reducer;

/* Gives term k of a series. `from` says which series. */
typedef Partial term_maker(reducer *, Instr *k, Instr *const *from);

static Instr *number(reducer *self, int which)
{
    return brt_added_number(self->draft, self->added + BRT_REDUCE_NUMBERS, which);
}

static Partial blank_partial(reducer *self)
{
    Partial blank = new_partial(&self->order);
    for (int i = 0; i < partial_size(&self->order); i++) {
        IrType type = i < self->order.layout->leaves ? self->order.results[i]->type : IR_I32;
        blank[i] = ir_number(&self->whole->builder, type, 0);
    }
    return blank;
}

static Partial sum_in_loop(reducer *self, brt_combination *combine, Instr *count, term_maker *term,
                           Instr *const *from)
{
    Whole *whole = self->whole;
    int size = partial_size(&self->order);
    Count loop = open_count(whole, i32_constant(whole, 0), count, i32_constant(whole, 1),
                            (InstrList){blank_partial(self), size, size});
    loop.loop->part = 1;
    Partial next = term(self, loop.counter, from);
    Instr *has_total = apply(whole, OP_NE, loop.counter, 0);
    return close_count(
        whole, loop,
        brt_combine_if(whole, &self->order, combine, has_total, loop.values, next, next));
}

/* Of 1 to `most` terms. Written out, all their loads are in flight at once; the last term is then
 * repeated in the places of those that are missing. Both ways give the same bits. */
static Partial sum_of_few(reducer *self, brt_combination *combine, Instr *count, size_t most,
                          term_maker *term, Instr *const *from)
{
    Whole *whole = self->whole;
    if (most > 1 && !self->unrolls)
        return sum_in_loop(self, combine, count, term, from);
    Partial *terms = NEW_ARRAY(self->order.kernel->arena, Partial, most);
    Instr *last = apply(whole, OP_SUB, count, 1);
    for (size_t k = 0; k < most; k++)
        terms[k] = term(self, k ? apply(whole, OP_UMIN, last, k) : i32_constant(whole, 0), from);
    Partial total = terms[0];
    for (size_t k = 1; k < most; k++)
        total = brt_combine_if(whole, &self->order, combine,
                               brt_compute(whole, OP_ULT, i32_constant(whole, k), count), total,
                               terms[k], total);
    return total;
}

/* `from` is a pack of the segment. */
static Partial element_of_pack(reducer *self, Instr *member, Instr *const *from)
{
    Whole *whole = self->whole;
    Instr *pack = brt_step_on(whole, as_index(whole, *from), self->inner, self->origin);
    Instr **leaves;
    if (self->maps) {
        bool stays_in_row = self->draft->job->way[BRT_REDUCE_STAYS_IN_ROW];
        Position position = brt_locate_in_pack(whole, pack, self->pack, member, stays_in_row);
        Element element = load_element(whole, self->maps, position, NULL);
        compute_element(whole, self->maps, &element);
        leaves = element.leaves[self->maps->body->last->slot];
    } else {
        leaves = brt_read_all(
            whole, self->added + BRT_REDUCE_SOURCE,
            brt_step_on(whole, pack, index_constant(whole, self->pack), as_index(whole, member)));
    }
    return lone_partial(&self->order, leaves, *from);
}

/* `from` is the batch's first pack. */
static Partial pack_of_batch(reducer *self, Instr *k, Instr *const *from)
{
    Instr *pack = brt_step_on(self->whole, k, self->stride, *from);
    return sum_of_few(self, combine_in_order, i32_constant(self->whole, self->pack), self->pack,
                      element_of_pack, &pack);
}

/* `from` has the lane's first pack, and the number of them. */
static Partial batch_of_lane(reducer *self, Instr *k, Instr *const *from)
{
    Whole *whole = self->whole;
    Instr *done = apply(whole, OP_MUL, k, self->batch);
    Instr *first = brt_step_on(whole, done, self->stride, from[0]);
    Instr *count = apply(whole, OP_UMIN, brt_compute(whole, OP_SUB, from[1], done), self->batch);
    if (self->is_even)
        count = i32_constant(whole, self->batch);
    return sum_of_few(self, combine_in_order, count, self->batch, pack_of_batch, &first);
}

static Instr *divide_up(Whole *whole, Instr *a, Instr *b)
{
    return brt_compute(whole, OP_UDIV, brt_compute(whole, OP_ADD, a, apply(whole, OP_SUB, b, 1)),
                       b);
}

/* Blank in a lane that has no element. The loose ones count as one more pack. */
static Partial sum_lane(reducer *self, Instr *run)
{
    Whole *whole = self->whole;
    Instr *first = self->order.is_strict ? brt_compute(whole, OP_MUL, self->lane, run) : self->lane;
    Instr *ahead =
        brt_compute(whole, OP_SUB, self->packs, brt_compute(whole, OP_UMIN, first, self->packs));
    Instr *count = brt_compute(whole, OP_UMIN, divide_up(whole, ahead, self->stride), run);
    Partial total = sum_in_loop(self, combine_in_order,
                                divide_up(whole, count, i32_constant(whole, self->batch)),
                                batch_of_lane, (Instr *[]){first, count});
    if (self->pack == 1 || self->is_even)
        return total;
    Instr *is_next =
        brt_compute(whole, OP_EQ, brt_step_on(whole, count, self->stride, first), self->packs);
    is_next = brt_compute(whole, OP_AND, is_next, brt_compute(whole, OP_ULT, count, run));
    Instr *branch = ir_open_if(
        &whole->builder, brt_compute(whole, OP_AND, is_next, apply(whole, OP_NE, self->loose, 0)));
    Partial loose = sum_in_loop(self, combine_in_order, self->loose, element_of_pack, &self->packs);
    loose = brt_combine_if(whole, &self->order, combine_in_order, apply(whole, OP_NE, count, 0),
                           total, loose, loose);
    return brt_close_arm(whole, branch, loose, total, partial_size(&self->order));
}

static void write_part(reducer *self, Instr *index, Partial part)
{
    int leaves = self->order.layout->leaves;
    brt_write_all(self->whole, self->parts, index, part, NULL);
    for (int i = 0; i < self->order.choices.count; i++)
        write_leaf(self->whole, self->parts + 1 + i, 0, index, part[leaves + i], NULL);
}

/* `from` has the index of the first part, and the distance between them. */
static Partial read_part(reducer *self, Instr *k, Instr *const *from)
{
    Instr *index = brt_step_on(self->whole, k, from[1], from[0]);
    Partial part = lone_partial(&self->order, brt_read_all(self->whole, self->parts, index), NULL);
    for (int i = 0; i < self->order.choices.count; i++)
        part[self->order.layout->leaves + i] =
            read_leaf(self->whole, self->parts + 1 + i, 0, index, NULL);
    return part;
}

/* Gives the first lane the total of so many lanes. In each round a lane combines RADIX parts, and
 * leaves that in the place of the first. */
static Partial sum_team(reducer *self, Partial own, Instr *count)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    size_t group = (size_t)builder->kernel->group_size;
    self->parts = add_local(whole, self->order.layout, group);
    for (int i = 0; i < self->order.choices.count; i++)
        add_local(whole, scalar_layout(SCALAR_UINT), group);
    Instr *item = launch_number(whole, OP_ITEM, 0, 0), *step = i32_constant(whole, 1);
    Instr *top =
        brt_compute(whole, OP_SUB, item, brt_compute(whole, OP_MUL, self->lane, self->columns));
    write_part(self, item, own);

    StateLoop rounds = open_state_loop(builder, &step, 1);
    repeat_while(builder, &rounds, brt_compute(whole, OP_ULT, step, self->lanes));
    add_barrier(whole);
    Instr *first = brt_compute(whole, OP_MUL, self->lane, apply(whole, OP_MUL, step, RADIX));
    Instr *branch = ir_open_if(builder, brt_compute(whole, OP_ULT, first, count));
    Instr *parts = divide_up(whole, brt_compute(whole, OP_SUB, count, first), step);
    Instr *from[] = {brt_step_on(whole, first, self->columns, top),
                     brt_compute(whole, OP_MUL, step, self->columns)};
    parts = apply(whole, OP_UMIN, parts, RADIX);
    write_part(self, from[0],
               self->draft->job->is_large
                   ? sum_of_few(self, combine_freely, parts, RADIX, read_part, from)
                   : sum_in_loop(self, combine_freely, parts, read_part, from));
    ir_close_if(builder, branch);
    step = apply(whole, OP_MUL, step, RADIX);
    close_state_loop(builder, &rounds);

    branch = ir_open_if(builder, apply(whole, OP_EQ, self->lane, 0));
    Partial total = read_part(self, i32_constant(whole, 0), (Instr *[]){item, item});
    return brt_close_arm(whole, branch, total, own, partial_size(&self->order));
}

/* Returns the row. */
static Instr *find_team(reducer *self)
{
    Whole *whole = self->whole;
    Instr *item = launch_number(whole, OP_ITEM, 0, 0), *one = index_constant(whole, 1);
    bool has_columns = self->pack == 1;
    Instr *strips = has_columns ? number(self, BRT_REDUCE_STRIPS) : one;
    Instr *columns = has_columns ? number(self, BRT_REDUCE_COLUMNS) : one;
    self->inner = has_columns ? number(self, BRT_REDUCE_INNER) : one;
    self->columns = as_i32(whole, columns);
    self->lanes = as_i32(whole, number(self, BRT_REDUCE_LANES));
    Instr *line = brt_compute(whole, OP_UDIV, item, self->columns);
    self->lane = brt_compute(whole, OP_UREM, line, self->lanes);
    Instr *team = as_index(whole, brt_compute(whole, OP_UDIV, line, self->lanes));
    Instr *teams = number(self, BRT_REDUCE_TEAMS);
    Instr *task = brt_step_on(whole, launch_number(whole, OP_GROUP, 0, 0), teams, team);
    self->piece = brt_compute(whole, OP_UDIV, task, strips);
    self->column = brt_step_on(whole, brt_compute(whole, OP_UREM, task, strips), columns,
                               as_index(whole, brt_compute(whole, OP_UREM, item, self->columns)));
    Instr *row = brt_compute(whole, OP_UDIV, self->piece, number(self, BRT_REDUCE_SEGMENTS));
    self->is_busy = brt_compute(whole, OP_AND, brt_compute(whole, OP_ULT, team, teams),
                                brt_compute(whole, OP_ULT, row, number(self, BRT_REDUCE_OUTER)));
    self->is_busy = brt_compute(whole, OP_AND, self->is_busy,
                                brt_compute(whole, OP_ULT, self->column, self->inner));
    return row;
}

static void find_segment(reducer *self, Instr *row, Instr *run)
{
    Whole *whole = self->whole;
    Instr *length = number(self, BRT_REDUCE_LENGTH);
    Instr *most = as_index(whole, brt_compute(whole, OP_MUL, self->lanes, run));
    Instr *segment = brt_compute(whole, OP_UREM, self->piece, number(self, BRT_REDUCE_SEGMENTS));
    Instr *start = brt_compute(whole, OP_MUL, segment, most);
    Instr *first = brt_step_on(whole, row, apply(whole, OP_UDIV, length, self->pack), start);
    self->origin = brt_step_on(whole, first, self->inner, self->column);
    Instr *rest = brt_compute(whole, OP_SUB, length, apply(whole, OP_MUL, start, self->pack));
    Instr *full = apply(whole, OP_MUL, most, self->pack);
    self->is_even = ir_is_integer(brt_compute(whole, OP_UREM, length, full), 0) &&
                    ir_is_integer(apply(whole, OP_UREM, run, self->batch), 0);
    Instr *count = as_i32(whole, self->is_even ? full : brt_compute(whole, OP_UMIN, rest, full));
    count = ir_select(&whole->builder, self->is_busy, count, i32_constant(whole, 0));
    self->packs = apply(whole, OP_UDIV, count, self->pack);
    self->loose = apply(whole, OP_UREM, count, self->pack);
    self->stride = self->order.is_strict ? i32_constant(whole, 1) : self->lanes;
}

static Instr *count_busy_lanes(reducer *self, Instr *run)
{
    Whole *whole = self->whole;
    Instr *packs = brt_compute(whole, OP_ADD, self->packs, apply(whole, OP_UMIN, self->loose, 1));
    return self->order.is_strict ? divide_up(whole, packs, run)
                                 : brt_compute(whole, OP_UMIN, packs, self->lanes);
}

void brt_schedule_reduction(brt_draft *draft)
{
    const brt_gpu_job *job = draft->job;
    Whole *whole = &draft->whole;
    Kernel *kernel = brt_drafted(draft);
    reducer self = {draft,
                    whole,
                    find_order(draft->operator),
                    draft->element ? unroll(draft->element) : NULL,
                    job->steps.parameter_count,
                    job->way[BRT_REDUCE_PACK],
                    .batch = job->way[BRT_REDUCE_BATCH]};
    size_t cost =
        (size_t)draft->operator->body->cost +(self.maps ? (size_t)self.maps->body->cost : 0);
    self.unrolls = cost * self.pack * self.batch <= MOST_UNROLLED_COST &&
                   !(self.maps && self.maps->body->has_loop);
    kernel->group_size = (int)brt_min(job->way[BRT_REDUCE_GROUP], draft->most_items);
    for (int slot = self.added + BRT_REDUCE_TARGET; slot < job->slot_count; slot++)
        kernel->parameters.items[slot].layout = self.order.layout;

    Instr *row = find_team(&self), *run = as_i32(whole, number(&self, BRT_REDUCE_RUN));
    find_segment(&self, row, run);
    Partial total = sum_lane(&self, run);
    if (kernel->group_size > 1)
        total = sum_team(&self, total, count_busy_lanes(&self, run));
    brt_write_all(whole, self.added + BRT_REDUCE_TARGET,
                  brt_step_on(whole, self.piece, self.inner, self.column), total,
                  brt_compute(whole, OP_AND, self.is_busy, apply(whole, OP_EQ, self.lane, 0)));
}
