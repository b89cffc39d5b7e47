#include "sim/capture/ranks.h"

#include <stdio.h>

#include "core/text.h"
#include "sim/ranges.h"

enum {
    LONGEST_ITEM = 80
};

static bool parse_item(const char *item, struct hosts *given, struct error *error)
{
    const char *const equals = strchr(item, '=');
    struct host host = {.basis = BASIS_OPTION};
    char address[LONGEST_ITEM];
    uint64_t rank = 0;

    snprintf(address, sizeof address, "%.*s", (int)strcspn(item, "="), item);
    if (!equals || !address_parse(address, &host.address) || !parse_size(equals + 1, &rank) ||
        rank >= MAX_RANKS) {
        return FAIL(error, "--host takes an IP address and its rank, such as 10.1.0.5=0, not '%s'",
                    item);
    }
    if (hosts_find(given, &host.address)) {
        return FAIL(error, "--host names %s twice", address);
    }
    host.rank = (uint32_t)rank;
    return ARRAY_ADD(&given->each, host) || FAIL(error, "out of memory");
}

bool ranks_parse(const char *text, struct hosts *given, struct error *error)
{
    do {
        const size_t length = strcspn(text, ",");
        char item[LONGEST_ITEM];

        snprintf(item, sizeof item, "%.*s", (int)length, text);
        if (!parse_item(item, given, error)) {
            return false;
        }
        text += length;
    } while (*text++ == ',');
    return true;
}

static const struct host *holder_of(const struct hosts *hosts, uint32_t rank)
{
    for (size_t index = 0; index < hosts->each.count; index++) {
        const struct host *const host = &hosts->each.items[index];

        if (host->basis != BASIS_NONE && host->rank == rank) {
            return host;
        }
    }
    return NULL;
}

static void give_rank(struct host *host, uint32_t rank, enum rank_basis basis)
{
    host->rank = rank;
    host->basis = basis;
}

/* Headers count in their communicator, so two hosts may name one rank, or one host several. */
static bool can_trust_source(const struct hosts *hosts, const struct host *host,
                             const struct traffic *other)
{
    const struct host *const namesake = hosts_find(&other->hosts, &host->address);

    if (!host->has_source || host->has_doubtful_source ||
        (namesake && !other->is_capture && namesake->has_doubtful_source)) {
        return false;
    }
    for (size_t index = 0; index < hosts->each.count; index++) {
        const struct host *const rival = &hosts->each.items[index];

        if (rival != host && rival->basis == BASIS_NONE && rival->has_source &&
            !rival->has_doubtful_source && rival->source == host->source) {
            return false;
        }
    }
    return !holder_of(hosts, host->source);
}

bool ranks_from_capture(struct traffic *capture, const struct hosts *given,
                        const struct traffic *other, struct error *error)
{
    struct hosts *const hosts = &capture->hosts;

    for (size_t index = 0; index < given->each.count; index++) {
        const struct host *const said = &given->each.items[index];
        const struct host *const holder = holder_of(hosts, said->rank);
        struct host *const host = hosts_find(hosts, &said->address);

        if (host && holder) {
            return FAIL(error, "--host makes both %s and %s rank %u of %s",
                        address_text(&holder->address).text, address_text(&host->address).text,
                        said->rank, capture->name);
        }
        if (host) {
            give_rank(host, said->rank, BASIS_OPTION);
        }
    }
    for (size_t index = 0; index < hosts->each.count; index++) {
        struct host *const host = &hosts->each.items[index];

        if (host->basis == BASIS_NONE && can_trust_source(hosts, host, other)) {
            give_rank(host, host->source, BASIS_HEADERS);
        }
    }
    return true;
}

/* The ranks that suit a host that has sent no header: those that have only received. */
static void find_receivers(const struct traffic *other, struct rank_choice *receivers)
{
    *receivers = (struct rank_choice){0};
    for (size_t index = 0; index < other->routes.count; index++) {
        const struct route *const route = other->routes.items[index];

        receivers->has[route->ranks.destination] |= route->counts.messages > 0;
    }
    for (size_t index = 0; index < other->routes.count; index++) {
        const struct route *const route = other->routes.items[index];

        receivers->has[route->ranks.source] &= route->counts.messages == 0;
    }
    for (size_t index = 0; other->is_capture && index < other->hosts.each.count; index++) {
        const struct host *const host = &other->hosts.each.items[index];

        receivers->has[host->rank] |= host->basis != BASIS_NONE && !host->has_source;
    }
}

/* The lowest that no host has, of those that are preferred if there is one. */
static uint32_t free_rank(const struct rank_choice *taken, const struct rank_choice *preferred)
{
    uint32_t lowest = NO_RANK;

    for (uint32_t rank = 0; rank < MAX_RANKS; rank++) {
        if (!taken->has[rank] && preferred->has[rank]) {
            return rank;
        }
        if (!taken->has[rank]) {
            lowest = min32(lowest, rank);
        }
    }
    return lowest;
}

static bool assume_the_rest(struct traffic *capture, const struct traffic *other,
                            struct error *error)
{
    struct hosts *const hosts = &capture->hosts;
    struct rank_choice taken = {0};
    struct rank_choice receivers;

    find_receivers(other, &receivers);
    for (size_t index = 0; index < hosts->each.count; index++) {
        taken.has[hosts->each.items[index].rank] |= hosts->each.items[index].basis != BASIS_NONE;
    }
    for (size_t index = 0; index < hosts->each.count; index++) {
        struct host *const host = &hosts->each.items[index];

        if (host->basis != BASIS_NONE) {
            continue;
        }
        const uint32_t rank = free_rank(&taken, &receivers);

        if (host->has_source || rank == NO_RANK) {
            return FAIL(error,
                        "the headers in %s do not tell which rank %s is, as happens with several "
                        "communicators or jobs: say it with --host %s=RANK",
                        capture->name, address_text(&host->address).text,
                        address_text(&host->address).text);
        }
        taken.has[rank] = true;
        give_rank(host, rank, BASIS_ASSUMED);
    }
    return true;
}

bool ranks_from_other(struct traffic *capture, const struct traffic *other, struct error *error)
{
    struct hosts *const hosts = &capture->hosts;

    for (size_t index = 0; index < hosts->each.count; index++) {
        struct host *const host = &hosts->each.items[index];
        const struct host *const namesake = hosts_find(&other->hosts, &host->address);

        if (host->basis == BASIS_NONE && namesake && namesake->basis != BASIS_NONE &&
            !holder_of(hosts, namesake->rank)) {
            give_rank(host, namesake->rank,
                      namesake->basis == BASIS_ASSUMED ? BASIS_ASSUMED : BASIS_OTHER_FILE);
        }
    }
    return assume_the_rest(capture, other, error);
}
