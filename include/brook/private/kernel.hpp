// Private: the callable object that a generated header makes of each kernel.
#ifndef BROOK_PRIVATE_KERNEL_HPP
#define BROOK_PRIVATE_KERNEL_HPP

#include <brook/private/brookgpu.hpp>
#include <brook/private/brookplus.hpp>

namespace brook
{
namespace detail
{

// One argument of a call. It points into the caller's objects, which outlive the call.
struct operand {
    explicit operand(brt_stream stream, const void *host = nullptr, size_t room = 0)
        : argument{stream, const_cast<void *>(host), room}, log(nullptr)
    {
    }
    template <class T>
    explicit operand(const Stream<T> &stream) : argument{stream, nullptr, 0}, log(stream.log.get())
    {
    }

    brt_argument argument;
    error_log *log; // of a brook::Stream
};

// What converts to these three is what a parameter takes.

template <class T> struct stream_operand : operand {
    stream_operand(brt_stream stream) : operand(stream)
    {
    }
    stream_operand(const brook::stream &stream) : operand(static_cast<brt_stream>(stream))
    {
    }
    template <class U, class = if_same_element<U, T>>
    stream_operand(const Stream<U> &stream) : operand(stream)
    {
    }

protected:
    stream_operand(brt_stream none, const void *host, size_t room = 0) : operand(none, host, room)
    {
    }
};

template <class T> struct result_operand : stream_operand<T> {
    using stream_operand<T>::stream_operand;
    template <class U, class = if_same_element<U, T>,
              class = typename std::enable_if<!std::is_const<U>::value>::type>
    result_operand(U &variable) : stream_operand<T>(nullptr, &variable)
    {
    }
};

template <class T, unsigned long long N> struct table_operand : stream_operand<T> {
    using stream_operand<T>::stream_operand;
    // An array of any rank, or a pointer into one.
    template <
        class Array,
        class Row = typename std::remove_pointer<typename std::decay<const Array>::type>::type,
        class = typename std::enable_if<std::is_array<Array>::value ||
                                        std::is_pointer<Array>::value>::type,
        class = if_same_element<
            typename std::remove_cv<typename std::remove_all_extents<Row>::type>::type, T>>
    BRT_AT_CALLER table_operand(const Array &array)
        : stream_operand<T>(nullptr, array, BRT_ROOM_AT(array))
    {
        static_assert(std::extent<Array>::value == 0 ||
                          std::extent<Array>::value * sizeof(Row) >= N * sizeof(T),
                      "this array is smaller than the gather");
    }
};

template <class T> operand operand_of(const T &constant, std::false_type)
{
    return operand(nullptr, &constant);
}

inline operand operand_of(const operand &given, std::true_type)
{
    return given;
}

inline bool is_written(const brt_parameter &parameter)
{
    return parameter.role == BRT_ROLE_OUTPUT || parameter.role == BRT_ROLE_SCATTER ||
           parameter.role == BRT_ROLE_REDUCE || parameter.role == BRT_ROLE_VOUT;
}

// A call whose input has an error is not made, and has that error.
inline void call(brt_site site, const brt_kernel *kernel, const operand *operands,
                 brt_argument *arguments, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const error_log *log = operands[i].log;
        if (log && log->code != BR_NO_ERROR && !is_written(kernel->parameters[i])) {
            std::string subject = std::string("kernel '") + kernel->name + "'";
            std::string text =
                std::string("input '") + kernel->parameters[i].name + "' has an error";
            if (!log->text.empty())
                text += ": " + log->first_line();
            brt_forget_domain(kernel);
            return brt_raise(site, subject.c_str(), text.c_str());
        }
        arguments[i] = operands[i].argument;
    }
    brt_call(site, kernel, arguments);
}

// The call's error attaches to its outputs if each is a brook::Stream, and else goes to the
// handler.
inline void call_and_attach(brt_site site, const brt_kernel *kernel, const operand *operands,
                            brt_argument *arguments, unsigned count)
{
    unsigned outputs = 0, logs = 0;
    for (unsigned i = 0; i < count; i++) {
        outputs += is_written(kernel->parameters[i]);
        logs += is_written(kernel->parameters[i]) && operands[i].log;
    }
    if (logs == 0 || logs < outputs)
        return call(site, kernel, operands, arguments, count);

    error_log caught;
    catcher catching(caught, BR_ERROR_KERNEL);
    call(site, kernel, operands, arguments, count);
    for (unsigned i = 0; i < count && caught.code != BR_NO_ERROR; i++)
        if (is_written(kernel->parameters[i]))
            operands[i].log->add(caught.code, caught.text);
}

namespace param
{

template <class T> using constant = whole_value<T>;
template <class T> using input = stream_operand<T>;
template <class T> using iterator = stream_operand<T>;
template <class T> using output = stream_operand<T>;
template <class T> using gather = stream_operand<T>;
template <class T> using scatter = stream_operand<T>;
template <class T> using vout = stream_operand<T>;
template <class T> using reduce = result_operand<T>;
template <class T, unsigned long long N> using table = table_operand<T, N>;

} // namespace param

template <class... Parameters> class callable
{
public:
    // The signatures are those of the kernel's definition, and of the prototype here.
    constexpr callable(const brt_kernel *(*describer)(), const unsigned *defined, unsigned declared)
        : describe(describer), definition(defined), prototype(declared)
    {
    }

    void operator()(Parameters... given, brt_site site = caller()) const
    {
        if (*definition != prototype)
            return brt_refuse_prototype(site, describe());
        const operand operands[] = {operand_of(given, std::is_base_of<operand, Parameters>())...};
        brt_argument arguments[sizeof...(given)];
        call_and_attach(site, describe(), operands, arguments, sizeof...(given));
    }

    // These hold for this thread's next call.
    void domainOffset(uint4 offset) const
    {
        brt_domain_offset(describe(), offset);
    }
    void domainSize(uint4 size) const
    {
        brt_domain_size(describe(), size);
    }

private:
    const brt_kernel *(*describe)();
    const unsigned *definition;
    unsigned prototype;
};

} // namespace detail
} // namespace brook

#endif
