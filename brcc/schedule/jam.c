/* Positions are numbered with the first side counting fastest. Of those that share an instruction,
 * the first is its leader, and builds it for the rest. */
#include "schedule/jam.h"

typedef struct Jammer {
    Jam *jam;
    Builder *builder;
    const Kernel *old;
    const Dependence *dependence;
    JamTile tile;
    int size;        /* of the tile */
    Instr ***copies; /* by position and old id */
} Jammer;

/* The positions that take one way through the control flow: those led by `first`, given that they
 * must agree on `axes`. */
typedef struct Party {
    int first;
    Dependence axes;
} Party;

/* One position's instance of an old instruction. */
typedef struct Instance {
    const Instr *old;
    int position;
} Instance;

typedef LIST(Instance) Instances;

/* The first position that agrees with this one on the axes. */
static int leader(const Jammer *jammer, int position, Dependence axes)
{
    int first = 0, stride = 1;
    for (const JamSide *side = jammer->tile.sides; stride < jammer->size; side++) {
        if (side->axes & axes)
            first += position / stride % side->count * stride;
        stride *= side->count;
    }
    return first;
}

static bool belongs(const Jammer *jammer, Party party, int position)
{
    return leader(jammer, position, party.axes) == party.first;
}

static int leader_for(const Jammer *jammer, Party party, int position, const Instr *old)
{
    return leader(jammer, position, party.axes | jammer->dependence[old->id]);
}

/* The instances that a party needs of some instructions. */
static Instances instances_of(const Jammer *jammer, Party party, InstrList olds)
{
    Instances all = {0};
    for (int position = party.first; position < jammer->size; position++)
        FOR_EACH (old, olds)
            if (belongs(jammer, party, position) &&
                leader_for(jammer, party, position, *old) == position)
                LIST_ADD(jammer->old->arena, all, (Instance){*old, position});
    return all;
}

static Instr **copy_at(const Jammer *jammer, Instance instance)
{
    return &jammer->copies[instance.position][instance.old->id];
}

static Instr *operand_of(const Jammer *jammer, Instance instance, int index)
{
    return jammer->copies[instance.position][arg(instance.old, index)->id];
}

static void follow_leader(const Jammer *jammer, Party party, int position, const Instr *old)
{
    jammer->copies[position][old->id] =
        jammer->copies[leader_for(jammer, party, position, old)][old->id];
}

static void follow_leaders(const Jammer *jammer, Party party, InstrList olds)
{
    for (int position = party.first; position < jammer->size; position++)
        FOR_EACH (old, olds)
            if (belongs(jammer, party, position))
                follow_leader(jammer, party, position, *old);
}

static void turn_to(const Jammer *jammer, int position)
{
    jammer->jam->rewriter.copies = jammer->copies[position];
    for (int side = 0; side < MAX_RANK; side++) {
        jammer->jam->at[side] = position % jammer->tile.sides[side].count;
        position /= jammer->tile.sides[side].count;
    }
}

static void build_instance(const Jammer *jammer, Instance instance)
{
    Rewriter *rewriter = &jammer->jam->rewriter;
    const Instr *old = instance.old;
    jammer->builder->source = old->source;
    if (old->op != OP_LOAD && old->op != OP_STORE) {
        *copy_at(jammer, instance) = rewriter->visit(rewriter, old);
        return;
    }
    Instr in_own_array = *old;
    in_own_array.slot += instance.position * jammer->old->arrays.count;
    *copy_at(jammer, instance) = rewriter->visit(rewriter, &in_own_array);
}

static bool is_straight(const Instr *instr)
{
    return instr && !instr->control && instr->op != OP_BREAK;
}

static bool is_shared(const Jammer *jammer, Party party, const Instr *old)
{
    return leader_for(jammer, party, jammer->size - 1, old) != jammer->size - 1;
}

/* What positions do as one and in order, such as a barrier, stands between their other work. */
static bool ends_stretch(const Jammer *jammer, Party party, const Instr *old)
{
    if (!is_straight(old->next))
        return true;
    if (is_shared(jammer, party, old) && has_trait(old, ORDERED))
        return true;
    return is_shared(jammer, party, old->next) &&
           (has_trait(old->next, ORDERED) ||
            (jammer->tile.interleaves && !is_shared(jammer, party, old)));
}

/* Returns the last instruction of the stretch. */
static const Instr *jam_stretch(const Jammer *jammer, Party party, const Instr *first)
{
    const Instr *last = first;
    while (!ends_stretch(jammer, party, last))
        last = last->next;
    for (int position = party.first; position < jammer->size; position++) {
        if (!belongs(jammer, party, position))
            continue;
        turn_to(jammer, position);
        for (const Instr *old = first; old != last->next; old = old->next)
            if (leader_for(jammer, party, position, old) == position)
                build_instance(jammer, (Instance){old, position});
            else
                follow_leader(jammer, party, position, old);
    }
    return last;
}

static void jam_block(const Jammer *jammer, Party party, const Block *block);

static void jam_if(const Jammer *jammer, Party party, const Instr *old)
{
    Builder *builder = jammer->builder;
    Instr *branch = ir_open_if(builder, operand_of(jammer, (Instance){old, party.first}, 0));
    jam_block(jammer, party, &old->control->blocks[0]);
    ir_else(builder, branch);
    jam_block(jammer, party, &old->control->blocks[1]);
    ir_close_if(builder, branch);
    Instances phis = instances_of(jammer, party, old->control->phis);
    FOR_EACH (phi, phis)
        *copy_at(jammer, *phi) =
            ir_merge(builder, branch, operand_of(jammer, *phi, 0), operand_of(jammer, *phi, 1));
}

static void jam_break(const Jammer *jammer, Party party, const Instr *old)
{
    Instances phis = instances_of(jammer, party, old->owner->control->phis);
    Instr **values = NEW_ARRAY(jammer->old->arena, Instr *, phis.count);
    for (int i = 0; i < phis.count; i++)
        values[i] = operand_of(jammer, phis.items[i], old->part);
    ir_break(jammer->builder, *copy_at(jammer, (Instance){old->owner, party.first}),
             operand_of(jammer, (Instance){old, party.first}, 0), values);
}

static void jam_loop(const Jammer *jammer, Party party, const Instr *old)
{
    Builder *builder = jammer->builder;
    Instances carried = instances_of(jammer, party, old->control->carried);
    Instances phis = instances_of(jammer, party, old->control->phis);
    Instr *loop = *copy_at(jammer, (Instance){old, party.first}) = ir_open_loop(builder);
    loop->part = old->part;
    FOR_EACH (value, carried)
        *copy_at(jammer, *value) = ir_add_carried(builder, loop, operand_of(jammer, *value, 0));
    follow_leaders(jammer, party, old->control->carried);
    FOR_EACH (phi, phis)
        ir_add_result(builder, loop, phi->old->type);

    jam_block(jammer, party, &old->control->blocks[0]);
    FOR_EACH (value, carried)
        ir_carry(*copy_at(jammer, *value), operand_of(jammer, *value, 1));
    Instr **results = ir_close_loop(builder, loop);
    FOR_EACH (phi, phis)
        *copy_at(jammer, *phi) = *results++;
}

/* The party splits into those that agree on the way through it. */
static void jam_control(const Jammer *jammer, Party party, const Instr *old)
{
    for (int position = party.first; position < jammer->size; position++) {
        if (!belongs(jammer, party, position) ||
            leader_for(jammer, party, position, old) != position)
            continue;
        Party smaller = {position, party.axes | jammer->dependence[old->id]};
        jammer->builder->source = old->source;
        (old->op == OP_LOOP ? jam_loop : jam_if)(jammer, smaller, old);
        follow_leaders(jammer, smaller, old->control->phis);
    }
}

static void jam_block(const Jammer *jammer, Party party, const Block *block)
{
    for (const Instr *old = block->first; old; old = old->next)
        if (is_straight(old))
            old = jam_stretch(jammer, party, old);
        else if (old->control)
            jam_control(jammer, party, old);
        else
            jam_break(jammer, party, old);
}

Kernel *jam_kernel(Jam *jam, const Kernel *old, const Dependence *dependence, JamTile tile,
                   Visitor *visit)
{
    Arena *arena = old->arena;
    int size = 1;
    for (JamSide *side = tile.sides; side < tile.sides + MAX_RANK; side++) {
        side->count = side->count ? side->count : 1;
        size *= side->count;
    }
    Kernel *kernel = arena_copy(arena, old, sizeof *old);
    kernel->arrays.capacity = kernel->arrays.count; /* the old one keeps its own list */
    for (int i = old->arrays.count; i < size * old->arrays.count; i++)
        LIST_ADD(arena, kernel->arrays, old->arrays.items[i % old->arrays.count]);
    Instr ***copies = NEW_ARRAY(arena, Instr **, size);
    for (int position = 0; position < size; position++)
        copies[position] = NEW_ARRAY(arena, Instr *, old->instrs.count);

    *jam = (Jam){.rewriter = {.builder = ir_start(kernel), .visit = visit}};
    Jammer jammer = {jam, &jam->rewriter.builder, old, dependence, tile, size, copies};
    jam_block(&jammer, (Party){0}, old->body);
    remove_dead_code(kernel);
    return kernel;
}
