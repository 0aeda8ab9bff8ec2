/* The whole kernel of a stager; see push.h. A tile tells its count, gathers its pushes in local
 * memory, adds up the news of the tiles before it as far back as the first whole count, and copies
 * its pushes out. */
#include "gpu/push.h"
#include "passes/passes.h"

enum { BLOCK = 16, OVERFLOW = 1 << 20 }; /* more than a tile can push */

typedef struct packer {
    brt_draft *draft;
    Whole *whole;
    const brt_pushing *pushing;
    int added; /* the first such slot */
    size_t group, run;
    Instr *item, *tile;
    const Layout *layout; /* of the stager's output */
    Instr ***outputs;     /* for each element of the run */
    Instr *present;       /* i32: how many of those are real */
} packer;

/* What a tile has for one outlet. */
typedef struct parcel {
    int index, count_leaf, capacity;
    const Layout *layout;
    Instr **counts;        /* for each element of the run */
    Instr *before, *total; /* of the earlier items, and of all */
    int local;
} parcel;

/* Both have 0 for their identity. */
typedef Instr *joiner(Whole *, Instr *near, Instr *far);

static Instr *add_counts(Whole *whole, Instr *near, Instr *far)
{
    return brt_compute(whole, OP_ADD, near, far);
}

static Instr *is_whole(Whole *whole, Instr *news)
{
    return apply(whole, OP_SLT, news, 0);
}

static Instr *add_news(Whole *whole, Instr *near, Instr *far)
{
    Instr *fitting = brt_compute(whole, OP_UMIN, near, ir_unary(&whole->builder, OP_NOT, far));
    return ir_select(&whole->builder, is_whole(whole, near), near, add_counts(whole, fitting, far));
}

/* Of the first `count` among `length` words of local memory. */
static Instr *join_words(packer *self, joiner *join, int local, Instr *first, size_t length,
                         Instr *count)
{
    Whole *whole = self->whole;
    Instr *zero = i32_constant(whole, 0), *joined = zero;
    for (size_t k = 0; k < length; k++) {
        Instr *word = read_leaf(whole, local, 0, apply(whole, OP_ADD, first, k), NULL);
        Instr *counts = brt_compute(whole, OP_ULT, i32_constant(whole, k), count);
        joined = join(whole, joined, ir_select(&whole->builder, counts, word, zero));
    }
    return joined;
}

/* Returns what all items' values join to, and gives what those of the earlier ones do. */
static Instr *scan_group(packer *self, joiner *join, Instr *value, Instr **before)
{
    Whole *whole = self->whole;
    size_t length = brt_min(BLOCK, self->group), blocks = self->group / length;
    int values = add_local(whole, scalar_layout(SCALAR_UINT), self->group);
    int totals = add_local(whole, scalar_layout(SCALAR_UINT), blocks);
    Instr *block = apply(whole, OP_UDIV, self->item, length), *zero = i32_constant(whole, 0);
    Instr *place = apply(whole, OP_UREM, self->item, length);
    write_leaf(whole, values, 0, self->item, value, NULL);
    add_barrier(whole);
    Instr *within =
        join_words(self, join, values, apply(whole, OP_MUL, block, length), length, place);
    write_leaf(whole, totals, 0, block, join(whole, within, value),
               apply(whole, OP_EQ, place, length - 1));
    add_barrier(whole);
    if (before)
        *before = join(whole, join_words(self, join, totals, zero, blocks, block), within);
    return join_words(self, join, totals, zero, blocks, i32_constant(whole, blocks));
}

static Element *load_run(packer *self, const Kernel *maps, Instr *run, Instr *last)
{
    Whole *whole = self->whole;
    Element *elements = NEW_ARRAY(maps->arena, Element, self->run);
    for (size_t k = 0; k < self->run; k++) {
        Instr *member = last ? apply(whole, OP_UMIN, last, k) : i32_constant(whole, k);
        elements[k] = load_element(whole, maps,
                                   brt_locate_in_pack(whole, run, self->run, member,
                                                      self->draft->job->way[BRT_PUSH_STAYS_IN_ROW]),
                                   NULL);
    }
    return elements;
}

/* Past the end, the last element is repeated. Whole runs are loaded apart, so that they get wide
 * loads. */
static void compute_run(packer *self)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    const Kernel *maps = unroll(self->draft->element);
    Instr *end =
        apply(whole, OP_SUB, brt_added_number(self->draft, self->added + BRT_PUSH_POSITIONS, 0), 1);
    Instr *own = brt_step_on(whole, self->tile, index_constant(whole, self->group),
                             as_index(whole, self->item));
    Instr *run = brt_compute(whole, OP_UMIN, own, apply(whole, OP_UDIV, end, self->run));
    Instr *last = brt_compute(whole, OP_SUB, end, apply(whole, OP_MUL, run, self->run));
    last = as_i32(whole, apply(whole, OP_UMIN, last, self->run - 1));
    self->present = ir_select(builder, brt_compute(whole, OP_EQ, run, own),
                              apply(whole, OP_ADD, last, 1), i32_constant(whole, 0));

    Instr *branch = ir_open_if(builder, apply(whole, OP_EQ, last, self->run - 1));
    Element *full = load_run(self, maps, run, NULL);
    ir_else(builder, branch);
    Element *ragged = load_run(self, maps, run, last);
    ir_close_if(builder, branch);
    for (size_t k = 0; k < self->run; k++)
        FOR_EACH_INSTR (input, maps->body)
            if (input->op == OP_INPUT) {
                Instr **leaf = &full[k].leaves[input->slot][input->part];
                *leaf =
                    ir_merge(builder, branch, *leaf, ragged[k].leaves[input->slot][input->part]);
            }
    self->outputs = NEW_ARRAY(maps->arena, Instr **, self->run);
    for (size_t k = 0; k < self->run; k++) {
        full[k].position = brt_locate_in_pack(whole, run, self->run, apply(whole, OP_UMIN, last, k),
                                              self->draft->job->way[BRT_PUSH_STAYS_IN_ROW]);
        compute_element(whole, maps, &full[k]);
        self->outputs[k] = full[k].leaves[maps->body->last->slot];
    }
}

static parcel open_parcel(packer *self, int index)
{
    const brt_outlet *outlet = &self->pushing->outlets[index];
    Kernel *kernel = brt_drafted(self->draft);
    parcel made = {index, .capacity = outlet->shelf.capacity};
    while (self->layout->leaf[made.count_leaf].offset != outlet->shelf.count_offset)
        made.count_leaf++;
    Text letters = {.arena = kernel->arena};
    const Leaf *leaf = &self->layout->leaf[made.count_leaf + 1];
    for (size_t size = 0; size < outlet->target.element_size;
         size += (size_t)scalar_size(leaf++->scalar))
        text_format(&letters, "%c", scalar_letter(leaf->scalar));
    made.layout = struct_layout(kernel->arena, "pushed", text_string(&letters));
    kernel->parameters.items[self->added + BRT_PUSH_TARGETS + index].layout = made.layout;
    made.counts = NEW_ARRAY(kernel->arena, Instr *, self->run);
    return made;
}

static Instr *news_of(packer *self, const parcel *own, Instr *tile)
{
    Whole *whole = self->whole;
    return apply(whole, OP_ADD, apply(whole, OP_MUL, tile, (size_t)self->pushing->outlet_count),
                 (size_t)own->index);
}

static void tell(packer *self, const parcel *own, Instr *news)
{
    Whole *whole = self->whole;
    Instr *overflows = brt_compute(whole, OP_ULE, i32_constant(whole, OVERFLOW), own->total);
    news = ir_select(&whole->builder, overflows, i32_constant(whole, UINT32_MAX), news);
    ir_build(&whole->builder, OP_ATOMIC_EXCHANGE, IR_I32, self->added + BRT_PUSH_NEWS, 0,
             (Instr *[]){news_of(self, own, self->tile), news, apply(whole, OP_EQ, self->item, 0)});
}

static void count_pushes(packer *self, parcel *own)
{
    Whole *whole = self->whole;
    Instr *zero = i32_constant(whole, 0), *sum = zero, *most = zero;
    for (size_t k = 0; k < self->run; k++) {
        Instr *is_real = brt_compute(whole, OP_ULT, i32_constant(whole, k), self->present);
        own->counts[k] = ir_select(&whole->builder, is_real,
                                   as_i32(whole, self->outputs[k][own->count_leaf]), zero);
        sum = add_counts(whole, sum, own->counts[k]);
        most = brt_compute(whole, OP_UMAX, most, own->counts[k]);
    }
    sum = ir_select(&whole->builder, apply(whole, OP_ULE, most, (size_t)own->capacity), sum,
                    i32_constant(whole, OVERFLOW));
    own->total = scan_group(self, add_counts, sum, &own->before);
    tell(self, own, apply(whole, OP_ADD, own->total, 1));
}

static void gather_pushes(packer *self, parcel *own)
{
    Whole *whole = self->whole;
    own->local = add_local(whole, own->layout, self->group * self->run * (size_t)own->capacity);
    Instr *branch = ir_open_if(&whole->builder, apply(whole, OP_ULT, own->total, OVERFLOW));
    Instr *place = own->before;
    for (size_t k = 0; k < self->run; k++) {
        Instr **shelf = self->outputs[k] + own->count_leaf + 1;
        for (size_t i = 0; i < (size_t)own->capacity; i++, shelf += own->layout->leaves)
            brt_write_all(whole, own->local, apply(whole, OP_ADD, place, i), shelf,
                          brt_compute(whole, OP_ULT, i32_constant(whole, i), own->counts[k]));
        place = add_counts(whole, place, own->counts[k]);
    }
    ir_close_if(&whole->builder, branch);
}

/* Of the tile so far before this one, without the 1 that is added to a tile's own count. */
static Instr *await_news(packer *self, const parcel *own, Instr *distance)
{
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Instr *zero = i32_constant(whole, 0);
    Instr *news = ir_select(builder, brt_compute(whole, OP_ULT, self->tile, distance),
                            i32_constant(whole, BRT_IS_WHOLE_COUNT), zero);
    Instr *index = news_of(self, own, brt_compute(whole, OP_SUB, self->tile, distance));
    StateLoop polls = open_state_loop(builder, &news, 1);
    repeat_while(builder, &polls, apply(whole, OP_EQ, news, 0));
    if (self->draft->job->gpu->limits.groups_may_wait)
        news = ir_build(builder, OP_POLL, IR_I32, self->added + BRT_PUSH_NEWS, 0, &index);
    else /* the only read that OpenCL lets another group's write meet */
        news = ir_build(builder, OP_ATOMIC_OR, IR_I32, self->added + BRT_PUSH_NEWS, 0,
                        (Instr *[]){index, zero, ir_bool(builder, true)});
    close_state_loop(builder, &polls);
    return ir_select(builder, is_whole(whole, news), news, apply(whole, OP_SUB, news, 1));
}

/* Returns the whole count of the tile before this one, as news. */
static Instr *look_back(packer *self, const parcel *own)
{
    enum { SEEN, DISTANCE, COUNT };
    Whole *whole = self->whole;
    Builder *builder = &whole->builder;
    Instr *state[] = {i32_constant(whole, 0), as_index(whole, apply(whole, OP_ADD, self->item, 1))};
    StateLoop windows = open_state_loop(builder, state, COUNT);
    Instr *window = scan_group(self, add_news, await_news(self, own, state[DISTANCE]), NULL);
    state[SEEN] = add_news(whole, state[SEEN], window);
    repeat_while(builder, &windows, ir_unary(builder, OP_NOT, is_whole(whole, state[SEEN])));
    state[DISTANCE] = apply(whole, OP_ADD, state[DISTANCE], self->group);
    close_state_loop(builder, &windows);
    return state[SEEN];
}

static void send_parcel(packer *self, const parcel *own)
{
    Whole *whole = self->whole;
    int target = self->added + BRT_PUSH_TARGETS + own->index;
    Instr *before = look_back(self, own);
    tell(self, own, add_news(whole, own->total, before));
    Instr *place = apply(whole, OP_XOR, before, BRT_IS_WHOLE_COUNT);
    Instr *room = as_i32(whole, launch_number(whole, OP_EXTENT, target, 0));
    Instr *fits =
        brt_compute(whole, OP_AND, apply(whole, OP_ULT, own->total, OVERFLOW),
                    brt_compute(whole, OP_ULE, add_counts(whole, place, own->total), room));
    Count copies = open_count(whole, self->item,
                              ir_select(&whole->builder, fits, own->total, i32_constant(whole, 0)),
                              i32_constant(whole, self->group), (InstrList){0});
    brt_write_all(whole, target, add_counts(whole, place, copies.counter),
                  brt_read_all(whole, own->local, copies.counter), NULL);
    close_count(whole, copies, NULL);
}

void brt_schedule_pushes(brt_draft *draft)
{
    const brt_gpu_job *job = draft->job;
    Whole *whole = &draft->whole;
    packer self = {draft,
                   whole,
                   brt_last_step(&job->steps)->pushing,
                   job->steps.parameter_count,
                   brt_min(job->way[BRT_PUSH_GROUP], draft->most_items),
                   job->way[BRT_PUSH_RUN],
                   launch_number(whole, OP_ITEM, 0, 0),
                   launch_number(whole, OP_GROUP, 0, 0),
                   .layout = ir_layout(draft->element, draft->element->body->last->slot)};
    brt_drafted(draft)->group_size = (int)self.group;
    compute_run(&self);
    int count = self.pushing->outlet_count;
    parcel *parcels = NEW_ARRAY(draft->element->arena, parcel, count);
    for (int i = 0; i < count; i++) {
        parcels[i] = open_parcel(&self, i);
        count_pushes(&self, &parcels[i]);
    }
    for (int i = 0; !job->way[BRT_PUSH_ONLY_COUNTS] && i < count; i++) {
        gather_pushes(&self, &parcels[i]);
        send_parcel(&self, &parcels[i]);
    }
}
