/* What every skeleton shares. Ahead of this text stand support.cl, the kernel's element function,
 * and the glue, which defines:
 *
 *     INDEX, INDEX4     uint and uint4, or ulong and ulong4 where 32 bits are too few
 *     GROUP             the items in a group
 *     BATCH             the loads that an item has in flight at once
 *     PARAMETERS(X)     X(KIND, n) for each parameter
 *
 * For each kind of parameter, a skeleton says what it adds to the kernel's parameters (DECLARE) and
 * to the call of the element function (PASS). The kinds that all skeletons have are here. */

#define TYPE(n) BRT_SELF(type##n)
#define SKELETON kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

#define DECLARE(kind, n) DECLARE_##kind(n)
#define PASS(kind, n) PASS_##kind(n)

#define DECLARE_CONSTANT(n) , TYPE(n) constant##n
#define PASS_CONSTANT(n) , constant##n

/* Nothing writes what a gather reads, and `restrict` lets it use the read-only cache. */
#define DECLARE_LAYOUT(n) , ulong corner##n, uint4 extent##n, uint4 pitch##n
#define DECLARE_GATHER(n) , global const TYPE(n) *restrict memory##n DECLARE_LAYOUT(n)
#define PASS_GATHER(n) , memory##n + corner##n, extent##n, (uint4)(1, pitch##n.yzw)

#define DECLARE_SCATTER(n) , global TYPE(n) * memory##n DECLARE_LAYOUT(n)
#define PASS_SCATTER(n) PASS_GATHER(n)
