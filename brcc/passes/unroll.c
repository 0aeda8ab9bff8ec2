/* Unrolls the loops of a fixed length in a small kernel. A stencil's gathers then have constant
 * offsets, and the device's compiler can share them between neighbouring rows. NVIDIA's does not
 * unroll nested loops itself, even when it is asked to. */
#include "passes/counter.h"
#include "passes/passes.h"

enum { MAX_COST = 2048 };

static void forget_copies(Rewriter *rewriter, const Block *block)
{
    FOR_EACH_INSTR (old, block) {
        rewriter->copies[old->id] = NULL;
        for (int i = 0; old->control && i < 2; i++)
            forget_copies(rewriter, &old->control->blocks[i]);
    }
}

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

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    int64_t trips = old->op == OP_LOOP ? fixed_trips(old) : 0;
    if (!trips)
        return copy_instr(rewriter, old);
    const Instr *exit = old->control->breaks.items[0];
    for (int64_t trip = 0; trip <= trips; trip++) {
        enter_trip(rewriter, old, trip == 0);
        rewrite_between(rewriter, old->control->blocks[0].first, exit);
        if (trip < trips)
            rewrite_between(rewriter, exit->next, NULL);
    }
    FOR_EACH (phi, old->control->phis)
        rewriter->copies[(*phi)->id] = copied_arg(rewriter, *phi, 0);
    return NULL;
}

const Kernel *unroll(const Kernel *kernel)
{
    Rewriter rewriter;
    bool is_small = kernel->body->has_loop && block_effort(kernel->body).cost <= MAX_COST;
    return is_small ? rewrite_kernel(&rewriter, kernel, visit) : kernel;
}
