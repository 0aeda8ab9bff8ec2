/* The flags of BrookGPU's and Brook+'s compilers that mean nothing today. */
#ifndef BRCC_DRIVER_OLD_FLAGS_H
#define BRCC_DRIVER_OLD_FLAGS_H

/* How many words, the first and perhaps the next, make such a flag; 0 if it is none. `next` may be
 * NULL. */
int old_flag_length(const char *word, const char *next);

#endif
