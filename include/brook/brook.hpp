// The Brook runtime for C++11 and later: the C API, and the interfaces of BrookGPU and Brook+.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

// As in <brook/brook.h>.
#pragma GCC system_header

#define BRT_C_API_ONLY
#include <brook/private/cxx.h>
#undef BRT_C_API_ONLY

extern "C++" {

// Old programs count on the runtime's header for these.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <brook/private/element.hpp>
#include <brook/private/kernel.hpp>
#include <brook/private/primitives.hpp>
}

#endif
