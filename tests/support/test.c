#include "tests/support/test.h"

#include <string.h>

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part)) {
        fail_msg("'%s' is not in:\n%s", part, text ? text : "(nothing)");
    }
}

void assert_lacks(const char *text, const char *part)
{
    if (!text || strstr(text, part)) {
        fail_msg("'%s' should not be in:\n%s", part, text ? text : "(nothing)");
    }
}
