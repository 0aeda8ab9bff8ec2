/* How many vectors a SIMD form computes at once. Several hide each other's latency and share the
 * uniform work, as long as they fit in the registers and the C compiler is not kept long. */
#include "emit/forms.h"
#include "simd/simd.h"

enum { MAX_VECTORS = 4, MAX_COST = 1000, LIGHT_COST = 32, HEAVY_COST = 128, STRIP_WIDTH = 16 };

/* The most vectors that one loop keeps from trip to trip. */
static int carried_vectors(const Kernel *kernel)
{
    const Variance *variance = find_variance(kernel);
    int most = 0;
    FOR_EACH (instr, kernel->instrs) {
        if ((*instr)->op != OP_LOOP)
            continue;
        int count = 0;
        FOR_EACH (carried, (*instr)->control->carried)
            if (variance[(*carried)->id] == VARIANCE_LANES)
                count += ir_type_bits((*carried)->type) == 64 ? 2 : 1;
        most = count > most ? count : most;
    }
    return most;
}

/* Roughly the instructions that each vector of a gang adds to the code. */
static int vector_cost(const Kernel *kernel)
{
    const Variance *variance = find_variance(kernel);
    int cost = 0;
    FOR_EACH (item, kernel->instrs) {
        const Instr *instr = *item;
        if (ir_touches_leaf(instr) && instr->args.count && arg(instr, 0)->op == OP_RUN)
            cost += ir_layout(kernel, instr->slot)->leaves > 1 ? 8 : 1;
        else if (variance[instr->id] == VARIANCE_LANES || has_trait(instr, EFFECT))
            cost += op_info[instr->op].cost;
    }
    return cost;
}

static int vectors_that_fit(const Kernel *form, Isa isa, int most, int budget)
{
    int registers = isa == ISA_AVX512 ? 32 : isa == ISA_AVX2 ? 15 : 8;
    int cost = vector_cost(form), carried = carried_vectors(form);
    while (most > 1 && (most * cost > budget || most * carried > registers))
        most /= 2;
    return most;
}

int vectors_in_gang(const CompiledKernel *compiled, Isa isa)
{
    const Kernel *form = compiled->simd;
    if (isa != ISA_SCALAR && form->channels)
        return form->channels;
    if (isa == ISA_SCALAR || compiled->is_minor || compiled->is_ragged || form->lane_bits ||
        ir_uses(form, OP_LOAD) || ir_uses(form, OP_FUNCTION))
        return 1;
    int lanes = cpu_dialect(isa)->lanes;
    if (form->spreads_trips)
        return vectors_that_fit(form, isa,
                                MAX_SPREAD_LANES / lanes < MAX_VECTORS ? MAX_SPREAD_LANES / lanes
                                                                       : MAX_VECTORS,
                                MAX_COST / 2);
    /* Rows that lie a power of two apart share a set of the cache, which holds few of them. */
    if (compiled->goes_in_strips)
        return form->body->has_loop ? 1 : STRIP_WIDTH / lanes;
    if (compiled->interior) /* which leaves only a thin edge */
        return form->body->has_loop && vectors_in_gang(compiled->interior, isa) > 1 ? 2 : 1;
    if (!form->has_whole_gangs)
        return vectors_that_fit(form, isa, MAX_VECTORS,
                                isa == ISA_BASELINE ? MAX_COST / 4 : MAX_COST);
    /* The processor overlaps the gangs of light straight code, and heavy code is busy enough. */
    int cost = vector_cost(form);
    int most = form->body->has_loop ? MAX_VECTORS
               : cost <= LIGHT_COST ? 2
               : cost <= HEAVY_COST ? MAX_VECTORS
                                    : 1;
    return vectors_that_fit(form, isa, most, MAX_COST / 2);
}

/* Where other forms do most of the work, AVX-512 makes do with the code of AVX2, if that gives the
 * same bits. */
Isa isa_of_code(const CompiledKernel *compiled, Isa isa)
{
    if (isa != ISA_AVX512 || (!compiled->interior && !compiled->tiling.nests.count))
        return isa;
    FOR_EACH (instr, compiled->simd->instrs)
        if ((*instr)->op != OP_FMA && ir_rounds_by_target((*instr)->op))
            return isa;
    return ISA_AVX2;
}
