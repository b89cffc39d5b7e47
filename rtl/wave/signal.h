/* What a waveform is made of, whatever its format. */
#ifndef RTL_WAVE_SIGNAL_H
#define RTL_WAVE_SIGNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum declaration_kind {
    DECLARE_SCOPE,
    DECLARE_SCOPE_END,
    DECLARE_VARIABLE,
};

struct declaration {
    enum declaration_kind kind;
    const char *type; /* in VCD's words: "module", "wire", "real" and so on */
    const char *name; /* with the range of its bits, if it has one */

    /* Of variables only. Signals are numbered from 0, in the order in which they first appear. */
    uint32_t width;
    uint32_t signal;
    bool is_real;
    bool is_alias; /* another name for a signal that has been declared */
};

struct change {
    uint32_t signal;
    uint32_t width;
    bool is_real;
    const char *value; /* a real number, or from 1 to `width` bits; it ends in a zero byte */
    size_t length;
};

#endif
