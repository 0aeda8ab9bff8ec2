/* Unrolls the loops of a fixed length in a small kernel. A stencil's gathers then have constant
 * offsets, and the device's compiler can share them between neighbouring rows. NVIDIA's does not
 * unroll nested loops itself, even when it is asked to. */
#include "passes/counter.h"
#include "passes/passes.h"

enum { MAX_COST = 2048 };

typedef struct Unroller {
    Rewriter rewriter;
    int kept; /* the levels of loops that stay, from here inwards */
    int most_cost;
    const int *runs;
} Unroller;

static void enter_trip(Rewriter *rewriter, const Instr *loop, bool is_first)
{
    InstrList carried = loop->control->carried;
    Instr **values = NEW_ARRAY(rewriter->builder.kernel->arena, Instr *, carried.count);
    for (int i = 0; i < carried.count; i++)
        values[i] = copied_arg(rewriter, carried.items[i], is_first ? 0 : 1);
    for (int i = 0; i < carried.count; i++)
        rewriter->copies[carried.items[i]->id] = values[i];
    forget_copies(rewriter, &loop->control->blocks[0]);
}

static void write_trips(Rewriter *rewriter, const Instr *old, int64_t trips)
{
    for (int64_t trip = 0; trip < trips; trip++) {
        rewrite_trip(rewriter, old);
        enter_trip(rewriter, old, false);
    }
}

static void leave_loop(Rewriter *rewriter, const Instr *old)
{
    rewrite_between(rewriter, old->control->blocks[0].first, old->control->breaks.items[0]);
    FOR_EACH (phi, old->control->phis)
        rewriter->copies[(*phi)->id] = copied_arg(rewriter, *phi, 0);
}

static void write_out(Rewriter *rewriter, const Instr *old, int64_t trips)
{
    enter_trip(rewriter, old, true);
    write_trips(rewriter, old, trips);
    leave_loop(rewriter, old);
}

/* The counter becomes a multiple of the run's number, which shows its alignment. */
static void loop_over_runs(Rewriter *rewriter, const Instr *old, int run, int64_t count)
{
    Builder *builder = &rewriter->builder;
    Counter counter = find_counter(old);
    InstrList carried = old->control->carried;
    Instr *first = copy_of(rewriter, counter.value), *loop = ir_open_loop(builder);
    Instr **values = NEW_ARRAY(builder->kernel->arena, Instr *, carried.count);
    for (int i = 0; i < carried.count; i++) {
        Instr **copy = &rewriter->copies[carried.items[i]->id];
        values[i] = *copy = ir_add_carried(builder, loop, *copy);
        ir_add_result(builder, loop, values[i]->type);
    }
    Instr *number = ir_add_carried(builder, loop, ir_integer(builder, IR_I32, 0));
    Instr *goes_on = ir_binary(builder, OP_SLT, number, ir_integer(builder, IR_I32, count));
    ir_break(builder, loop, ir_unary(builder, OP_NOT, goes_on), values);
    Instr *step = ir_integer(builder, IR_I32, (int64_t)run * counter.step);
    rewriter->copies[counter.value->id] =
        ir_binary(builder, OP_ADD, ir_binary(builder, OP_MUL, number, step), first);
    write_trips(rewriter, old, run);
    for (int i = 0; i < carried.count; i++)
        ir_carry(values[i], copy_of(rewriter, carried.items[i]));
    ir_carry(number, ir_binary(builder, OP_ADD, number, ir_integer(builder, IR_I32, 1)));
    Instr **results = ir_close_loop(builder, loop);
    for (int i = 0; i < carried.count; i++)
        rewriter->copies[carried.items[i]->id] = results[i];
    rewriter->copies[counter.value->id] =
        ir_integer(builder, IR_I32, ir_signed_value(first) + count * run * counter.step);
}

static Instr *visit_runs(Rewriter *rewriter, const Instr *old)
{
    int run = ((Unroller *)rewriter)->runs[old->id];
    int64_t trips = run > 1 ? fixed_trips(old) : 0;
    int step = trips >= 2 * (int64_t)run && trips ? find_counter(old).step : 0;
    if (step != 1 && step != -1)
        return copy_instr(rewriter, old);
    int64_t first = ir_signed_value(arg(find_counter(old).value, 0));
    int64_t lead = (step > 0 ? -first : first + 1) & (run - 1);
    enter_trip(rewriter, old, true);
    write_trips(rewriter, old, lead);
    loop_over_runs(rewriter, old, run, (trips - lead) / run);
    write_trips(rewriter, old, (trips - lead) % run);
    leave_loop(rewriter, old);
    return NULL;
}

const Kernel *unroll_runs(const Kernel *kernel, const int *runs)
{
    Unroller unroller = {.runs = runs};
    return rewrite_kernel(&unroller.rewriter, kernel, visit_runs);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Unroller *unroller = (Unroller *)rewriter;
    if (old->op != OP_LOOP)
        return copy_instr(rewriter, old);
    int64_t trips = unroller->kept > 0 ? 0 : fixed_trips(old);
    unroller->kept--;
    if (trips && trips * block_effort(&old->control->blocks[0]).cost <= unroller->most_cost)
        write_out(rewriter, old, trips);
    else
        copy_instr(rewriter, old);
    unroller->kept++;
    return NULL;
}

const Kernel *unroll_within(const Kernel *kernel, int kept, int most_cost)
{
    Unroller unroller = {.kept = kept, .most_cost = most_cost};
    return kernel->body->has_loop ? rewrite_kernel(&unroller.rewriter, kernel, visit) : kernel;
}

const Kernel *unroll(const Kernel *kernel)
{
    return block_effort(kernel->body).cost <= MAX_COST ? unroll_within(kernel, 0, MAX_COST)
                                                       : kernel;
}
