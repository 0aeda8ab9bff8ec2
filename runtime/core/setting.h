/* Reading the environment. */
#ifndef BROOK_CORE_SETTING_H
#define BROOK_CORE_SETTING_H

#include "core/error.h"

/* A variable, or NULL if it is unset or empty. */
const char *brt_setting(const char *name);

/* Of a variable that is 0 or 1. Without one, `is_on` keeps its value. */
bool brt_read_switch(const char *name, bool *is_on, brt_error *);

#endif
