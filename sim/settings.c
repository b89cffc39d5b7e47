#include "sim/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

/* The limits on delays keep the time of any run that could finish far from overflowing. */
enum {
    LEAST_CLOCK_PS = 100,
    MOST_CLOCK_PS = 100000,
    MOST_CYCLES = 100000,
    MOST_DELAY_PS = 1000000000,
    MOST_BYTES_PER_CYCLE = 4096,
    MOST_EXCHANGE_BYTES = 64 << 20,
    LONGEST_QUOTE = 60, /* of a wrong name or value */
};

const char *const profile_names[] = {"default", "ideal", NULL};

static const char *const flag_names[] = {"false", "true", NULL};
static const char *const hosts_names[] = {"local", "socket", NULL};
static const char *const network_stack_names[] = {"udp", "tcp", "rdma", NULL};

struct values {
    struct cluster_config cluster;
    enum recorded_hosts hosts;
};

enum setting_kind {
    SETTING_TIMING,
    SETTING_CHOICE,
    SETTING_ERRATA,
};

struct setting {
    const char *name;
    size_t offset; /* in struct values */
    size_t bytes;
    uint64_t least;
    uint64_t most;
    const char *const *choices;
    enum setting_kind kind;
    bool is_power_of_two;
};

#define FIELD(label, field)                                                                        \
    .name = (label), .offset = offsetof(struct values, field),                                     \
    .bytes = sizeof(((struct values *)NULL)->field)
#define CARD(label, field)   FIELD(label, cluster.card.field)
#define TIMING(label, field) FIELD(label, cluster.card.timing.field)
#define FABRIC(label, field) FIELD(label, cluster.fabric.field)

/* Traces store these names, so none may change. */
static const struct setting settings[] = {
    {TIMING("clock_period_ps", clock_period), .least = LEAST_CLOCK_PS, .most = MOST_CLOCK_PS},
    {TIMING("host_memory_latency_cycles", host_memory.latency_cycles), .most = MOST_CYCLES},
    {TIMING("host_memory_bytes_per_cycle", host_memory.bytes_per_cycle), .least = 1,
     .most = MOST_BYTES_PER_CYCLE},
    {TIMING("card_memory_latency_cycles", card_memory.latency_cycles), .most = MOST_CYCLES},
    {TIMING("card_memory_bytes_per_cycle", card_memory.bytes_per_cycle), .least = 1,
     .most = MOST_BYTES_PER_CYCLE},
    {TIMING("start_call_cycles", firmware.start_call), .most = MOST_CYCLES},
    {TIMING("end_call_cycles", firmware.end_call), .most = MOST_CYCLES},
    {TIMING("enable_packets_cycles", firmware.enable_packets), .most = MOST_CYCLES},
    {TIMING("issue_move_cycles", firmware.issue_move), .most = MOST_CYCLES},
    {TIMING("offer_address_cycles", firmware.offer_address), .most = MOST_CYCLES},
    {TIMING("take_notification_cycles", firmware.take_notification), .most = MOST_CYCLES},
    {FABRIC("mtu_bytes", nic.mtu), .least = 256, .most = 4096, .is_power_of_two = true},
    {FABRIC("window_packets", nic.window), .least = 1, .most = 4096},
    {FABRIC("send_queue_bytes", nic.send_bytes), .least = BURST_BYTES, .most = 16 * MIB},
    {FABRIC("link_megabits_per_second", link_megabits_per_second), .least = 100, .most = 10000000},
    {FABRIC("cable_delay_ps", cable_delay), .most = MOST_DELAY_PS},
    {FABRIC("switch_delay_ps", switch_delay), .most = MOST_DELAY_PS},
    {FABRIC("stack_delay_ps", stack_delay), .most = MOST_DELAY_PS},
    {CARD("stack", stack), .kind = SETTING_CHOICE, .choices = network_stack_names},
    {CARD("no_payload", no_payload), .kind = SETTING_CHOICE, .choices = flag_names},
    {CARD("kernel_loopback", kernel_loopback), .kind = SETTING_CHOICE, .choices = flag_names},
    {CARD("numbers_own_block", numbers_own_block), .kind = SETTING_CHOICE, .choices = flag_names},
    {CARD("revision", revision), .kind = SETTING_CHOICE, .choices = revision_names},
    {CARD("enacted", enacted), .kind = SETTING_ERRATA},
    {FIELD("hosts", hosts), .kind = SETTING_CHOICE, .choices = hosts_names},
};

/* Cards have their bytes in little-endian order, and so must the machine that simulates them. */
static uint64_t get(const struct setting *setting, const struct values *values)
{
    uint64_t value = 0;

    memcpy(&value, (const char *)values + setting->offset, setting->bytes);
    return value;
}

static void put(const struct setting *setting, struct values *values, uint64_t value)
{
    memcpy((char *)values + setting->offset, &value, setting->bytes);
}

void settings_use_profile(struct cluster_config *config, enum profile profile)
{
    struct card_timing *const timing = &config->card.timing;

    *timing = card_default_timing();
    config->fabric = fabric_default_config();
    if (profile == PROFILE_IDEAL) {
        timing->host_memory = (struct memory_timing){.bytes_per_cycle = MOST_BYTES_PER_CYCLE};
        timing->card_memory = timing->host_memory;
        timing->firmware = (struct firmware_timing){0};
        config->fabric.stack_delay = 0;
        config->fabric.switch_delay = 0;
    }
}

static bool parse_timing(const struct setting *setting, const char *text, uint64_t *value,
                         struct error *error)
{
    if (parse_size(text, value) && *value >= setting->least && *value <= setting->most &&
        (!setting->is_power_of_two || (*value & (*value - 1)) == 0)) {
        return true;
    }
    return FAIL(error, "%s takes a %s from %" PRIu64 " to %" PRIu64 ", not '%.*s'", setting->name,
                setting->is_power_of_two ? "power of two" : "whole number", setting->least,
                setting->most, LONGEST_QUOTE, text);
}

static bool parse_choice(const struct setting *setting, const char *text, uint64_t *value,
                         struct error *error)
{
    for (*value = 0; setting->choices[*value]; ++*value) {
        if (strcmp(text, setting->choices[*value]) == 0) {
            return true;
        }
    }
    return FAIL(error, "%s cannot be '%.*s'", setting->name, LONGEST_QUOTE, text);
}

static bool parse(const struct setting *setting, const char *text, struct values *values,
                  struct error *error)
{
    uint64_t value = 0;
    bool ok = false;

    switch (setting->kind) {
    case SETTING_TIMING:
        ok = parse_timing(setting, text, &value, error);
        break;
    case SETTING_CHOICE:
        ok = parse_choice(setting, text, &value, error);
        break;
    case SETTING_ERRATA:
        ok = errata_parse_enacted(text, values->cluster.card.revision, &value, error);
        break;
    }
    if (ok) {
        put(setting, values, value);
    }
    return ok;
}

static const struct setting *find(const char *name, size_t length, bool timing_only,
                                  struct error *error)
{
    const struct setting *nearest = settings;
    size_t least_distance = SIZE_MAX;

    for (size_t index = 0; index < ARRAY_LENGTH(settings); index++) {
        const size_t distance = edit_distance(name, length, settings[index].name);

        if (distance < least_distance && (!timing_only || settings[index].kind == SETTING_TIMING)) {
            nearest = &settings[index];
            least_distance = distance;
        }
    }
    if (least_distance == 0) {
        return nearest;
    }
    error_set(error, "there is no %s '%.*s'; the nearest is %s", timing_only ? "timing" : "setting",
              (int)min64(length, LONGEST_QUOTE), name, nearest->name);
    return NULL;
}

static bool assign(struct values *values, const char *assignment, bool timing_only,
                   struct error *error)
{
    const size_t length = strcspn(assignment, "=");

    if (assignment[length] == '\0') {
        return FAIL(error, "'%.*s' is not of the form NAME=VALUE", LONGEST_QUOTE, assignment);
    }
    const struct setting *const setting = find(assignment, length, timing_only, error);

    return setting && parse(setting, assignment + length + 1, values, error);
}

bool settings_assign(struct cluster_config *config, const char *assignment, struct error *error)
{
    struct values values = {.cluster = *config};
    const bool ok = assign(&values, assignment, true, error);

    *config = values.cluster;
    return ok;
}

static void write_errata(errata_set set, FILE *out)
{
    const char *separator = "";

    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(set, erratum)) {
            fprintf(out, "%s%s", separator, errata[erratum].name);
            separator = ",";
        }
    }
    fputs(set == 0 ? "none" : "", out);
}

static void write_line(const struct setting *setting, uint64_t value, FILE *out)
{
    fprintf(out, "%s=", setting->name);
    switch (setting->kind) {
    case SETTING_TIMING:
        fprintf(out, "%" PRIu64, value);
        break;
    case SETTING_CHOICE:
        fputs(setting->choices[value], out);
        break;
    case SETTING_ERRATA:
        write_errata(value, out);
        break;
    }
    fputc('\n', out);
}

char *settings_write(const struct cluster_config *config, enum recorded_hosts hosts)
{
    const struct values values = {*config, hosts};
    char *text = NULL;
    size_t length = 0;
    FILE *const out = open_memstream(&text, &length);

    if (!out) {
        return NULL;
    }
    for (size_t index = 0; index < ARRAY_LENGTH(settings); index++) {
        write_line(&settings[index], get(&settings[index], &values), out);
    }
    if (fclose(out) != 0) {
        free(text);
        return NULL;
    }
    return text;
}

static bool read_lines(const char *text, struct values *values, struct error *error)
{
    char *const copy = strdup(text);
    char *rest = NULL;
    bool ok = true;

    if (!copy) {
        return FAIL(error, "out of memory");
    }
    for (const char *line = strtok_r(copy, "\n", &rest); ok && line;
         line = strtok_r(NULL, "\n", &rest)) {
        ok = assign(values, line, false, error);
    }
    free(copy);
    return ok;
}

static bool check_header(const struct trace_header *header, struct error *error)
{
    if (header->ranks < 1 || header->ranks > MAX_RANKS) {
        return FAIL(error, "a cluster cannot have %u ranks", header->ranks);
    }
    if (header->exchange_bytes < REAL_EXCHANGE_BYTES ||
        header->exchange_bytes > MOST_EXCHANGE_BYTES ||
        header->exchange_bytes % sizeof(uint32_t) != 0) {
        return FAIL(error, "exchange memory cannot have %u bytes", header->exchange_bytes);
    }
    return (header->clock_period >= LEAST_CLOCK_PS && header->clock_period <= MOST_CLOCK_PS) ||
           FAIL(error, "a cycle cannot last %" PRIu64 " ps", header->clock_period);
}

bool settings_read(const struct trace_header *header, struct cluster_config *config,
                   enum recorded_hosts *hosts, struct error *error)
{
    struct values values = {cluster_default_config(header->ranks), HOSTS_LOCAL};

    values.cluster.card.exchange_bytes = header->exchange_bytes;
    values.cluster.card.timing.clock_period = header->clock_period;
    if (!check_header(header, error) || !read_lines(header->settings, &values, error)) {
        return false;
    }
    *config = values.cluster;
    *hosts = values.hosts;
    return config->card.timing.clock_period == header->clock_period ||
           FAIL(error, "it gives two clock periods");
}
