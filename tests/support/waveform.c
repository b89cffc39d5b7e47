#include "tests/support/waveform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef CCLOSIM_HAS_FST
#include <fstapi.h>
#endif

#include "tests/support/scratch.h"
#include "tests/support/test.h"

struct reading {
    struct waveform waveform;
    char scope[1024]; /* each of its names is followed by a dot */
};

/* Like assert_true, but static analysis can see that it does not return. */
static void require(bool condition, const char *what)
{
    if (!condition) {
        fail_msg("%s is missing", what);
        abort();
    }
}

static void enter_scope(struct reading *reading, const char *name)
{
    const size_t length = strlen(reading->scope);

    snprintf(reading->scope + length, sizeof reading->scope - length, "%s.", name);
}

static void leave_scope(struct reading *reading)
{
    size_t length = strlen(reading->scope);

    assert_true(length > 0);
    do {
        reading->scope[--length] = '\0';
    } while (length > 0 && reading->scope[length - 1] != '.');
}

static void add_name(struct reading *reading, const char *name, size_t signal)
{
    char *path = NULL;

    assert_true(asprintf(&path, "%s%.*s", reading->scope, (int)strcspn(name, " "), name) > 0);
    require(ARRAY_ADD(&reading->waveform.names, (struct waveform_name){path, signal}), "memory");
}

static void add_time(struct waveform *waveform, picoseconds time)
{
    assert_true(waveform->times.count == 0 ||
                waveform->times.items[waveform->times.count - 1] < time);
    require(ARRAY_ADD(&waveform->times, time), "memory");
}

static void add_value(struct waveform *waveform, size_t number, const char *text, size_t length)
{
    require(number < waveform->signals.count && waveform->times.count > 0, "a signal or a time");
    struct waveform_signal *const signal = &waveform->signals.items[number];
    const size_t width = signal->is_real ? length : signal->width;
    const struct waveform_value value = {waveform->times.items[waveform->times.count - 1],
                                         calloc(width + 1, 1)};

    assert_in_range(length, 1, width);
    memset(value.text, text[0] == '1' ? '0' : text[0], width - length);
    memcpy(value.text + width - length, text, length);
    require(ARRAY_ADD(&signal->values, value), "memory");
}

/* Gives the count of signals if it is not among them. */
static size_t find_identifier(const struct waveform *waveform, const char *identifier)
{
    size_t number = 0;

    while (number < waveform->signals.count &&
           strcmp(waveform->signals.items[number].identifier, identifier) != 0) {
        number++;
    }
    return number;
}

static void read_vcd_variable(struct reading *reading, char *arguments)
{
    const bool is_real = strcmp(strsep(&arguments, " "), "real") == 0;
    const uint32_t width = (uint32_t)strtoul(strsep(&arguments, " "), NULL, 10);
    const char *const identifier = strsep(&arguments, " ");
    const size_t number = find_identifier(&reading->waveform, identifier);

    if (number == reading->waveform.signals.count) {
        const struct waveform_signal signal = {strdup(identifier), width, is_real, {0}};

        require(ARRAY_ADD(&reading->waveform.signals, signal), "memory");
    }
    add_name(reading, arguments, number);
}

static void read_vcd_line(struct reading *reading, char *line)
{
    struct waveform *const waveform = &reading->waveform;
    const char *const word = strsep(&line, " ");

    if (strcmp(word, "$scope") == 0) {
        strsep(&line, " ");
        enter_scope(reading, strsep(&line, " "));
    } else if (strcmp(word, "$upscope") == 0) {
        leave_scope(reading);
    } else if (strcmp(word, "$var") == 0) {
        read_vcd_variable(reading, line);
    } else if (strcmp(word, "$timescale") == 0) {
        assert_string_equal(line, "1ps $end");
    } else if (word[0] == '#') {
        add_time(waveform, strtoull(word + 1, NULL, 10));
    } else if (word[0] == 'b' || word[0] == 'r') {
        add_value(waveform, find_identifier(waveform, line), word + 1, strlen(word + 1));
    } else if (word[0] != '$') {
        add_value(waveform, find_identifier(waveform, word + 1), word, 1);
    }
}

static void read_vcd(struct reading *reading, char *text)
{
    assert_contains(text, "$enddefinitions $end\n#");
    while (*text) {
        read_vcd_line(reading, strsep(&text, "\n"));
        assert_non_null(text);
    }
}

#ifdef CCLOSIM_HAS_FST

static void read_fst_variable(struct reading *reading, const struct fstHierVar *variable)
{
    if (!variable->is_alias) {
        const struct waveform_signal signal = {.width = variable->length,
                                               .is_real = variable->typ == FST_VT_VCD_REAL};

        require(ARRAY_ADD(&reading->waveform.signals, signal), "memory");
    }
    add_name(reading, variable->name, variable->handle - 1);
}

static void read_fst_value(void *context, uint64_t time, fstHandle handle,
                           const unsigned char *value)
{
    struct waveform *const waveform = context;

    if (waveform->times.count == 0 || waveform->times.items[waveform->times.count - 1] != time) {
        add_time(waveform, time);
    }
    add_value(waveform, handle - 1, (const char *)value, strlen((const char *)value));
}

static void read_fst(struct reading *reading, const char *path)
{
    void *const fst = fstReaderOpen(path);

    assert_non_null(fst);
    assert_int_equal(fstReaderGetTimescale(fst), -12);
    for (struct fstHier *item = fstReaderIterateHier(fst); item; item = fstReaderIterateHier(fst)) {
        if (item->htyp == FST_HT_SCOPE) {
            enter_scope(reading, item->u.scope.name);
        } else if (item->htyp == FST_HT_UPSCOPE) {
            leave_scope(reading);
        } else if (item->htyp == FST_HT_VAR) {
            read_fst_variable(reading, &item->u.var);
        }
    }
    fstReaderSetFacProcessMaskAll(fst);
    assert_true(fstReaderIterBlocks(fst, read_fst_value, &reading->waveform, NULL));
    fstReaderClose(fst);
}

#else

static void read_fst(struct reading *reading, const char *path)
{
    (void)reading;
    fail_msg("%s is not VCD", path);
}

#endif

struct waveform waveform_read(const char *path)
{
    struct reading reading = {0};
    char *const text = scratch_read(path, NULL);

    if (text[0] == '$') {
        read_vcd(&reading, text);
    } else {
        read_fst(&reading, path);
    }
    assert_string_equal(reading.scope, "");
    return reading.waveform;
}

void waveform_free(struct waveform *waveform)
{
    for (size_t i = 0; i < waveform->names.count; i++) {
        free(waveform->names.items[i].path);
    }
    for (size_t i = 0; i < waveform->signals.count; i++) {
        const struct waveform_signal *const signal = &waveform->signals.items[i];

        for (size_t j = 0; j < signal->values.count; j++) {
            free(signal->values.items[j].text);
        }
        free(signal->values.items);
        free(signal->identifier);
    }
    free(waveform->names.items);
    free(waveform->signals.items);
    free(waveform->times.items);
}

const struct waveform_signal *waveform_signal(const struct waveform *waveform, const char *path)
{
    for (size_t i = 0; i < waveform->names.count; i++) {
        if (strcmp(waveform->names.items[i].path, path) == 0) {
            return &waveform->signals.items[waveform->names.items[i].signal];
        }
    }
    fail_msg("the waveform has no signal %s", path);
    abort();
}

const char *waveform_at(const struct waveform *waveform, const char *path, picoseconds time)
{
    const struct waveform_signal *const signal = waveform_signal(waveform, path);
    const char *text = "";

    for (size_t i = 0; i < signal->values.count && signal->values.items[i].time <= time; i++) {
        text = signal->values.items[i].text;
    }
    return text;
}

size_t waveform_count(const struct waveform *waveform, const char *prefix)
{
    size_t count = 0;

    for (size_t i = 0; i < waveform->names.count; i++) {
        count += strncmp(waveform->names.items[i].path, prefix, strlen(prefix)) == 0;
    }
    return count;
}
