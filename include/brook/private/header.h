/* Private: what the headers that brcc generates for C and C++ callers are written in. */
#ifndef BROOK_PRIVATE_HEADER_H
#define BROOK_PRIVATE_HEADER_H

#ifndef __cplusplus

#include <brook/private/host.h>

#define BRT_BOOL_TYPE _Bool

#else

#include <brook/brook.hpp>
#include <brook/private/guard.h>
#include <brook/private/kernel.h>

#define BRT_BOOL_TYPE bool

/* Makes `name` the object that calls a kernel. The further arguments describe its parameters. */
#define BRT_OBJECT(symbol, name, signature, ...)                                                   \
    extern "C" const brt_kernel *brt_describe_##symbol(void);                                      \
    extern "C" const unsigned brt_signature_##symbol;                                              \
    __attribute__((__unused__)) static const ::brook::detail::callable<__VA_ARGS__> name(          \
        brt_describe_##symbol, &brt_signature_##symbol, signature);

/* Likewise for a kernel that shares its name with a function of the C library. */
#define BRT_OVERLOAD(symbol, name, ...)                                                            \
    BRT_OBJECT(symbol, brt_object_##symbol, __VA_ARGS__)                                           \
    extern "C++" template <class... Arguments>                                                     \
    auto name(Arguments &&...arguments)->decltype(brt_object_##symbol(arguments...))               \
    {                                                                                              \
        return brt_object_##symbol(arguments...);                                                  \
    }

#endif

#endif
