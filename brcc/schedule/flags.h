/* A store such as `changed[0] = 1` sends every trip of every item to one address. An item that only
 * ever stores one value there can note that it would, and do so once, at its end. */
#ifndef BRCC_SCHEDULE_FLAGS_H
#define BRCC_SCHEDULE_FLAGS_H

#include "ir/ir.h"

/* Takes a whole kernel with flat indices, whose items do not wait for each other's stores. */
const Kernel *defer_flags(const Kernel *whole);

#endif
