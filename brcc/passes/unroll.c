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

static void write_out(Rewriter *rewriter, const Instr *old, int64_t trips)
{
    const Instr *exit = old->control->breaks.items[0];
    for (int64_t trip = 0; trip <= trips; trip++) {
        enter_trip(rewriter, old, trip == 0);
        rewrite_between(rewriter, old->control->blocks[0].first, exit);
        if (trip < trips)
            rewrite_between(rewriter, exit->next, NULL);
    }
    FOR_EACH (phi, old->control->phis)
        rewriter->copies[(*phi)->id] = copied_arg(rewriter, *phi, 0);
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
