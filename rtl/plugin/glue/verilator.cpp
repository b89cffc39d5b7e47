/* Verilator's runtime, made to throw where it would end the process. */
#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

static int print_for_design(const char *format, ...);

#define VL_PRINTF print_for_design
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP

#include <verilated.cpp>
#include <verilated_threads.cpp>

#include "rtl/plugin/glue/verilator.hpp"

/* $fatal, $error and assertions print their message, and then act as $stop. */
static thread_local std::string last_error;

static void remember_error(const std::string &text)
{
    for (const std::string mark : {"%Error: ", "%Fatal: "}) {
        const size_t place = text.find(mark);

        if (place != std::string::npos) {
            const std::string message = text.substr(place + mark.size());

            last_error = message.substr(0, message.find('\n'));
        }
    }
}

static int print_for_design(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const std::string text = _vl_string_vprintf(format, arguments);
    va_end(arguments);
    remember_error(text);
    return std::fputs(text.c_str(), stderr);
}

[[noreturn]] static void stop(const char *path, int line, const std::string &cause)
{
    const std::string file = path ? path : "";

    if (file.empty()) {
        throw std::runtime_error(cause);
    }
    throw std::runtime_error(file.substr(file.rfind('/') + 1) + ":" + std::to_string(line) + ": " +
                             cause);
}

void vl_finish(const char *path, int line, const char *)
{
    stop(path, line, "$finish");
}

void vl_stop(const char *path, int line, const char *)
{
    if (!last_error.empty()) {
        throw std::runtime_error(std::exchange(last_error, ""));
    }
    stop(path, line, "$stop");
}

void vl_fatal(const char *path, int line, const char *, const char *message)
{
    stop(path, line, message);
}

namespace cclosim
{

Context::Context(const design_setup &setup)
{
    threads(1);
    randReset(0);
    randSeed(1);
    traceEverOn(setup.is_traced);
}

bool Tracer::open(const std::string &)
{
    return true;
}

void Tracer::close()
{
}

ssize_t Tracer::write(const char *text, ssize_t length)
{
    if (writer_) {
        writer_(sink_, text, static_cast<size_t>(length));
    }
    return length;
}

} // namespace cclosim
