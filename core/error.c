#include "core/error.h"

#include <stdio.h>

void error_set_list(struct error *error, const char *format, va_list arguments)
{
    vsnprintf(error->text, sizeof error->text, format, arguments);
}

void error_set(struct error *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    error_set_list(error, format, arguments);
    va_end(arguments);
}
