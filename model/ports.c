#include "model/ports.h"

#include "core/error.h"

void ports_report(const struct ports *ports, const char *format, ...)
{
    struct error finding;
    va_list arguments;

    va_start(arguments, format);
    error_set_list(&finding, format, arguments);
    va_end(arguments);
    ports->observer->found(ports->observer, ports->card, clock_now(&ports->clock), finding.text);
}
