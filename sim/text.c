#include "sim/text.h"

#include <inttypes.h>
#include <stdio.h>

struct short_text grouped(uint64_t number)
{
    struct short_text result = {{0}};
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    char *next = result.text;

    for (int index = 0; index < length; index++) {
        if (index > 0 && (length - index) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[index];
    }
    return result;
}
