/* Stands between the runtime and the C library, by the linker's --wrap. */
#ifndef TESTS_FAULTS_HEAP_H
#define TESTS_FAULTS_HEAP_H

#include <stddef.h>

/* Before each call that allocates, the hook says whether it fails. */
void heap_set_hook(int (*wanted)(const char *call));

/* The blocks that the main thread has allocated and nobody has freed, and the bytes mapped. The
 * other threads keep scratch memory, if they happen to get work. */
size_t heap_count_blocks(void);
size_t heap_count_mapped(void);

#endif
