/* Makes values of the cells of a private array whose indices are all constant, as they are once the
 * loops of a sorting network or a small window are unrolled. */
#include "passes/accesses.h"
#include "passes/passes.h"

enum { MAX_CELLS = 128 }; /* of all such arrays, since each branch goes through them */

typedef struct Promoter {
    Rewriter rewriter;
    int *first_cell; /* by array; negative for one that stays */
    Instr *cells[MAX_CELLS];
    int count;
} Promoter;

/* An array is cleared where it is declared, so one that a single loop touches is new in each trip.
 */
static bool can_promote(const Accesses *accesses, InstrList uses)
{
    FOR_EACH (use, uses)
        if (arg(*use, 0)->op != OP_CONST ||
            loop_around(accesses, *use) != loop_around(accesses, uses.items[0]))
            return false;
    return uses.count > 0;
}

static void copy_branch(Promoter *promoter, const Instr *old)
{
    Rewriter *rewriter = &promoter->rewriter;
    Builder *builder = &rewriter->builder;
    size_t bytes = sizeof(Instr *) * (size_t)promoter->count;
    Instr **before = arena_copy(builder->kernel->arena, promoter->cells, bytes);
    Instr *branch = ir_open_if(builder, copied_arg(rewriter, old, 0));
    rewrite_block(rewriter, &old->control->blocks[0]);
    Instr **if_true = arena_copy(builder->kernel->arena, promoter->cells, bytes);
    memcpy(promoter->cells, before, bytes);
    ir_else(builder, branch);
    rewrite_block(rewriter, &old->control->blocks[1]);
    ir_close_if(builder, branch);
    merge_phis(rewriter, old, branch);
    for (int i = 0; i < promoter->count; i++)
        if (if_true[i] != promoter->cells[i])
            promoter->cells[i] = ir_merge(builder, branch, if_true[i], promoter->cells[i]);
}

static void copy_loop(Promoter *promoter, const Instr *old)
{
    Instr *before[MAX_CELLS];
    memcpy(before, promoter->cells, sizeof before);
    copy_instr(&promoter->rewriter, old);
    memcpy(promoter->cells, before, sizeof before);
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    Promoter *promoter = (Promoter *)rewriter;
    if (old->control) {
        (old->op == OP_IF ? copy_branch : copy_loop)(promoter, old);
        return NULL;
    }
    if ((old->op != OP_LOAD && old->op != OP_STORE) || promoter->first_cell[old->slot] < 0)
        return copy_instr(rewriter, old);
    Instr **cell = &promoter->cells[promoter->first_cell[old->slot] + arg(old, 0)->integer];
    if (old->op == OP_STORE)
        *cell = ir_select(&rewriter->builder, copied_arg(rewriter, old, 2),
                          copied_arg(rewriter, old, 1), *cell);
    return *cell;
}

const Kernel *promote_arrays(const Kernel *old)
{
    if (!ir_uses(old, OP_LOAD) || ir_uses(old, OP_FUNCTION))
        return old;
    Accesses accesses = list_accesses(old);
    Kernel *kernel = arena_copy(old->arena, old, sizeof *old);
    Promoter promoter = {
        {ir_start(kernel), visit, NEW_ARRAY(old->arena, Instr *, old->instrs.count)},
        .first_cell = NEW_ARRAY(old->arena, int, old->arrays.count)};
    for (int slot = 0; slot < old->arrays.count; slot++) {
        const Array *array = &old->arrays.items[slot];
        bool fits = promoter.count + array->length <= MAX_CELLS &&
                    can_promote(&accesses, accesses.arrays[slot]);
        promoter.first_cell[slot] = fits ? promoter.count : -1;
        for (int i = 0; fits && i < array->length; i++)
            promoter.cells[promoter.count++] =
                ir_number(&promoter.rewriter.builder, array->type, 0);
    }
    rewrite_block(&promoter.rewriter, old->body);
    remove_dead_code(kernel);
    return kernel;
}
