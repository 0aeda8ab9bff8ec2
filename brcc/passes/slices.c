/* Cuts a kernel into the slices of its blocked loop. A slice starts as a copy of all that it might
 * need, with some values replaced by those of a bundle; removing dead code does the rest. */
#include "base/text.h"
#include "passes/blocking.h"
#include "passes/passes.h"

typedef struct Slicer {
    Rewriter rewriter;
    const Blocking *blocking;
} Slicer;

static Builder *builder_of(Slicer *slicer)
{
    return &slicer->rewriter.builder;
}

static Instr *leaf(Slicer *slicer, Op op, int slot, int part)
{
    return ir_build(builder_of(slicer), op, IR_I32, slot, part, NULL);
}

/* The parameter that holds a bundle. Only a sweep has more than one row of them. */
static int slot_of(const Slicer *slicer, Bundle bundle, int row)
{
    return slicer->blocking->kernel->parameters.count + BUNDLE_COUNT * row + (int)bundle;
}

static const Layout *bundle_type(Arena *arena, InstrList values)
{
    static const Scalar scalars[] = {[IR_BOOL] = SCALAR_UINT,
                                     [IR_I32] = SCALAR_UINT,
                                     [IR_I64] = SCALAR_ULONG,
                                     [IR_F32] = SCALAR_FLOAT,
                                     [IR_F64] = SCALAR_DOUBLE};
    if (values.count == 0)
        return scalar_layout(SCALAR_UINT);
    Text letters = {.arena = arena};
    int size = 0, alignment = 4;
    FOR_EACH (value, values) {
        Scalar scalar = scalars[(*value)->type];
        int padding = size % scalar_size(scalar);
        text_format(&letters, "%.*s%c", padding, "....", scalar_letter(scalar));
        size += padding + scalar_size(scalar);
        alignment = scalar_size(scalar) > alignment ? 8 : alignment;
    }
    text_format(&letters, "%.*s", size % alignment, "....");
    return struct_layout(arena, "bundle", text_string(&letters));
}

/* Reads a bundle's values with INPUT, or with GATHER at an index. */
static Instr **read_bundle(Slicer *slicer, Bundle bundle, int row, Instr *index)
{
    Builder *builder = builder_of(slicer);
    InstrList old = slicer->blocking->bundles[bundle];
    int slot = slot_of(slicer, bundle, row), count = 0;
    Instr **values = NEW_ARRAY(builder->kernel->arena, Instr *, old.count);
    const Layout *layout = ir_layout(builder->kernel, slot);
    for (int leaf = 0; count < old.count; leaf++)
        if (scalar_size(layout->leaf[leaf].scalar) == 8 ||
            ir_type_bits(old.items[count]->type) < 64)
            values[count++] =
                ir_build(builder, index ? OP_GATHER : OP_INPUT,
                         ir_stored_type(layout->leaf[leaf].scalar), slot, leaf, &index);
    for (int i = 0; i < old.count; i++)
        if (old.items[i]->type == IR_BOOL)
            values[i] = ir_binary(builder, OP_NE, values[i], ir_integer(builder, IR_I32, 0));
    return values;
}

/* Gives the leaves that hold a bundle's values, padding included. */
static InstrList pack_bundle(Slicer *slicer, Bundle bundle, Instr **values)
{
    Builder *builder = builder_of(slicer);
    InstrList leaves = {0};
    Instr *zero = ir_integer(builder, IR_I32, 0);
    const Layout *layout = ir_layout(builder->kernel, slot_of(slicer, bundle, 0));
    Instr **end = values + slicer->blocking->bundles[bundle].count;
    for (int leaf = 0; leaf < layout->leaves; leaf++) {
        bool pads = values == end ||
                    ir_type_bits((*values)->type) > 8 * scalar_size(layout->leaf[leaf].scalar);
        Instr *value = pads ? zero : *values++;
        if (value->type == IR_BOOL)
            value = ir_select(builder, value, ir_integer(builder, IR_I32, 1), zero);
        LIST_ADD(builder->kernel->arena, leaves, value);
    }
    return leaves;
}

static void output_leaves(Slicer *slicer, int slot, InstrList leaves)
{
    for (int i = 0; i < leaves.count; i++)
        ir_build(builder_of(slicer), OP_OUTPUT, IR_VOID, slot, i, &leaves.items[i]);
}

static void write_bundle(Slicer *slicer, Bundle bundle, Instr **values)
{
    output_leaves(slicer, slot_of(slicer, bundle, 0), pack_bundle(slicer, bundle, values));
}

static void substitute(Slicer *slicer, Bundle bundle, Instr **values)
{
    FOR_EACH (old, slicer->blocking->bundles[bundle])
        slicer->rewriter.copies[(*old)->id] = *values++;
}

/* The copies of a bundle's values. A carried one stands for its operand number `which`. */
static Instr **bundle_copies(Slicer *slicer, Bundle bundle, int which)
{
    InstrList old = slicer->blocking->bundles[bundle];
    Instr **values = NEW_ARRAY(builder_of(slicer)->kernel->arena, Instr *, old.count);
    for (int i = 0; i < old.count; i++) {
        const Instr *value = old.items[i];
        bool is_carried = bundle == BUNDLE_STATE && value->op == OP_CARRIED;
        values[i] = copy_of(&slicer->rewriter, is_carried ? arg(value, which) : value);
    }
    return values;
}

/* Starts a fresh copy of the kernel, and takes it up to the loop. */
static void copy_prologue(Slicer *slicer)
{
    const Kernel *old = slicer->blocking->kernel;
    slicer->rewriter.copies = NEW_ARRAY(old->arena, Instr *, old->instrs.count);
    rewrite_between(&slicer->rewriter, old->body->first, slicer->blocking->loop);
}

static void enter_pass(Slicer *slicer, Instr *pass)
{
    Rewriter *rewriter = &slicer->rewriter;
    FOR_EACH (carried, slicer->blocking->loop->control->carried) {
        const Instr *stride = induction_stride(*carried);
        if (stride)
            rewriter->copies[(*carried)->id] = ir_binary(
                &rewriter->builder, arg(*carried, 1)->op, copied_arg(rewriter, *carried, 0),
                ir_binary(&rewriter->builder, OP_MUL, pass, copy_of(rewriter, stride)));
    }
}

/* Gives 0 for a counter that would wrap, and for more passes than an int holds. */
static Instr *count_passes(Slicer *slicer)
{
    Builder *builder = builder_of(slicer);
    Counter counter = slicer->blocking->counter;
    Op widen = counter.is_unsigned ? OP_ZEXT : OP_SEXT;
    Instr *first =
        ir_convert(builder, widen, IR_I64, copied_arg(&slicer->rewriter, counter.value, 0));
    Instr *bound = ir_convert(builder, widen, IR_I64, copy_of(&slicer->rewriter, counter.bound));
    Instr *zero = ir_integer(builder, IR_I64, 0), *step = ir_integer(builder, IR_I64, counter.step);

    Instr *distance = ir_binary(builder, OP_ADD, ir_binary(builder, OP_SUB, bound, first),
                                ir_integer(builder, IR_I64, counter_overshoot(counter)));
    Instr *passes = ir_binary(builder, OP_SMAX, ir_binary(builder, OP_SDIV, distance, step), zero);
    Instr *end = ir_binary(builder, OP_ADD, first, ir_binary(builder, OP_MUL, passes, step));
    Instr *wrapped =
        ir_convert(builder, widen, IR_I64, ir_convert(builder, OP_NARROW, IR_I32, end));
    Instr *fits =
        ir_binary(builder, OP_AND, ir_binary(builder, OP_EQ, end, wrapped),
                  ir_binary(builder, OP_SLE, passes, ir_integer(builder, IR_I64, INT32_MAX)));
    return ir_convert(builder, OP_NARROW, IR_I32, ir_select(builder, fits, passes, zero));
}

/* The pass takes the place of the position that the bundle does not depend on. */
static void build_shared(Slicer *slicer, Bundle bundle)
{
    const Blocking *blocking = slicer->blocking;
    InstrList values = blocking->bundles[bundle];
    if (values.count == 0)
        return;
    copy_prologue(slicer);
    enter_pass(slicer, leaf(slicer, OP_POSITION, 0, bundle == BUNDLE_ROW ? 0 : 1));
    for (int id = blocking->loop->id; id <= LIST_LAST(values)->id; id++) {
        const Instr *old = blocking->kernel->instrs.items[id];
        if (!(blocking->dependence[id] & ON_HISTORY) && old->op != OP_CARRIED)
            rewrite_between(&slicer->rewriter, old, old->next);
    }
    write_bundle(slicer, bundle, bundle_copies(slicer, bundle, 0));
}

/* Builds one pass of one element, and returns its next state. */
static Instr **advance(Slicer *slicer, Instr *pass, Instr **const bundles[BUNDLE_COUNT])
{
    const Control *control = slicer->blocking->loop->control;
    const Instr *exit = control->breaks.items[0];
    copy_prologue(slicer);
    substitute(slicer, BUNDLE_STATE, bundles[BUNDLE_STATE]);
    enter_pass(slicer, pass);
    substitute(slicer, BUNDLE_ROW, bundles[BUNDLE_ROW]);
    substitute(slicer, BUNDLE_COLUMN, bundles[BUNDLE_COLUMN]);
    rewrite_between(&slicer->rewriter, control->blocks[0].first, exit);
    rewrite_between(&slicer->rewriter, exit->next, NULL);
    return bundle_copies(slicer, BUNDLE_STATE, 1);
}

static void build_step(Slicer *slicer)
{
    Instr **bundles[BUNDLE_COUNT];
    for (Bundle bundle = 0; bundle < BUNDLE_COUNT; bundle++)
        bundles[bundle] = read_bundle(slicer, bundle, 0, NULL);
    write_bundle(slicer, BUNDLE_STATE, advance(slicer, leaf(slicer, OP_POSITION, 0, 0), bundles));
}

static void build_finish(Slicer *slicer)
{
    const Instr *loop = slicer->blocking->loop;
    copy_prologue(slicer);
    substitute(slicer, BUNDLE_STATE, read_bundle(slicer, BUNDLE_STATE, 0, NULL));
    enter_pass(slicer, count_passes(slicer));
    rewrite_between(&slicer->rewriter, loop->control->blocks[0].first,
                    loop->control->breaks.items[0]);
    FOR_EACH (phi, loop->control->phis)
        slicer->rewriter.copies[(*phi)->id] = copied_arg(&slicer->rewriter, *phi, 0);
    rewrite_between(&slicer->rewriter, loop->next, NULL);
}

/* Six rows of two vectors fill sixteen registers, and keep two multiply-add units busy. */
int sweep_rows(const Blocking *blocking)
{
    enum { STATE_WORDS = 6 };
    int words = bundle_words(blocking, BUNDLE_STATE);
    return words > STATE_WORDS / 2 ? 2 : STATE_WORDS / words;
}

/* The steps of several rows, side by side in one loop over the passes of a panel. */
static void build_sweep(Slicer *slicer)
{
    Builder *builder = builder_of(slicer);
    Arena *arena = builder->kernel->arena;
    int rows = sweep_rows(slicer->blocking), column_slot = slot_of(slicer, BUNDLE_COLUMN, 0);
    int width = slicer->blocking->bundles[BUNDLE_STATE].count;
    Instr **states = NEW_ARRAY(arena, Instr *, rows * width);
    for (int row = 0; row < rows; row++)
        memcpy(&states[row * width], read_bundle(slicer, BUNDLE_STATE, row, NULL),
               sizeof(Instr *) * (size_t)width);

    Instr *loop = ir_open_loop(builder);
    Instr *done = ir_add_carried(builder, loop, ir_integer(builder, IR_I32, 0));
    Instr *line = ir_add_carried(builder, loop, ir_integer(builder, IR_I32, 0));
    for (int i = 0; i < rows * width; i++) {
        states[i] = ir_add_carried(builder, loop, states[i]);
        ir_add_result(builder, loop, states[i]->type);
    }
    ir_break(builder, loop,
             ir_binary(builder, OP_EQ, done, leaf(slicer, OP_EXTENT, column_slot, 1)), states);
    Instr *pass = ir_binary(builder, OP_ADD, leaf(slicer, OP_POSITION, 0, 1), done);
    Instr **column = read_bundle(slicer, BUNDLE_COLUMN, 0,
                                 ir_binary(builder, OP_ADD, line, leaf(slicer, OP_POSITION, 0, 0)));
    for (int row = 0; row < rows; row++) {
        Instr **state = &states[row * width];
        Instr **next = advance(
            slicer, pass, (Instr * *[]){read_bundle(slicer, BUNDLE_ROW, row, done), column, state});
        for (int i = 0; i < width; i++)
            ir_carry(state[i], next[i]);
    }
    ir_carry(done, ir_binary(builder, OP_ADD, done, ir_integer(builder, IR_I32, 1)));
    ir_carry(line, ir_binary(builder, OP_ADD, line, leaf(slicer, OP_PITCH, column_slot, 1)));
    Instr **results = ir_close_loop(builder, loop);

    InstrList *leaves = NEW_ARRAY(arena, InstrList, rows);
    for (int row = 0; row < rows; row++)
        leaves[row] = pack_bundle(slicer, BUNDLE_STATE, &results[row * width]);
    for (int row = 0; row < rows; row++)
        output_leaves(slicer, slot_of(slicer, BUNDLE_STATE, row), leaves[row]);
}

static void build(Slicer *slicer, Slice slice)
{
    switch (slice) {
    case SLICE_BEGIN:
        copy_prologue(slicer);
        write_bundle(slicer, BUNDLE_STATE, bundle_copies(slicer, BUNDLE_STATE, 0));
        break;
    case SLICE_ROW:
    case SLICE_COLUMN:
        build_shared(slicer, slice == SLICE_ROW ? BUNDLE_ROW : BUNDLE_COLUMN);
        break;
    case SLICE_STEP:
        build_step(slicer);
        break;
    case SLICE_FINISH:
        build_finish(slicer);
        break;
    case SLICE_SWEEP:
        build_sweep(slicer);
        break;
    default:
        copy_prologue(slicer);
        ir_build(builder_of(slicer), OP_OUTPUT, IR_VOID, slot_of(slicer, 0, 0), 0,
                 (Instr *[]){count_passes(slicer)});
    }
}

static void add_parameters(Kernel *kernel, const Blocking *blocking, Slice slice)
{
    static const char *const names[] = {"row", "column", "state"};
    kernel->parameters.capacity = kernel->parameters.count; /* the original keeps its own list */
    if (slice == SLICE_PASSES) {
        LIST_ADD(kernel->arena, kernel->parameters,
                 (Parameter){
                     .name = "passes", .role = ROLE_OUTPUT, .layout = scalar_layout(SCALAR_UINT)});
        return;
    }
    bool sweeps = slice == SLICE_SWEEP;
    for (int row = 0; row < (sweeps ? sweep_rows(blocking) : 1); row++)
        for (Bundle bundle = 0; bundle < BUNDLE_COUNT; bundle++) {
            Parameter parameter = {
                .name = names[bundle],
                .role = sweeps && bundle != BUNDLE_STATE ? ROLE_GATHER : ROLE_OUTPUT,
                .layout = bundle_type(kernel->arena, blocking->bundles[bundle]),
            };
            LIST_ADD(kernel->arena, kernel->parameters, parameter);
        }
}

const char *slice_name(Slice slice)
{
    static const char *const names[] = {"begin",  "row",   "column", "step",
                                        "finish", "sweep", "passes"};
    return names[slice];
}

Kernel *cut_slice(const Blocking *blocking, Slice slice)
{
    Kernel *kernel = arena_copy(blocking->kernel->arena, blocking->kernel, sizeof *kernel);
    add_parameters(kernel, blocking, slice);
    Slicer slicer = {{ir_start(kernel), copy_instr, NULL}, blocking};
    build(&slicer, slice);
    remove_dead_code(kernel);
    return hoist(simplify(kernel));
}
