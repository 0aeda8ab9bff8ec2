/* What the host code of a generated program calls, to follow its tape. */
#ifndef REPLAY_H
#define REPLAY_H

#include <brook/brook.h>
#include <math.h>

#include "tape.h"

const void *next_input(void);
void check_stream(int line, brt_stream);
void check_value(int line, const void *);

#define CHECK(stream) check_stream(__LINE__, stream)
#define CHECK_VALUE(variable) check_value(__LINE__, &(variable))

#endif
