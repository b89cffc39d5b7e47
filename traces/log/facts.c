#include "traces/log/facts.h"

#include <inttypes.h>

#include "core/registers.h"
#include "core/text.h"

static const char *const titles[FACT_NAME_COUNT] = {
    [FACT_RANKS] = "rank count",
    [FACT_COUNT] = "count",
    [FACT_REPETITIONS] = "repetitions",
    [FACT_ROOT] = "root",
    [FACT_FUNCTION] = "reduce function",
    [FACT_SEGMENT_BYTES] = "segment size",
    [FACT_LIMIT_BYTES] = "seg_size",
    [FACT_RX_BUFFERS] = "rx buffer count",
    [FACT_RX_BUFFER_BYTES] = "rx buffer size",
    [FACT_EAGER_BYTES] = "eager limit",
    [FACT_SPARE_BYTES] = "spare size",
    [FACT_PAGE_BYTES] = "page size",
    [FACT_STACK] = "network stack",
    [FACT_RANK] = "rank",
    [FACT_PID] = "PID",
    [FACT_TIME] = "time",
    [FACT_ADDRESS] = "address",
};

const char *test_name(uint32_t operation)
{
    if (operation == ALL_TESTS) {
        return "all tests";
    }
    return operation == OP_SEND ? "sendrecv" : operation_name(operation);
}

struct error fact_describe(enum fact_name name, uint64_t value)
{
    struct error text;

    if (name == FACT_TEST) {
        error_set(&text, "%s", test_name(clip(value, UINT32_MAX)));
    } else if (name == FACT_IN_HOST_MEMORY) {
        error_set(&text, "%s memory", value ? "host" : "card");
    } else if (name == FACT_RENDEZVOUS) {
        error_set(&text, "the %s set-up", value ? "rendezvous" : "eager");
    } else if (name == FACT_COMMIT) {
        error_set(&text, "commit %06" PRIx64, value);
    } else {
        error_set(&text, "%s %s", titles[name], grouped(value).text);
    }
    return text;
}

bool facts_conflict(const struct fact *a, const struct fact *b)
{
    return a->certainty > ASSUMED && b->certainty > ASSUMED && a->value != b->value;
}

void facts_learn(struct facts *facts, enum fact_name name, struct fact fact,
                 struct notes *contradictions)
{
    struct fact *const old = &facts->of[name];

    if (facts_conflict(old, &fact)) {
        notes_add(contradictions, "%s:%u gives %s, but %s:%u gives %s", old->place.path,
                  old->place.line, fact_describe(name, old->value).text, fact.place.path,
                  fact.place.line, fact_describe(name, fact.value).text);
    }
    if (fact.certainty > old->certainty) {
        *old = fact;
    }
}
