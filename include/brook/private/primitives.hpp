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

inline operand any_stream(brt_stream stream)
{
    return operand(stream);
}

template <class T> operand any_stream(const Stream<T> &stream)
{
    return operand(stream);
}

// Passes on a stream's error, if it has one, as that of the operation named.
inline bool raise_error_of(const operand &stream, brt_site site, const char *operation)
{
    if (!stream.log || stream.log->code == BR_NO_ERROR)
        return false;
    brt_raise(site, operation, ("a stream has an error: " + stream.log->first_line()).c_str());
    return true;
}

// An error of any of the streams stops the operation. That error, or its own, attaches to the two
// that it writes, which may be one; it goes to the handler unless each is a brook::Stream.
template <class Operation>
void attach_to_both(brt_site site, const char *name, const operand &first, const operand &second,
                    std::initializer_list<operand> others, Operation operation)
{
    auto attempt = [&] {
        bool has_error = raise_error_of(first, site, name) || raise_error_of(second, site, name);
        for (const operand &other : others)
            has_error = has_error || raise_error_of(other, site, name);
        if (!has_error)
            operation();
    };
    if (!first.log || !second.log)
        return attempt();
    error_log caught;
    catcher catching(caught, BR_ERROR_KERNEL);
    attempt();
    if (caught.code != BR_NO_ERROR)
        for (error_log *log : {first.log, second.log})
            log->add(caught.code, caught.text);
}

} // namespace detail
} // namespace brook

template <class T>
void brt_read_checked(brt_site site, const brook::Stream<T> &stream, const void *source,
                      brt_object object)
{
    brook::detail::operand to(stream);
    brook::detail::catcher catching(*to.log, brook::BR_ERROR_READ);
    brt_read_checked(site, to.argument.stream, source, object);
}

template <class T>
void brt_write_checked(brt_site site, const brook::Stream<T> &stream, void *target,
                       brt_object object)
{
    brook::detail::operand from(stream);
    brook::detail::catcher catching(*from.log, brook::BR_ERROR_WRITE);
    brt_write_checked(site, from.argument.stream, target, object);
    from.log->owe(site);
}

template <class T, class Source>
void brt_copy(brt_site site, const brook::Stream<T> &target, const Source &source)
{
    using namespace brook::detail;
    attach(operand(target), stream_operand<T>(source), brook::BR_ERROR_ASSIGN,
           [&](brt_stream to, brt_stream from) { brt_copy(site, to, from); });
}

template <class T>
void brt_fill_checked(brt_site site, const brook::Stream<T> &target, brt_type type,
                      brt_layout layout, const void *value)
{
    using namespace brook::detail;
    attach(operand(target), operand(nullptr), brook::BR_ERROR_ASSIGN,
           [&](brt_stream to, brt_stream) { brt_fill_checked(site, to, type, layout, value); });
}

template <class T, class Source>
void brt_scan_inclusive(brt_site site, const brook::Stream<T> &target, const Source &source,
                        const brt_kernel *kernel)
{
    using namespace brook::detail;
    attach(operand(target), stream_operand<T>(source), brook::BR_ERROR_KERNEL,
           [&](brt_stream to, brt_stream from) { brt_scan_inclusive(site, to, from, kernel); });
}

template <class T, class Source>
void brt_scan_exclusive_checked(brt_site site, const brook::Stream<T> &target, const Source &source,
                                const brt_kernel *kernel, brt_type type, brt_layout layout,
                                const void *first)
{
    using namespace brook::detail;
    attach(operand(target), stream_operand<T>(source), brook::BR_ERROR_KERNEL,
           [&](brt_stream to, brt_stream from) {
               brt_scan_exclusive_checked(site, to, from, kernel, type, layout, first);
           });
}

// Where the target is no brook::Stream, an error of the source goes to the handler.

template <class T> void brt_copy(brt_site site, brt_stream target, const brook::Stream<T> &source)
{
    brook::detail::operand from(source);
    if (!raise_error_of(from, site, "streamCopy"))
        brt_copy(site, target, from.argument.stream);
}

template <class T>
void brt_scan_inclusive(brt_site site, brt_stream target, const brook::Stream<T> &source,
                        const brt_kernel *kernel)
{
    brook::detail::operand from(source);
    if (!raise_error_of(from, site, "streamScan"))
        brt_scan_inclusive(site, target, from.argument.stream, kernel);
}

template <class T>
void brt_scan_exclusive_checked(brt_site site, brt_stream target, const brook::Stream<T> &source,
                                const brt_kernel *kernel, brt_type type, brt_layout layout,
                                const void *first)
{
    brook::detail::operand from(source);
    if (!raise_error_of(from, site, "streamScanExclusive"))
        brt_scan_exclusive_checked(site, target, from.argument.stream, kernel, type, layout, first);
}

template <class T> void brt_sort(brt_site site, const brook::Stream<T> &keys)
{
    using namespace brook::detail;
    attach(operand(keys), operand(keys), brook::BR_ERROR_KERNEL,
           [&](brt_stream stream, brt_stream) { brt_sort(site, stream); });
}

template <class Keys, class Values>
void brt_sort_by(brt_site site, const Keys &keys, const Values &values)
{
    using namespace brook::detail;
    operand k = any_stream(keys), v = any_stream(values);
    attach_to_both(site, "streamSortBy", k, v, {},
                   [&] { brt_sort_by(site, k.argument.stream, v.argument.stream); });
}

template <class Target, class Index, class Source>
void brt_gather_op(brt_site site, const Target &target, const Index &index, const Source &source,
                   const brt_kernel *kernel)
{
    using namespace brook::detail;
    operand t = any_stream(target), i = any_stream(index), s = any_stream(source);
    attach_to_both(site, "streamGatherOp", t, s, {i}, [&] {
        brt_gather_op(site, t.argument.stream, i.argument.stream, s.argument.stream, kernel);
    });
}

template <class Target, class Index, class Source>
void brt_scatter_op(brt_site site, const Target &target, const Index &index, const Source &source,
                    const brt_kernel *kernel)
{
    using namespace brook::detail;
    operand t = any_stream(target), i = any_stream(index), s = any_stream(source);
    attach_to_both(site, "streamScatterOp", t, t, {i, s}, [&] {
        brt_scatter_op(site, t.argument.stream, i.argument.stream, s.argument.stream, kernel);
    });
}

template <class T> void brt_print(brt_site site, const brook::Stream<T> &stream)
{
    brook::detail::operand from(stream);
    if (!raise_error_of(from, site, "streamPrint"))
        brt_print(site, from.argument.stream);
}

#endif
