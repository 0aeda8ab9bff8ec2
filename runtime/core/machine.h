/* What this machine offers, and what the environment asks of it. */
#ifndef BROOK_CORE_MACHINE_H
#define BROOK_CORE_MACHINE_H

#include "core/error.h"
#include "core/shape.h"

#include <brook/private/kernel.h>

brt_label brt_cpu_model(void);

/* The second-level cache, or 0 if the system does not tell. */
size_t brt_core_cache_bytes(void);

bool brt_choose_isa(brt_isa *, brt_error *);
bool brt_choose_threads(int *, brt_error *);

/* The CPUs that the quotas of a control group and its ancestors allow, or INT_MAX. */
int brt_cgroup_cpus(const char *mount, const char *group);

#endif
