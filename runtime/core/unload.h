/* Libraries of kernels that the program closes. */
#ifndef BROOK_CORE_UNLOAD_H
#define BROOK_CORE_UNLOAD_H

/* From now on, brt_unload tells exit from dlclose. */
void brt_watch_for_exit(void);

/* Whenever this changes, other kernels may have taken the addresses of earlier ones. */
unsigned brt_count_unloads(void);

#endif
