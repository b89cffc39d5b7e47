#include "sim/footprint.h"

#include "core/machine.h"
#include "core/text.h"
#include "host/cclo.h"

/* Each card's exchange memory lists all ranks, so this grows with their square. */
bool footprint_check_cards(const struct cluster_config *config, struct error *error)
{
    const struct memory_bound bound = machine_memory();
    const uint64_t bytes = config->ranks * rank_entry(0, config->ranks);

    return bytes <= bound.bytes || FAIL(error, "%s cards need over %s MiB of memory, and %s %s",
                                        grouped(config->ranks).text, grouped(bytes / MIB).text,
                                        bound.says, grouped(bound.bytes / MIB).text);
}

static bool check_fit(uint64_t bytes, const char *kind, struct memory_bound bound, const char *what,
                      struct error *error)
{
    return bytes <= bound.bytes ||
           FAIL(error, "%s needs %s MiB of %s, and %s %s; --no-payload needs none", what,
                grouped(bytes / MIB).text, kind, bound.says, grouped(bound.bytes / MIB).text);
}

/* Results may share their pages or never be written, so only inputs are sure to pass a cap. */
bool footprint_check_buffers(const struct cluster_config *config, struct buffer_bytes bytes,
                             const char *what, struct error *error)
{
    return config->card.no_payload ||
           (check_fit(bytes.all, "buffers", machine_installed_memory(), what, error) &&
            check_fit(bytes.inputs, "input buffers", machine_memory(), what, error));
}

bool footprint_outgrows_real_cards(const struct cluster_config *config, uint32_t rx_buffers,
                                   struct error *notice)
{
    const struct cclo_settings settings =
        cclo_complete_settings((struct cclo_settings){.rx_buffers = rx_buffers});

    error_set(notice,
              "a real card's 8 KiB of exchange memory cannot list %u ranks and %u rx buffers; "
              "these cards have %s bytes",
              config->ranks, settings.rx_buffers, grouped(config->card.exchange_bytes).text);
    return config->card.exchange_bytes > REAL_EXCHANGE_BYTES;
}
