/* Merges a block's accesses to neighbouring addresses into loads and stores of up to 16 bytes,
 * where their alignment can be proved. Those that stay apart at least share the work on their
 * address. */
#ifndef BRCC_SCHEDULE_WIDEN_H
#define BRCC_SCHEDULE_WIDEN_H

#include "ir/ir.h"

/* Takes a whole kernel with flat indices. `has_long_streams` says that one may reach 2^31. */
const Kernel *widen(const Kernel *whole, bool has_long_streams);

#endif
