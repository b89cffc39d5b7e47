/* Requests: calls queue here, start in order as the device has a slot, and end in any order. */
#include <stdlib.h>

#include "host/internal.h"

static void start_queued(struct cclo *cclo)
{
    for (uint32_t slot = 0; slot < cclo->device->slots && cclo->first_queued; slot++) {
        struct cclo_request *const request = cclo->first_queued;

        if (!cclo->in_slot[slot] && cclo->device_failure == CCLO_OK) {
            cclo->in_slot[slot] = request;
            cclo->first_queued = request->next;
            request->state = REQUEST_STARTED;
            cclo->device->start(cclo->device, slot, &request->words);
        }
    }
}

/* Returns whether a call ended. */
static bool make_progress(struct cclo *cclo, bool block)
{
    struct device_completion completion = {0};

    cclo->device_failure = cclo->device->wait(cclo->device, block, &completion);
    if (!completion.ended) {
        return false;
    }
    struct cclo_request *const request = cclo->in_slot[completion.slot];

    request->state = REQUEST_ENDED;
    request->return_code = completion.return_code;
    request->timing = completion.timing;
    cclo->in_slot[completion.slot] = NULL;
    start_queued(cclo);
    return true;
}

static bool is_over(const struct cclo_request *request)
{
    return request->state == REQUEST_ENDED || request->cclo->device_failure != CCLO_OK;
}

bool cclo_test(struct cclo_request *request)
{
    while (!is_over(request) && make_progress(request->cclo, false)) {
    }
    return is_over(request);
}

static enum cclo_status outcome_of(const struct cclo_request *request)
{
    struct cclo *const cclo = request->cclo;
    const char *const name = operation_name(request->words.operation);

    if (request->state != REQUEST_ENDED && cclo->device_failure == CCLO_HANG &&
        cclo->first_queued) {
        return REFUSE(cclo, CCLO_HANG,
                      "%s can never end; a %s has not started, as only %u calls can be in flight",
                      name, operation_name(cclo->first_queued->words.operation),
                      cclo->device->slots);
    }
    if (request->state != REQUEST_ENDED && cclo->device_failure == CCLO_HALTED) {
        return REFUSE(cclo, CCLO_HALTED, "%s can never end: the card has halted", name);
    }
    if (request->state != REQUEST_ENDED) {
        return REFUSE(cclo, cclo->device_failure, "%s %s", name,
                      cclo->device_failure == CCLO_HANG ? "can never end" : "ran out of memory");
    }
    cclo->last_timing = request->timing;
    if (request->return_code != 0) {
        return REFUSE(cclo, CCLO_CALL_FAILED, "%s returned 0x%x: %s", name, request->return_code,
                      return_code_meaning(request->return_code));
    }
    return CCLO_OK;
}

static void unlink_request(const struct cclo_request *request)
{
    struct cclo *const cclo = request->cclo;
    struct cclo_request **link = &cclo->requests;
    struct cclo_request *previous = NULL;

    while (*link != request) {
        previous = *link;
        link = &previous->next;
    }
    *link = request->next;
    if (cclo->last_request == request) {
        cclo->last_request = previous;
    }
    if (cclo->first_queued == request) {
        cclo->first_queued = request->next;
    }
}

enum cclo_status cclo_wait(struct cclo_request *request)
{
    while (!is_over(request)) {
        make_progress(request->cclo, true);
    }
    const enum cclo_status status = outcome_of(request);

    unlink_request(request);
    free(request);
    return status;
}

enum cclo_status submit(struct cclo *cclo, const struct call_words *words,
                        const struct cclo_options *options)
{
    struct cclo_request *const request = malloc(sizeof *request);

    if (!request) {
        return REFUSE(cclo, CCLO_NO_MEMORY, "out of memory");
    }
    *request = (struct cclo_request){.cclo = cclo, .words = *words, .state = REQUEST_QUEUED};
    *(cclo->last_request ? &cclo->last_request->next : &cclo->requests) = request;
    cclo->last_request = request;
    if (!cclo->first_queued) {
        cclo->first_queued = request;
    }
    start_queued(cclo);
    if (options && options->request) {
        *options->request = request;
        return CCLO_OK;
    }
    return cclo_wait(request);
}

struct cclo_timing cclo_last_timing(const struct cclo *cclo)
{
    return cclo->last_timing;
}
