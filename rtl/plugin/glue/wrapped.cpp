/*
 * stdout and the exit status carry cclosim's results, so a design gets neither. The linker's --wrap
 * sends the module's uses of these names here, and leaves the rest of the process alone.
 */
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#define BEFORE_THE_DESIGN __attribute__((init_priority(101)))

static const std::ios_base::Init streams BEFORE_THE_DESIGN;

extern "C" {

FILE *__wrap_stdout;
std::ostream __wrap__ZSt4cout BEFORE_THE_DESIGN{std::cerr.rdbuf()};

__attribute__((constructor(101))) static void redirect_stdout()
{
    __wrap_stdout = stderr;
}

int __wrap_vprintf(const char *format, va_list arguments)
{
    return std::vfprintf(stderr, format, arguments);
}

int __wrap_printf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int length = std::vfprintf(stderr, format, arguments);
    va_end(arguments);
    return length;
}

int __wrap_puts(const char *text)
{
    return std::fprintf(stderr, "%s\n", text);
}

int __wrap_putchar(int character)
{
    return std::fputc(character, stderr);
}

void __wrap_exit(int status)
{
    std::fprintf(stderr, "a design has called exit(%d)\n", status);
    std::abort();
}
}
