/* Statuses and errors in words, and timeouts. */
#include "core/machine.h"
#include "host/internal.h"

/* Simulated time has room for no more. */
#define MOST_SECONDS 1e6

const char *cclo_version(void)
{
    return CCLO_VERSION;
}

const char *cclo_status_text(enum cclo_status status)
{
    static const char *const texts[] = {
        [CCLO_OK] = "all is well",
        [CCLO_INVALID] = "an argument is not valid",
        [CCLO_NO_MEMORY] = "there is no room",
        [CCLO_CALL_FAILED] = "the card gave a return code",
        [CCLO_HANG] = "the call can never end",
        [CCLO_HALTED] = "the card has halted",
        [CCLO_NO_DEVICE] = "the device cannot be reached",
        [CCLO_TIMED_OUT] = "the wait has timed out",
        [CCLO_BUFFER_FULL] = "the attached buffer is full",
    };

    return (size_t)status < ARRAY_LENGTH(texts) ? texts[status] : "no status of libcclo";
}

const char *cclo_error(const struct cclo *cclo)
{
    return cclo ? cclo->error.text : "out of memory";
}

enum cclo_status refuse_for_device(struct cclo *cclo, enum cclo_status status, const char *what)
{
    const char *const cause = cclo->device->cause.text;

    return REFUSE(cclo, status, "%s%s%s", what, *cause ? ": " : "", cause);
}

enum cclo_status seconds_to_ns(struct cclo *cclo, double seconds, uint64_t *ns)
{
    if (seconds == CCLO_FOREVER || seconds > MOST_SECONDS) {
        *ns = DEADLINE_NEVER;
    } else if (seconds >= 0) {
        *ns = (uint64_t)(seconds * (double)NS_PER_SECOND);
    } else {
        return REFUSE(cclo, CCLO_INVALID, "%g is no number of seconds, nor CCLO_FOREVER", seconds);
    }
    return CCLO_OK;
}

enum cclo_status cclo_set_timeout(struct cclo *cclo, double seconds)
{
    return seconds_to_ns(cclo, seconds, &cclo->timeout_ns);
}

enum cclo_status status_by_cause(enum cclo_status status, const struct error *cause)
{
    return status != CCLO_OK && error_is_lack_of_memory(cause) ? CCLO_NO_MEMORY : status;
}
