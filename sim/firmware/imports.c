#include "sim/firmware/imports.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/util.h"
#include "sim/firmware/sleep.h"

#define TAKES_LIST(format_index) __attribute__((format(printf, format_index, 0)))

TAKES_LIST(1) static int own_vprintf(const char *format, va_list arguments)
{
    return vfprintf(stderr, format, arguments);
}

PRINTF_LIKE(1) static int own_printf(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int length = own_vprintf(format, arguments);

    va_end(arguments);
    return length;
}

/* These two are what _FORTIFY_SOURCE makes of those above. */

TAKES_LIST(2) static int own_checked_vprintf(int level, const char *format, va_list arguments)
{
    (void)level;
    return own_vprintf(format, arguments);
}

PRINTF_LIKE(2) static int own_checked_printf(int level, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const int length = own_checked_vprintf(level, format, arguments);

    va_end(arguments);
    return length;
}

static int own_puts(const char *line)
{
    return fprintf(stderr, "%s\n", line);
}

static int own_putchar(int character)
{
    return fputc(character, stderr);
}

uintptr_t import_substitute(const char *name)
{
    const struct {
        const char *name;
        uintptr_t address;
    } substitutes[] = {
        {"stdout", (uintptr_t)&stderr},
        {"printf", (uintptr_t)own_printf},
        {"vprintf", (uintptr_t)own_vprintf},
        {"__printf_chk", (uintptr_t)own_checked_printf},
        {"__vprintf_chk", (uintptr_t)own_checked_vprintf},
        {"puts", (uintptr_t)own_puts},
        {"putchar", (uintptr_t)own_putchar},
        {"exit", (uintptr_t)abort},
        {"_exit", (uintptr_t)abort},
        {"_Exit", (uintptr_t)abort},
        {"quick_exit", (uintptr_t)abort},
        {"time", (uintptr_t)simulated_time},
        {"gettimeofday", (uintptr_t)simulated_gettimeofday},
        {"clock_gettime", (uintptr_t)simulated_clock_gettime},
        {"clock_nanosleep", (uintptr_t)simulated_clock_nanosleep},
        {"nanosleep", (uintptr_t)simulated_nanosleep},
        {"usleep", (uintptr_t)simulated_usleep},
        {"sleep", (uintptr_t)simulated_sleep},
        {"sched_yield", (uintptr_t)simulated_sched_yield},

        /* The `now` of std::chrono's clocks, in libstdc++ and in libc++. */
        {"_ZNSt6chrono3_V212system_clock3nowEv", (uintptr_t)simulated_nanoseconds},
        {"_ZNSt6chrono3_V212steady_clock3nowEv", (uintptr_t)simulated_nanoseconds},
        {"_ZNSt3__16chrono12system_clock3nowEv", (uintptr_t)simulated_microseconds},
        {"_ZNSt3__16chrono12steady_clock3nowEv", (uintptr_t)simulated_nanoseconds},
    };

    for (size_t index = 0; index < ARRAY_LENGTH(substitutes); index++) {
        if (strcmp(name, substitutes[index].name) == 0) {
            return substitutes[index].address;
        }
    }
    return 0;
}

void import_rename(char *name)
{
    static const char cerr[] = "_ZSt4cerr";

    if (strcmp(name, "_ZSt4cout") == 0) {
        memcpy(name, cerr, sizeof cerr);
    }
}
