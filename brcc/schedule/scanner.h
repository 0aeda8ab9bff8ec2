/* The CPU's schedule of a scan under a light reduction, which keeps the values in vector registers.
 * brt_scanning in <brook/private/kernel.h> gives its parameters. */
#ifndef BRCC_SCHEDULE_SCANNER_H
#define BRCC_SCHEDULE_SCANNER_H

#include "schedule/order.h"

/* It runs for one gang of one vector, and needs no masks. NULL if the reduction gets none. */
Kernel *make_scanner(const Order *order);

#endif
