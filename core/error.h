/* Library code never prints or exits: it describes what went wrong, and its caller decides. */
#ifndef CORE_ERROR_H
#define CORE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>

#include "core/util.h"

struct error {
    char text[400];
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
void error_set_list(struct error *error, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Describes the error and gives false, for `return FAIL(error, ...)`. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)

#endif
