// Private: what brook::stream and brook::Stream share.
#ifndef BROOK_PRIVATE_HANDLE_HPP
#define BROOK_PRIVATE_HANDLE_HPP

#include <utility>

namespace brook
{
namespace detail
{

// As a default argument, the place of the call.
constexpr brt_site caller(const char *file = __builtin_FILE(), int line = __builtin_LINE())
{
    return {file, line};
}

// Holds one count on a stream, and lends it to the C API.
class handle
{
public:
    operator brt_stream() const noexcept
    {
        return held;
    }

protected:
    explicit handle(brt_stream adopted = nullptr) noexcept : held(adopted)
    {
    }
    handle(const handle &other) noexcept : held((brt_retain)(other.held))
    {
    }
    handle &operator=(const handle &other) noexcept
    {
        brt_assign(&held, other.held);
        return *this;
    }
    ~handle()
    {
        brt_leave_scope(&held);
    }

    brt_stream held;
};

// The corner of a domain: a number, or a vector with x first.
struct corner {
    corner(long long x) : rank(1), at{x}
    {
    }
    corner(int2 p) : rank(2), at{p.x, p.y}
    {
    }
    corner(int3 p) : rank(3), at{p.x, p.y, p.z}
    {
    }
    corner(int4 p) : rank(4), at{p.x, p.y, p.z, p.w}
    {
    }

    int rank;
    long long at[4];
};

inline brt_stream view(brt_site site, brt_stream parent, const corner &low, const corner &high)
{
    if (low.rank == high.rank)
        return brt_domain(site, parent, low.rank, low.at, high.at);
    brt_raise(site, "domain", "its corners differ in rank");
    return nullptr;
}

} // namespace detail
} // namespace brook

#endif
