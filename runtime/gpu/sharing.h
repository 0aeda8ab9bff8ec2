/* What the positions of a tile can share, and who then computes each value. */
#ifndef BROOK_GPU_SHARING_H
#define BROOK_GPU_SHARING_H

#include "gpu/tiling.h"
#include "ir/builder.h"

/* Where an instruction stands. */
typedef struct Context {
    const Instr *loop; /* the nearest around it, or NULL */
    int depth;         /* the loops around it */
    Dependence way;    /* the axes that decide whether it runs, and how often */
} Context;

/* A form of an element kernel in which neighbours can meet. Both arrays go by id. */
typedef struct Sharing {
    const Kernel *kernel;
    const Dependence *dependence;
    const Context *contexts;
    int depth; /* of its deepest loop */
} Sharing;

/* Unrolls the short loops that stand within `kept` others, and takes gathers out of branches. */
Sharing expose_sharing(const Kernel *element, int kept);

/* The axes on which positions must agree to share an instruction. */
static inline Dependence axes_of(const Sharing *sharing, const Instr *instr)
{
    return (sharing->dependence[instr->id] | sharing->contexts[instr->id].way) & ON_AXES;
}

/* Whether it is an innermost loop whose trips can be counted before it starts. */
bool can_stage(const Instr *loop);
/* Those trips, from the counter's first value and its bound. */
Instr *count_trips(Builder *builder, const Instr *loop, Instr *first, Instr *bound);

/* A value may have several of these duties. */
typedef struct Duty {
    bool is_own;            /* each item computes it */
    bool is_fetched[SIDES]; /* the group computes it for that side */
    bool is_staged;         /* and the items read it from local memory */
} Duty;

/* By id. Only the sides' axes and `is_staged` count. The staged values are the last that depend on
 * one side alone, so clamps, conversions and the like leave the hot loop along with the gathers. */
const Duty *share_out(const Sharing *sharing, const Side sides[SIDES]);

#endif
