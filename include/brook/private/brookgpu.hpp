// Private: BrookGPU's C++ interface. Errors go to the handler, as they do in C.
#ifndef BROOK_PRIVATE_BROOKGPU_HPP
#define BROOK_PRIVATE_BROOKGPU_HPP

#include <brook/private/handle.hpp>
#include <initializer_list>

namespace brook
{

// `runtime` is a value of BRT_RUNTIME, or null for the environment's.
inline void initialize(const char *runtime, void *context = nullptr,
                       brt_site site = detail::caller())
{
    if (context)
        brt_raise(site, "initialize", "a graphics context cannot be shared; see brt_use_queue");
    else
        brt_start(site, runtime);
}

inline void finish()
{
    brt_finish();
}
inline void finalize()
{
    brt_finish();
}

// These handed the GPU between Brook and a graphics API, and nothing needs that now.
inline void bind()
{
}
inline void unbind()
{
}

class stream : public detail::handle
{
public:
    stream() = default;
    // Takes over the caller's count.
    explicit stream(brt_stream adopted) noexcept : handle(adopted)
    {
    }

    template <class T> static stream create(long long x, brt_site site = detail::caller())
    {
        return declare<T>(site, x);
    }
    template <class T>
    static stream create(long long y, long long x, brt_site site = detail::caller())
    {
        return declare<T>(site, y, x);
    }
    template <class T>
    static stream create(long long z, long long y, long long x, brt_site site = detail::caller())
    {
        return declare<T>(site, z, y, x);
    }
    template <class T>
    static stream create(long long w, long long z, long long y, long long x,
                         brt_site site = detail::caller())
    {
        return declare<T>(site, w, z, y, x);
    }

    void read(const void *source, brt_site site = detail::caller()) const
    {
        brt_read(site, held, source);
    }
    void write(void *target, brt_site site = detail::caller()) const
    {
        brt_write(site, held, target);
    }

    template <class Host>
    BRT_AT_CALLER void read(Host *source, brt_site site = detail::caller()) const
    {
        brt_read_checked(site, held, source, BRT_OBJECT_AT(source));
    }
    template <class Host>
    BRT_AT_CALLER void write(Host *target, brt_site site = detail::caller()) const
    {
        brt_write_checked(site, held, target, BRT_OBJECT_AT(target));
    }
    void read(const handle &) const = delete; // use streamCopy
    void write(const handle &) const = delete;

    stream domain(detail::corner low, detail::corner high, brt_site site = detail::caller()) const
    {
        return stream(detail::view(site, held, low, high));
    }

    void swap(stream &other) noexcept
    {
        std::swap(held, other.held);
    }

private:
    template <class T, class... Extents> static stream declare(brt_site site, Extents... extents)
    {
        brt_stream made = brt_declare(site, "unnamed", BRT_TYPE_OF(T), BRT_NUMBERS(extents...));
        return stream(brt_lay_out(site, made, BRT_LAYOUT_OF(T)));
    }
};

enum StreamType { __BRTFLOAT = 1, __BRTFLOAT2, __BRTFLOAT3, __BRTFLOAT4 };

class iter : public stream
{
public:
    // The numbers are the extents, -1, the lanes of the low bound, those of the high one, and -1.
    template <class... Numbers>
    iter(StreamType lanes, Numbers... numbers)
        : stream(declare(lanes, {static_cast<double>(numbers)...}))
    {
    }

private:
    static brt_stream declare(unsigned lanes, std::initializer_list<double> list)
    {
        const double *numbers = list.begin();
        long long extents[4];
        unsigned rank = 0;
        for (; rank < 4 && rank < list.size() && numbers[rank] != -1; rank++)
            extents[rank] = static_cast<long long>(numbers[rank]);
        if (lanes > 4 || list.size() != rank + 2 * lanes + 2 || numbers[rank] != -1) {
            brt_raise({}, "iter", "it takes 1 to 4 extents, -1, the lanes of two bounds, and -1");
            return nullptr;
        }
        float bounds[8];
        for (unsigned i = 0; i < 2 * lanes; i++)
            bounds[i] = static_cast<float>(numbers[rank + 1 + i]);
        brt_type type = {BRT_FLOAT, lanes * static_cast<unsigned>(sizeof(float))};
        return brt_declare_iterator({}, "unnamed", type, static_cast<int>(rank), extents, bounds,
                                    bounds + lanes);
    }
};

} // namespace brook

// For streamSwap.
inline void brt_swap(brook::stream *a, brook::stream *b)
{
    a->swap(*b);
}

#endif
