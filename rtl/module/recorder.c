#include "rtl/module/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/output.h"
#include "core/text.h"
#include "core/text_stream.h"
#include "rtl/wave.h"

/* Verilator's codes for signals are far shorter than ours. */
#define CYCLE_CODE "~~~~~c"
#define PORT_CODE  "~~~~~%zu"

struct recorder {
    const struct module *module;
    void *design;
    picoseconds period;
    struct wave_window window;
    FILE *file; /* the wave owns it */
    bool has_header;

    /* What the design has written of its own signals, and its code for the clock. */
    FILE *dump;
    char *dump_text;
    size_t dump_length;
    char clock_code[16];

    /* Each port's value as it was last written. NULL where the design writes its ports itself. */
    uint8_t **shown;
};

static size_t bytes_of(const struct design_port *port)
{
    return divide_up(port->bits, 8);
}

static bool keep_ports(struct recorder *recorder)
{
    const struct design_class *const design = recorder->module->design;

    recorder->shown = calloc(design->port_count, sizeof *recorder->shown);
    for (size_t port = 0; recorder->shown && port < design->port_count; port++) {
        recorder->shown[port] = calloc(1, bytes_of(&design->ports[port]));
        if (!recorder->shown[port]) {
            return false;
        }
    }
    return recorder->shown != NULL;
}

static bool open_files(struct recorder *recorder, const struct instance_setup *setup,
                       struct error *error)
{
    const struct design_class *const design = recorder->module->design;
    /* Verilator leaves a SystemC model's ports to the signals that they are bound to. */
    const bool needs_ports = !design->trace || design->is_systemc;

    recorder->dump = text_stream_open(&recorder->dump_text, &recorder->dump_length);
    if (!recorder->dump || (needs_ports && !keep_ports(recorder))) {
        return FAIL(error, "out of memory");
    }
    recorder->file = wave_add_part(setup->wave, setup->rank, design->kind, error);
    return recorder->file != NULL;
}

struct recorder *recorder_open(const struct module *module, void *design,
                               const struct instance_setup *setup, struct error *error)
{
    struct recorder *const recorder = calloc(1, sizeof *recorder);

    if (!recorder) {
        error_set(error, "out of memory");
        return NULL;
    }
    recorder->module = module;
    recorder->design = design;
    recorder->period = setup->period;
    recorder->window = wave_window_of(setup->wave);
    if (!open_files(recorder, setup, error)) {
        recorder_close(recorder);
        return NULL;
    }
    return recorder;
}

static void take_dump(void *sink, const char *text, size_t length)
{
    fwrite(text, 1, length, sink);
}

static bool fetch_dump(struct recorder *recorder)
{
    const struct design_class *const design = recorder->module->design;

    rewind(recorder->dump);
    if (design->trace && !design->trace(recorder->design, take_dump, recorder->dump)) {
        return false;
    }
    fputc('\0', recorder->dump);
    if (fflush(recorder->dump) != 0 || ferror(recorder->dump)) {
        errno = ENOMEM;
        return false;
    }
    return true;
}

/* Cuts off the next line, without its indent. Returns NULL after the last. */
static char *next_line(char **text)
{
    char *const line = strsep(text, "\n");

    return line ? line + strspn(line, " ") : NULL;
}

/* Inner modules' clocks are other names for the first, and share its code. */
static void note_clock(struct recorder *recorder, const char *declaration)
{
    const struct module *const module = recorder->module;
    char code[sizeof recorder->clock_code];
    char name[16];

    if (!*recorder->clock_code && sscanf(declaration, "$var %*s %*s %15s %15s", code, name) == 2 &&
        strcmp(name, module->design->ports[module->bindings.clock_port].name) == 0) {
        memcpy(recorder->clock_code, code, sizeof code);
    }
}

/* All but the outermost scope, which only names the instance. */
static void copy_definitions(struct recorder *recorder, char **text)
{
    unsigned depth = 0;

    for (const char *line = next_line(text); line && !text_starts_with(line, "$enddefinitions");
         line = next_line(text)) {
        bool is_copied = false;

        if (text_starts_with(line, "$scope")) {
            is_copied = depth++ > 0;
        } else if (text_starts_with(line, "$upscope")) {
            is_copied = --depth > 0;
        } else if (text_starts_with(line, "$var")) {
            is_copied = true;
            note_clock(recorder, line);
        }
        if (is_copied) {
            fprintf(recorder->file, "%s\n", line);
        }
    }
}

static void define_ports(const struct recorder *recorder)
{
    const struct design_class *const design = recorder->module->design;

    for (size_t index = 0; index < design->port_count; index++) {
        const struct design_port *const port = &design->ports[index];

        fprintf(recorder->file, "$var wire %u " PORT_CODE " %s", port->bits, index, port->name);
        if (port->bits > 1) {
            fprintf(recorder->file, " [%u:0]", port->bits - 1);
        }
        fputs(" $end\n", recorder->file);
    }
}

static void write_header(struct recorder *recorder, char **text)
{
    fputs("$timescale 1ps $end\n$var wire 64 " CYCLE_CODE " cycle [63:0] $end\n", recorder->file);
    if (recorder->shown) {
        define_ports(recorder);
    }
    copy_definitions(recorder, text);
    fputs("$enddefinitions $end\n", recorder->file);
}

static void write_bits(FILE *file, const uint8_t *value, uint32_t bits)
{
    if (bits > 1) {
        fputc('b', file);
    }
    for (uint32_t bit = bits; bit-- > 0;) {
        fputc_unlocked('0' + (value[bit / 8] >> bit % 8 & 1), file);
    }
    if (bits > 1) {
        fputc(' ', file);
    }
}

static void write_ports(const struct recorder *recorder)
{
    const struct design_class *const design = recorder->module->design;

    for (size_t index = 0; index < design->port_count; index++) {
        const struct design_port *const port = &design->ports[index];
        const uint8_t *const value = design->value_of(recorder->design, index);
        const bool is_news =
            !recorder->has_header || memcmp(recorder->shown[index], value, bytes_of(port)) != 0;

        if (is_news && index != recorder->module->bindings.clock_port) {
            memcpy(recorder->shown[index], value, bytes_of(port));
            write_bits(recorder->file, value, port->bits);
            fprintf(recorder->file, PORT_CODE "\n", index);
        }
    }
}

static void copy_changes(const struct recorder *recorder, char **text)
{
    for (const char *line = next_line(text); line; line = next_line(text)) {
        if (*line != '\0' && *line != '#' && strcmp(line + 1, recorder->clock_code) != 0) {
            fprintf(recorder->file, "%s\n", line);
        }
    }
}

static void draw_edge(const struct recorder *recorder, picoseconds time, int level)
{
    fprintf(recorder->file, "#%" PRIu64 "\n", time);
    if (*recorder->clock_code) {
        fprintf(recorder->file, "%d%s\n", level, recorder->clock_code);
    }
    if (recorder->shown) {
        fprintf(recorder->file, "%d" PORT_CODE "\n", level, recorder->module->bindings.clock_port);
    }
}

static void begin_cycle(const struct recorder *recorder, cycle number)
{
    const uint32_t bits = 64 - (uint32_t)__builtin_clzll(number | 2);

    draw_edge(recorder, number * recorder->period, 1);
    write_bits(recorder->file, (const uint8_t *)&number, bits);
    fputs(CYCLE_CODE "\n", recorder->file);
}

static void end_cycle(const struct recorder *recorder, cycle number)
{
    draw_edge(recorder, number * recorder->period + recorder->period / 2, 0);
}

static bool draw_values(struct recorder *recorder, cycle number)
{
    if (!fetch_dump(recorder)) {
        return false;
    }
    char *text = recorder->dump_text;

    if (!recorder->has_header) {
        write_header(recorder, &text);
    }
    begin_cycle(recorder, number);
    if (recorder->shown) {
        write_ports(recorder);
    }
    copy_changes(recorder, &text);
    end_cycle(recorder, number);
    recorder->has_header = true;
    return true;
}

static void draw_idle_cycles(const struct recorder *recorder, cycle first, cycle last)
{
    const cycle half = RECORDER_MOST_IDLE_CYCLES / 2;

    for (cycle number = first; number <= last; number++) {
        if (number == first + half && last - number >= half) {
            number = last - half + 1;
        }
        begin_cycle(recorder, number);
        end_cycle(recorder, number);
    }
}

bool recorder_hold(struct recorder *recorder, cycle first, cycle end)
{
    const cycle from = max64(first, recorder->window.first);

    if (from >= end || from > recorder->window.last) {
        return true;
    }
    if (!draw_values(recorder, from)) {
        return false;
    }
    draw_idle_cycles(recorder, from + 1, min64(end - 1, recorder->window.last));
    return true;
}

int recorder_failure(const struct recorder *recorder)
{
    if (ferror(recorder->dump)) {
        return ENOMEM;
    }
    return ferror(recorder->file) ? output_flush(recorder->file) : 0;
}

int recorder_close(struct recorder *recorder)
{
    const int failure = recorder->file ? output_flush(recorder->file) : 0;

    if (recorder->dump) {
        fclose(recorder->dump);
    }
    for (size_t port = 0; recorder->shown && port < recorder->module->design->port_count; port++) {
        free(recorder->shown[port]);
    }
    free(recorder->shown);
    free(recorder->dump_text);
    free(recorder);
    return failure;
}
