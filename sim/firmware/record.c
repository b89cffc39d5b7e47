/* A file has the line "firmware_N=HASH RANKS NAME". */
#include "sim/firmware/record.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

#define PATIENCE_PREFIX FIRMWARE_PREFIX "patience="
#define NO_INTERLOCK    FIRMWARE_PREFIX "interlock=off\n"

struct identity {
    bool is_loaded;
    uint64_t hash;
    char name[80];
};

static struct identity identity_from(uint64_t hash, const char *name)
{
    struct identity identity = {.is_loaded = true, .hash = hash};

    for (size_t index = 0; name[index] && index + 1 < sizeof identity.name; index++) {
        identity.name[index] = iscntrl((unsigned char)name[index]) ? ' ' : name[index];
    }
    return identity;
}

static struct identity identity_of(const struct loaded_options *firmware)
{
    return firmware ? identity_from(firmware->image.hash, image_name(&firmware->image))
                    : (struct identity){0};
}

void firmware_record_write(const struct firmwares *firmwares, uint32_t ranks, FILE *out)
{
    struct firmware_use use;

    for (size_t index = 0; firmwares_use_of(firmwares, ranks, index, &use); index++) {
        const struct identity identity = identity_of(use.firmware);

        if (index == 0) {
            fprintf(out, PATIENCE_PREFIX "%" PRIu64 "\n", use.firmware->manner.patience);
            fputs(use.firmware->manner.lacks_interlock ? NO_INTERLOCK : "", out);
        }
        fprintf(out, FIRMWARE_PREFIX "%zu=%s ", index + 1, hex_digest(identity.hash).text);
        write_ranks(&use.ranks, ranks, out);
        fprintf(out, " %s\n", identity.name);
    }
}

cycle firmware_record_patience(const struct trace_header *header)
{
    const char *const line = strstr(header->settings, "\n" PATIENCE_PREFIX);

    return line ? strtoull(line + strlen("\n" PATIENCE_PREFIX), NULL, 10) : 0;
}

bool firmware_record_lacks_interlock(const struct trace_header *header)
{
    return strstr(header->settings, "\n" NO_INTERLOCK) != NULL;
}

/* Gives the ranks that the line names its identity. It cuts the line up. */
static void read_line(char *line, uint32_t ranks, struct identity *each)
{
    char *rest = NULL;
    const char *const key = strtok_r(line, "=", &rest);
    const char *const hash = key ? strtok_r(NULL, " ", &rest) : NULL;
    const char *const list = hash ? strtok_r(NULL, " ", &rest) : NULL;
    struct rank_choice users;

    if (!list || strncmp(key, FIRMWARE_PREFIX, strlen(FIRMWARE_PREFIX)) != 0 ||
        !parse_ranks(list, ranks, &users, &(struct error){0})) {
        return;
    }
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (users.has[rank]) {
            each[rank] = identity_from(strtoull(hash, NULL, 16), rest);
        }
    }
}

/* One for each rank. NULL when out of memory. */
static struct identity *read_identities(const struct trace_header *header)
{
    char *const copy = strdup(header->settings);
    struct identity *const each = copy ? calloc(header->ranks, sizeof *each) : NULL;
    char *rest = NULL;

    for (char *line = each ? strtok_r(copy, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        read_line(line, header->ranks, each);
    }
    free(copy);
    return each;
}

static struct error describe(const struct identity *identity)
{
    struct error words = {"the built-in firmware"};

    if (identity->is_loaded) {
        error_set(&words, "the firmware %s (%s)", identity->name, hex_digest(identity->hash).text);
    }
    return words;
}

static bool has_its_interlock(const struct trace_header *header,
                              const struct loaded_options *firmware, struct error *error)
{
    const bool lacked = firmware_record_lacks_interlock(header);

    return !firmware || firmware->manner.lacks_interlock == lacked ||
           FAIL(error, "the firmware ran %s --no-interlock", lacked ? "with" : "without");
}

bool firmware_record_matches(const struct trace_header *header, const struct firmwares *firmwares,
                             struct error *error)
{
    struct identity *const recorded = read_identities(header);
    bool ok = recorded || FAIL(error, "out of memory");

    for (uint32_t rank = 0; ok && rank < header->ranks; rank++) {
        const struct identity own = identity_of(firmwares_of(firmwares, rank));

        ok = (own.is_loaded == recorded[rank].is_loaded && own.hash == recorded[rank].hash) ||
             FAIL(error, "rank %u ran %s, and here it has %s", rank, describe(&recorded[rank]).text,
                  describe(&own).text);
        ok = ok && has_its_interlock(header, firmwares_of(firmwares, rank), error);
    }
    free(recorded);
    return ok;
}
