/* Cuts a kernel in three around a loop. Each part starts as a copy of all that it might need, with
 * some values replaced by cells; removing dead code does the rest. */
#include "ir/rewrite.h"
#include "passes/counter.h"
#include "tiles/tiles.h"

typedef struct Splitter {
    const Kernel *old;
    const Instr *loop;
    InstrList handed; /* from before the loop, in the cells from `first_handed` on */
    InstrList states; /* carried by the loop, in the cells that follow */
    int first_handed, first_state;
    Kernel with_cells;
} Splitter;

Instr *to_cell(Builder *builder, Instr *value)
{
    if (value->type != IR_BOOL)
        return value;
    return ir_select(builder, value, ir_integer(builder, IR_I32, 1),
                     ir_integer(builder, IR_I32, 0));
}

Instr *from_cell(Builder *builder, Instr *held, IrType type)
{
    return type == IR_BOOL ? ir_binary(builder, OP_NE, held, ir_integer(builder, IR_I32, 0)) : held;
}

/* Returns the first one's slot. */
static int add_cells(Kernel *kernel, InstrList values)
{
    static const Scalar scalars[] = {[IR_I32] = SCALAR_UINT,
                                     [IR_I64] = SCALAR_ULONG,
                                     [IR_F32] = SCALAR_FLOAT,
                                     [IR_F64] = SCALAR_DOUBLE};
    int first = kernel->parameters.count;
    FOR_EACH (value, values) {
        Parameter cell = {
            .name = arena_format(kernel->arena, "_cell%d", kernel->parameters.count),
            .role = ROLE_OUTPUT,
            .layout = scalar_layout(scalars[cell_type((*value)->type)]),
        };
        LIST_ADD(kernel->arena, kernel->parameters, cell);
    }
    return first;
}

/* The nest computes what is shared and quick for itself. What took a loop is never computed twice,
 * wherever it is needed. */
static InstrList find_handed(const Kernel *kernel, const Dependence *dependence, const Instr *loop,
                             Sides sides)
{
    bool *is_handed = NEW_ARRAY(kernel->arena, bool, loop->id);
    int end = LIST_LAST(loop->control->phis)->id;
    for (int id = loop->id; id < kernel->instrs.count; id++)
        FOR_EACH (value, kernel->instrs.items[id]->args) {
            Dependence on = dependence[(*value)->id];
            if ((*value)->id < loop->id &&
                (on & ON_LOOP || (id <= end && sharers_of(sides, on) == SHARERS_NONE)))
                is_handed[(*value)->id] = true;
        }
    InstrList handed = {0};
    for (int id = 0; id < loop->id; id++)
        if (is_handed[id])
            LIST_ADD(kernel->arena, handed, kernel->instrs.items[id]);
    return handed;
}

/* Those that the results need, and those that resuming does: an induction follows from the trip. */
static InstrList find_states(Arena *arena, const Instr *loop, bool resumes)
{
    InstrList states = {0};
    FOR_EACH (carried, loop->control->carried) {
        bool is_state = resumes && !induction_stride(*carried);
        FOR_EACH (phi, loop->control->phis)
            is_state |= arg(*phi, 0) == *carried || arg(*phi, 0)->op != OP_CARRIED;
        if (is_state)
            LIST_ADD(arena, states, *carried);
    }
    return states;
}

/* Starts a part with a copy of all that comes before the loop. */
static Rewriter start_part(const Splitter *splitter)
{
    Arena *arena = splitter->old->arena;
    Kernel *part = arena_copy(arena, &splitter->with_cells, sizeof *part);
    Rewriter rewriter = {ir_start(part), copy_instr,
                         NEW_ARRAY(arena, Instr *, splitter->old->instrs.count)};
    rewrite_between(&rewriter, splitter->old->body->first, splitter->loop);
    return rewriter;
}

static void read_cells(Rewriter *rewriter, InstrList olds, int slot)
{
    Builder *builder = &rewriter->builder;
    FOR_EACH (old, olds) {
        Instr *held = ir_build(builder, OP_INPUT, cell_type((*old)->type), slot++, 0, NULL);
        rewriter->copies[(*old)->id] = from_cell(builder, held, (*old)->type);
    }
}

static const Kernel *finish_with_cells(Builder *builder, Instr **values, int count, int slot)
{
    for (int i = 0; i < count; i++)
        values[i] = to_cell(builder, values[i]);
    for (int i = 0; i < count; i++)
        ir_build(builder, OP_OUTPUT, IR_VOID, slot + i, 0, &values[i]);
    remove_dead_code(builder->kernel);
    return builder->kernel;
}

static Instr **copies_of(const Rewriter *rewriter, InstrList olds)
{
    Instr **copies = NEW_ARRAY(rewriter->builder.kernel->arena, Instr *, olds.count);
    for (int i = 0; i < olds.count; i++)
        copies[i] = copy_of(rewriter, olds.items[i]);
    return copies;
}

static const Kernel *build_before(const Splitter *splitter)
{
    Rewriter rewriter = start_part(splitter);
    return finish_with_cells(&rewriter.builder, copies_of(&rewriter, splitter->handed),
                             splitter->handed.count, splitter->first_handed);
}

/* The loop's results become its states as the last trip found them. */
static const Kernel *build_nest(const Splitter *splitter)
{
    const Control *old = splitter->loop->control;
    const Instr *exit = old->breaks.items[0];
    int count = splitter->states.count;
    Rewriter rewriter = start_part(splitter);
    Builder *builder = &rewriter.builder;
    read_cells(&rewriter, splitter->handed, splitter->first_handed);

    builder->source = splitter->loop->source;
    Instr *loop = ir_open_loop(builder);
    FOR_EACH (carried, old->carried)
        rewriter.copies[(*carried)->id] =
            ir_add_carried(builder, loop, copied_arg(&rewriter, *carried, 0));
    FOR_EACH (state, splitter->states)
        ir_add_result(builder, loop, (*state)->type);
    rewrite_between(&rewriter, old->blocks[0].first, exit);
    ir_break(builder, loop, copied_arg(&rewriter, exit, 0), copies_of(&rewriter, splitter->states));
    rewrite_between(&rewriter, exit->next, NULL);
    FOR_EACH (carried, old->carried)
        ir_carry(copy_of(&rewriter, *carried), copied_arg(&rewriter, *carried, 1));
    return finish_with_cells(builder, ir_close_loop(builder, loop), count, splitter->first_state);
}

/* It runs the last trip, which ends at the exit. */
static const Kernel *build_after(const Splitter *splitter)
{
    const Control *old = splitter->loop->control;
    Rewriter rewriter = start_part(splitter);
    read_cells(&rewriter, splitter->handed, splitter->first_handed);
    FOR_EACH (carried, old->carried) /* one that is no state is not needed */
        rewriter.copies[(*carried)->id] = copied_arg(&rewriter, *carried, 0);
    read_cells(&rewriter, splitter->states, splitter->first_state);
    rewrite_between(&rewriter, old->blocks[0].first, old->breaks.items[0]);
    FOR_EACH (phi, old->phis)
        rewriter.copies[(*phi)->id] = copied_arg(&rewriter, *phi, 0);
    rewrite_between(&rewriter, splitter->loop->next, NULL);
    remove_dead_code(rewriter.builder.kernel);
    return rewriter.builder.kernel;
}

void set_nest_kernel(Nest *nest, const Kernel *kernel)
{
    nest->kernel = kernel;
    nest->dependence = find_dependence(kernel);
    nest->loop = NULL;
    FOR_EACH_INSTR (instr, kernel->body)
        if (instr->op == OP_LOOP)
            nest->loop = instr;
}

const Instr *state_of(const Instr *output)
{
    const Instr *value = arg(output, 0);
    if (value->op == OP_SELECT) /* made by to_cell */
        value = arg(value, 0);
    return value->op == OP_PHI && value->owner->op == OP_LOOP && arg(value, 0)->op == OP_CARRIED
               ? arg(value, 0)
               : NULL;
}

Nest split_at_loop(const Kernel *kernel, const Dependence *dependence, const Instr *loop,
                   Sides sides)
{
    Splitter splitter = {
        .old = kernel,
        .loop = loop,
        .handed = find_handed(kernel, dependence, loop, sides),
        .states = find_states(kernel->arena, loop, sides.resumes),
        .with_cells = with_own_parameters(kernel),
    };
    splitter.first_handed = add_cells(&splitter.with_cells, splitter.handed);
    splitter.first_state = add_cells(&splitter.with_cells, splitter.states);
    Nest nest = {
        .before = splitter.handed.count ? build_before(&splitter) : NULL,
        .after = build_after(&splitter),
        .sides = sides,
    };
    set_nest_kernel(&nest, build_nest(&splitter));
    return nest;
}
