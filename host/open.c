/* Opens the card that the environment names. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/backend.h"
#include "host/internal.h"
#include "host/launch.h"
#include "host/loader.h"
#include "host/record.h"

/* Every backend has this option. It can only lower the number. */
static const char IN_FLIGHT[] = "in-flight";

enum {
    MOST_IN_FLIGHT = 3
};

static const struct {
    const char *name;
    const char *needs;
} backends[] = {
    {"sim", "nothing but the C library"},
    {"emulator", "libzmq and yajl"},
    {"xrt", "XRT, which Debian has as libxrt-dev"},
    {"coyote", "a C++ compiler"},
};

static const struct backend *load_backend(const char *name, struct error *error)
{
    struct error cause;
    char file[32];

    if (strchr(name, '/')) {
        return loader_find(name, "cclo_backend", error);
    }
    for (size_t index = 0; index < ARRAY_LENGTH(backends); index++) {
        if (strcmp(name, backends[index].name) == 0) {
            snprintf(file, sizeof file, "device_%s.so", backends[index].name);
            const struct backend *const backend = loader_find(file, "cclo_backend", &cause);

            error_set(error, "%s; this backend needs %s", backend ? "" : cause.text,
                      backends[index].needs);
            return backend;
        }
    }
    error_set(error, "there is no such backend; there are sim, emulator, xrt and coyote");
    return NULL;
}

static bool refuse_option(const struct backend *backend, const char *name, struct error *error)
{
    struct error known = {""};

    for (size_t index = 0; backend->options[index]; index++) {
        const size_t length = strlen(known.text);

        snprintf(known.text + length, sizeof known.text - length, "%s, ", backend->options[index]);
    }
    return FAIL(error, "%s has no option '%.40s'; it has %s%s", backend->name, name, known.text,
                IN_FLIGHT);
}

static bool read_option(const struct backend *backend, char *option,
                        struct backend_request *request, uint32_t *in_flight, struct error *error)
{
    const char *const name = strsep(&option, "=");

    if (!option || !*option) {
        return FAIL(error, "an option is NAME=VALUE, not '%.40s'", name);
    }
    if (strcmp(name, IN_FLIGHT) == 0) {
        return backend_number(IN_FLIGHT, option, 1, MOST_IN_FLIGHT, in_flight, error);
    }
    for (size_t index = 0; backend->options[index]; index++) {
        if (strcmp(name, backend->options[index]) == 0) {
            request->values[index] = option;
            return true;
        }
    }
    return refuse_option(backend, name, error);
}

/* `text` is NAME, or NAME:OPTION,... It is cut into its parts. */
static enum cclo_status open_backend(struct cclo *cclo, char *text, struct backend_request *request,
                                     struct error *error)
{
    const struct backend *const backend = load_backend(strsep(&text, ":"), error);
    uint32_t in_flight = DEVICE_MAX_SLOTS;

    if (!backend) {
        return CCLO_NO_DEVICE;
    }
    if (backend->version != BACKEND_VERSION) {
        error_set(error, "the backend was built for another version of libcclo");
        return CCLO_NO_DEVICE;
    }
    while (text) {
        if (!read_option(backend, strsep(&text, ","), request, &in_flight, error)) {
            return CCLO_INVALID;
        }
    }
    cclo->device = backend->open(request, error);
    if (!cclo->device) {
        return CCLO_NO_DEVICE;
    }
    cclo->owns_device = true;
    cclo->device_name = backend->name;
    cclo->device->slots = min32(cclo->device->slots, in_flight);
    return CCLO_OK;
}

static enum cclo_status find_device(struct cclo *cclo)
{
    const char *const named = launch_variable("CCLO_DEVICE");
    struct launch launch;
    struct error error;

    if (!launch_read(&launch, &cclo->error)) {
        return CCLO_INVALID;
    }
    struct backend_request request = {launch.rank, launch.ranks, cclo->timeout_ns, {NULL}};
    char *const text = strdup(named ? named : "sim");

    if (!text) {
        return REFUSE(cclo, CCLO_NO_MEMORY, "out of memory");
    }
    const enum cclo_status status = open_backend(cclo, text, &request, &error);

    free(text);
    if (status != CCLO_OK && named) {
        return REFUSE(cclo, status, "CCLO_DEVICE=%.80s: %s", named, error.text);
    }
    return status == CCLO_OK ? status : REFUSE(cclo, status, "%s", error.text);
}

static enum cclo_status read_timeout(struct cclo *cclo)
{
    const char *const text = launch_variable("CCLO_TIMEOUT");
    char *end = NULL;

    if (!text) {
        return CCLO_OK;
    }
    const double seconds = strtod(text, &end);

    if (*end != '\0' || !(seconds > 0)) {
        return REFUSE(cclo, CCLO_INVALID, "CCLO_TIMEOUT must be seconds, above 0, not '%.40s'",
                      text);
    }
    return cclo_set_timeout(cclo, seconds);
}

static enum cclo_status create_barrier_buffer(struct cclo *cclo)
{
    const uint32_t ranks = cclo->device->ranks;
    int32_t *const zeros = calloc(ranks, sizeof *zeros);

    if (!zeros) {
        return REFUSE(cclo, CCLO_NO_MEMORY, "out of memory");
    }
    enum cclo_status status =
        cclo_buffer_create(cclo, CCLO_INT32, ranks, CCLO_CARD_MEMORY, &cclo->barrier_buffer);

    if (status == CCLO_OK) {
        status = cclo_buffer_write(cclo->barrier_buffer, 0, zeros, ranks);
    }
    free(zeros);
    return status;
}

static enum cclo_status set_up_for_stack(struct cclo *cclo)
{
    const uint32_t identity = cclo->device->read_word(cclo->device, REG_IDENTITY);

    cclo->lacks_rdma = (identity & IDENTITY_STACK_MASK) != STACK_RDMA;
    if (!cclo->lacks_rdma) {
        return card_set_up(cclo);
    }
    cclo->settings.max_eager_bytes = ALWAYS_EAGER;
    const enum cclo_status status = card_set_up(cclo);

    return status == CCLO_OK ? create_barrier_buffer(cclo) : status;
}

static enum cclo_status start_record(struct cclo *cclo)
{
    const char *const path = launch_variable("CCLO_RECORD");
    struct error error;

    cclo->record = path ? record_open(path, cclo->device_name, cclo, &error) : NULL;
    if (path && !cclo->record) {
        return REFUSE(cclo, CCLO_INVALID, "%s", error.text);
    }
    return CCLO_OK;
}

enum cclo_status card_join(struct cclo *cclo)
{
    const enum cclo_status status = set_up_for_stack(cclo);

    return status == CCLO_OK ? status_by_cause(start_record(cclo), &cclo->error) : status;
}

static enum cclo_status meet_ranks(struct cclo *cclo)
{
    struct cclo_device *const device = cclo->device;
    const enum cclo_status status = device->meet(device, device_deadline(device, cclo->timeout_ns));

    return status == CCLO_OK ? status : refuse_for_device(cclo, status, "the ranks have not met");
}

enum cclo_status cclo_open(const struct cclo_settings *settings, struct cclo **cclo)
{
    static enum cclo_status (*const steps[])(struct cclo *) = {read_timeout, find_device, card_join,
                                                               meet_ranks};
    enum cclo_status status = CCLO_OK;

    *cclo = card_new(settings);
    if (!*cclo) {
        return CCLO_NO_MEMORY;
    }
    for (size_t step = 0; status == CCLO_OK && step < ARRAY_LENGTH(steps); step++) {
        status = steps[step](*cclo);
    }
    return status_by_cause(status, &(*cclo)->error);
}
