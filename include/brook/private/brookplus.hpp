// Private: Brook+'s C++ interface.
#ifndef BROOK_PRIVATE_BROOKPLUS_HPP
#define BROOK_PRIVATE_BROOKPLUS_HPP

#include <brook/private/errors.hpp>
#include <brook/private/handle.hpp>
#include <memory>

namespace brook
{
inline namespace plus
{
template <class T> class Stream;
}
} // namespace brook

// For streamRead and streamWrite. They are in primitives.hpp.
template <class T>
void brt_read_checked(brt_site, const brook::Stream<T> &, const void *, brt_object);
template <class T> void brt_write_checked(brt_site, const brook::Stream<T> &, void *, brt_object);

namespace brook
{
namespace detail
{
struct operand;
}

inline namespace plus
{

// The one device that the runtime uses.
class Device
{
public:
    const char *getType() const
    {
        return brt_runtime_name();
    }
};

// Programs ask for "cal", and get the device that the environment selects.
inline Device *getDevices(const char * /* type */, unsigned *count)
{
    static Device only;
    bool exists = brt_runtime_name();
    if (count)
        *count = exists;
    return exists ? &only : nullptr;
}

// Returns the devices that were in use.
inline Device *useDevices(Device *devices, unsigned count, unsigned *old_count,
                          brt_site site = detail::caller())
{
    if (!devices || count != 1)
        brt_raise(site, "useDevices", "it takes the one device that getDevices gives");
    return getDevices(nullptr, old_count);
}

template <class T> class Stream : public detail::handle
{
public:
    // The extents are x first. Every stream is on the one device, whatever its type.
    Stream(unsigned short rank, const unsigned *extents, const char * /* device type */ = nullptr,
           brt_site site = detail::caller())
    {
        detail::catcher catching(*log, BR_ERROR_DECLARATION);
        long long slowest_first[4] = {};
        for (int d = 0; extents && rank <= 4 && d < rank; d++)
            slowest_first[d] = extents[rank - 1 - d];
        if (extents)
            held =
                brt_lay_out(site, brt_declare(site, "unnamed", BRT_TYPE_OF(T), rank, slowest_first),
                            BRT_LAYOUT_OF(T));
        else
            brt_raise(site, "Stream", "the extents are null");
    }

    // Takes over the caller's count.
    explicit Stream(brt_stream adopted) : handle(adopted)
    {
    }

    // Declared so that no move leaves a stream without its log.
    Stream(const Stream &) = default;
    Stream &operator=(const Stream &) = default;

    // The hints "async" and "nocopy" permit more than they require: both copies are over on return.
    void read(const void *source, const char * /* hints */ = nullptr,
              brt_site site = detail::caller()) const
    {
        brt_read_checked(site, *this, source, BRT_OBJECT_AT(source));
    }
    template <class Host>
    BRT_AT_CALLER void read(Host *source, const char * /* hints */ = nullptr,
                            brt_site site = detail::caller()) const
    {
        brt_read_checked(site, *this, source, BRT_OBJECT_AT(source));
    }
    void read(const handle &) const = delete; // use assign

    void write(void *target, const char * /* hints */ = nullptr,
               brt_site site = detail::caller()) const
    {
        brt_write_checked(site, *this, target, BRT_OBJECT_AT(target));
    }
    template <class Host>
    BRT_AT_CALLER void write(Host *target, const char * /* hints */ = nullptr,
                             brt_site site = detail::caller()) const
    {
        brt_write_checked(site, *this, target, BRT_OBJECT_AT(target));
    }
    void write(const handle &) const = delete;

    void assign(const Stream &source, brt_site site = detail::caller()) const
    {
        detail::catcher catching(*log, BR_ERROR_ASSIGN);
        if (source.log->code == BR_NO_ERROR)
            brt_copy(site, held, source.held);
        else
            log->add(BR_ERROR_ASSIGN, source.log->text);
    }

    Stream domain(detail::corner low, detail::corner high, brt_site site = detail::caller()) const
    {
        detail::catcher catching(*log, BR_ERROR_DOMAIN);
        return Stream(detail::view(site, held, low, high), log);
    }

    // Each corner has as many numbers as the stream has dimensions, x first.
    template <class Number>
    Stream domain(const Number *low, const Number *high, brt_site site = detail::caller()) const
    {
        return domain(corner_at(low), corner_at(high), site);
    }

    void finish(brt_site site = detail::caller()) const
    {
        detail::catcher catching(*log, BR_ERROR_KERNEL);
        if (held)
            brt_await(site, held);
    }

    bool isSync() const
    {
        finish({});
        return true;
    }

    // The first error since the last call of this.
    BRerror error(brt_site site = detail::caller()) const
    {
        finish(site);
        log->settle(true);
        BRerror first = log->code;
        log->code = BR_NO_ERROR;
        return first;
    }

    // The messages since the last call of this, which last until the next.
    const char *errorLog() const
    {
        log->settle(true);
        log->shown.swap(log->text);
        log->text.clear();
        return log->shown.c_str();
    }

    Device *getDevices(unsigned *count) const
    {
        return plus::getDevices(nullptr, count);
    }

private:
    friend struct detail::operand;

    Stream(brt_stream view, std::shared_ptr<detail::error_log> shared)
        : handle(view), log(std::move(shared))
    {
    }

    // A null corner has rank 0, which no stream accepts.
    template <class Number> detail::corner corner_at(const Number *numbers) const
    {
        detail::corner result(0);
        result.rank = numbers ? brt_rank(held) : 0;
        for (int d = 0; d < result.rank; d++)
            result.at[d] = static_cast<long long>(numbers[d]);
        return result;
    }

    std::shared_ptr<detail::error_log> log = std::make_shared<detail::error_log>();
};

} // namespace plus
} // namespace brook

// For streamSwap.
template <class T> void brt_swap(brook::Stream<T> *a, brook::Stream<T> *b)
{
    std::swap(*a, *b);
}

#endif
