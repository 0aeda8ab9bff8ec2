// Private: Brook+'s errors, which attach to streams.
#ifndef BROOK_PRIVATE_ERRORS_HPP
#define BROOK_PRIVATE_ERRORS_HPP

#include <string>

namespace brook
{
inline namespace plus
{

enum BRerror {
    BR_NO_ERROR,
    BR_ERROR_DECLARATION,
    BR_ERROR_READ,
    BR_ERROR_WRITE,
    BR_ERROR_KERNEL,
    BR_ERROR_DOMAIN,
    BR_ERROR_ASSIGN,
    BR_ERROR_INVALID_PARAMATER, // as Brook+ spelled it
    BR_ERROR_NOT_SUPPORTED,
    BR_ERROR_WARNING,
};

} // namespace plus

namespace detail
{

// The errors of a stream and its domains.
struct error_log {
    error_log() = default;
    error_log(const error_log &) = delete;
    error_log &operator=(const error_log &) = delete;
    ~error_log()
    {
        settle(false);
    }

    // A loop that keeps failing must not fill the memory, so a line is kept only once.
    void add(BRerror kind, const std::string &lines)
    {
        if (code == BR_NO_ERROR)
            code = kind;
        if (text.size() < 65536 && text.find(lines) == std::string::npos)
            text += lines;
    }

    std::string first_line() const
    {
        return text.substr(0, text.find('\n'));
    }

    // The program has been given elements that an error has spoiled, so it must hear of that.
    void owe(brt_site site)
    {
        if (code != BR_NO_ERROR && !debt)
            debt = brt_owe(site, first_line().c_str());
    }

    void settle(bool heard)
    {
        if (debt)
            brt_settle(debt, heard);
        debt = nullptr;
    }

    brt_debt *debt = nullptr;
    BRerror code = BR_NO_ERROR; // the first
    std::string text;
    std::string shown; // what errorLog() last returned
};

// While it lives, this thread's errors go to a log instead of the handler.
class catcher : brt_catcher
{
public:
    catcher(error_log &target, BRerror code)
        : brt_catcher{take}, log(target), kind(code), outer(brt_catch(this))
    {
    }
    catcher(const catcher &) = delete;
    catcher &operator=(const catcher &) = delete;
    ~catcher()
    {
        brt_catch(outer);
    }

private:
    static void take(brt_catcher *base, const char *message) noexcept
    {
        catcher *self = static_cast<catcher *>(base);
        self->log.add(self->kind, message + std::string("\n"));
    }

    error_log &log;
    BRerror kind;
    brt_catcher *outer;
};

} // namespace detail
} // namespace brook

#endif
