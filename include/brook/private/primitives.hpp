// Private: streamCopy and its like for brook::Stream, whose errors attach to the target.
#ifndef BROOK_PRIVATE_PRIMITIVES_HPP
#define BROOK_PRIVATE_PRIMITIVES_HPP

#include <brook/private/kernel.hpp>

namespace brook
{
namespace detail
{

// An operation whose source has an error is not made, and has that error.
template <class Operation>
void attach(const operand &target, const operand &source, BRerror kind, Operation operation)
{
    catcher catching(*target.log, kind);
    if (source.log && source.log->code != BR_NO_ERROR)
        target.log->add(kind, source.log->text);
    else
        operation(target.argument.stream, source.argument.stream);
}

} // namespace detail
} // namespace brook

template <class T, class Source>
void brt_copy(brt_site site, const brook::Stream<T> &target, const Source &source)
{
    using namespace brook::detail;
    attach(operand(target), stream_operand<T>(source), brook::BR_ERROR_ASSIGN,
           [&](brt_stream to, brt_stream from) { brt_copy(site, to, from); });
}

template <class T>
void brt_fill(brt_site site, const brook::Stream<T> &target, brt_type type, const void *value)
{
    using namespace brook::detail;
    attach(operand(target), operand(nullptr), brook::BR_ERROR_ASSIGN,
           [&](brt_stream to, brt_stream) { brt_fill(site, to, type, value); });
}

#endif
