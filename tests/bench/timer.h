/* The clock behind keep_timing(). */
#ifndef TIMER_H
#define TIMER_H

/* `at_end` may be NULL. It runs after the last batch, while the contestant still has its memory. */
void reset_timer(void (*at_end)(void));

/* Of one run. */
double median_milliseconds(void);

#endif
