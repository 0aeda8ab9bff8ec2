/* A signal that ends brcc ends its command too, and waits until temporary files are gone. */
#ifndef BRCC_SOURCE_INTERRUPT_H
#define BRCC_SOURCE_INTERRUPT_H

#include <stdbool.h>
#include <sys/types.h>

/* Signals that the caller ignores stay ignored. */
void catch_interrupts(void);

/* Between these, an interrupt only makes commands fail. The outermost release ends brcc by it. */
void hold_interrupts(void);
void release_interrupts(void);
bool is_interrupted(void);

/* A fork whose child, with all that it starts, is killed by an interrupt until it is forgotten.
 * There is one at a time. */
pid_t fork_interruptibly(void);
void forget_child(void);

#endif
