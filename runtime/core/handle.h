/* The handles that programs hold. A handle is no address, but a slot in a table and a generation of
 * that slot. So one that has been released is known as such, however often the slot is used again.
 */
#ifndef BROOK_CORE_HANDLE_H
#define BROOK_CORE_HANDLE_H

#include "core/stream.h"

/* A handle with one count. It takes over the window's reference, even if it returns NULL. */
brt_stream brt_issue(brt_window *, brt_error *);

/* The handle's window, or NULL if it has none. Until it is given back, the window outlasts the
 * handle, which another thread may release meanwhile. */
brt_window *brt_try_borrowing(brt_stream);
/* Why that gave none, as the end of a sentence. */
const char *brt_fault_of_handle(brt_stream);

/* The same, but it reports the fault as one of `function`, which calls the stream by `role`. */
brt_window *brt_borrow(brt_site, brt_stream, const char *function, const char *role);

/* Accepts a pointer to NULL. */
void brt_give_back(brt_window *const *);

#define BRT_BORROWED __attribute__((cleanup(brt_give_back)))

#endif
