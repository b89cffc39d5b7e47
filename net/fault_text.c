#include "net/fault_text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "net/graph.h"

#define SPACES         " \t\n"
#define USUAL_LATENESS (10 * PS_PER_US)
#define MASK(key)      (1U << (key))
#define PACKET_KEYS    (MASK(KEY_FROM) | MASK(KEY_TO) | MASK(KEY_NTH) | MASK(KEY_LINK))

enum {
    USUAL_SLOWDOWN = 10
};

enum key {
    KEY_FROM,
    KEY_TO,
    KEY_NTH,
    KEY_LINK,
    KEY_BY,
    KEY_BIT,
    KEY_AT,
    KEY_FOR,
    KEY_RANK,
    KEY_FACTOR,
};

/* By their enums, and then NULL. */
static const char *const key_names[] = {"from", "to",  "nth",  "link",   "by", "bit",
                                        "at",   "for", "rank", "factor", NULL};
static const char *const action_names[] = {"drop",    "duplicate", "reorder", "delay",
                                           "corrupt", "down",      "slow",    NULL};
static const char *const class_names[] = {"any", "data", "send", "write",
                                          "ack", "nak",  "cnp",  NULL};

static const uint32_t keys_of_action[] = {
    [FAULT_DROP] = PACKET_KEYS,
    [FAULT_DUPLICATE] = PACKET_KEYS,
    [FAULT_REORDER] = PACKET_KEYS | MASK(KEY_BY),
    [FAULT_DELAY] = PACKET_KEYS | MASK(KEY_BY),
    [FAULT_CORRUPT] = PACKET_KEYS | MASK(KEY_BIT),
    [FAULT_LINK_DOWN] = MASK(KEY_LINK) | MASK(KEY_AT) | MASK(KEY_FOR),
    [FAULT_SLOW_RANK] = MASK(KEY_RANK) | MASK(KEY_FACTOR),
};

static bool uses(enum fault_action action, enum key key)
{
    return keys_of_action[action] & MASK(key);
}

static void append(struct fault_text *line, const char *format, ...) PRINTF_LIKE(2);

static void append(struct fault_text *line, const char *format, ...)
{
    const size_t length = strlen(line->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line->text + length, sizeof line->text - length, format, arguments);
    va_end(arguments);
}

/* Finds the word among those of the names that have a bit in `allowed`, or else lists them. */
static bool find_word(const char *word, const char *const *names, uint32_t allowed, uint32_t *found,
                      struct fault_text *list)
{
    *list = (struct fault_text){""};
    for (*found = 0; names[*found]; ++*found) {
        if (allowed >> *found & 1) {
            if (strcasecmp(word, names[*found]) == 0) {
                return true;
            }
            append(list, "%s%s", list->text[0] ? ", " : "", names[*found]);
        }
    }
    return false;
}

static bool parse_rank(const char *text, uint32_t *rank)
{
    struct node_name name;
    struct error ignored;

    *rank = node_name_parse(text, &name, &ignored) ? node_name_rank(&name) : NO_NODE;
    return *rank != NO_NODE;
}

static bool parse_word(const char *text, uint32_t least, uint32_t most, uint32_t *word)
{
    uint64_t number = 0;
    const bool ok = parse_size(text, &number) && number >= least && number <= most;

    *word = (uint32_t)number;
    return ok;
}

/* "3", "3-5", "3-" or "all". */
static bool parse_nth(const char *text, struct fault *fault)
{
    const char *const range = strcasecmp(text, "all") == 0 ? "1-" : text;
    char *end = NULL;

    if (!isdigit((unsigned char)*range)) {
        return false;
    }
    errno = 0;
    fault->first = strtoull(range, &end, 10);
    fault->last = fault->first;
    if (*end == '-') {
        end++;
        fault->last = isdigit((unsigned char)*end) ? strtoull(end, &end, 10) : UINT64_MAX;
    }
    return errno == 0 && *end == '\0' && fault->first >= 1 && fault->first <= fault->last;
}

static bool parse_link(const char *text, struct link_name *link)
{
    const char *const colon = strchr(text, ':');
    char sender[NODE_NAME_BYTES + 1]; /* so that a name that is too long stays so */
    struct error ignored;

    if (!colon) {
        return false;
    }
    snprintf(sender, sizeof sender, "%.*s", (int)(colon - text), text);
    return node_name_parse(sender, &link->sender, &ignored) &&
           node_name_parse(colon + 1, &link->receiver, &ignored);
}

static bool parse_value(enum key key, const char *text, struct fault *fault)
{
    const bool is_any = strcasecmp(text, "any") == 0;

    switch (key) {
    case KEY_FROM:
        return is_any || parse_rank(text, &fault->from);
    case KEY_TO:
        return is_any || parse_rank(text, &fault->to);
    case KEY_NTH:
        return parse_nth(text, fault);
    case KEY_LINK:
        return parse_link(text, &fault->link);
    case KEY_BIT:
        return is_any || parse_word(text, 0, ANY_BIT - 1, &fault->bit);
    case KEY_AT:
        return strcmp(text, "0") == 0 || parse_time(text, 0, &fault->at);
    case KEY_RANK:
        return parse_rank(text, &fault->from);
    case KEY_FACTOR:
        return parse_word(text, 1, MOST_SLOWDOWN, &fault->factor);
    default:
        return parse_time(text, 0, &fault->duration);
    }
}

static const char *wanted_by(enum key key)
{
    switch (key) {
    case KEY_FROM:
    case KEY_TO:
        return "a rank, or any";
    case KEY_NTH:
        return "a number from 1, a range such as 2-5 or 2-, or all";
    case KEY_LINK:
        return "the names of two nodes, as in r0:s0";
    case KEY_BIT:
        return "a whole number, or any";
    case KEY_RANK:
        return "a rank";
    case KEY_FACTOR:
        return "a whole number from 1 to 1000";
    default:
        return "a time of up to 10 s with its unit (ps, ns, us, ms or s), as in 5us";
    }
}

/* `seen` has a bit for each key so far. */
static bool parse_pair(char *word, struct fault *fault, uint32_t *seen, struct error *error)
{
    const char *const name = strsep(&word, "=");
    const char *const action = action_names[fault->action];
    struct fault_text keys;
    uint32_t key = 0;

    if (!word) {
        return FAIL(error, "'%.40s' is not of the form KEY=VALUE", name);
    }
    if (!find_word(name, key_names, keys_of_action[fault->action], &key, &keys)) {
        return FAIL(error, "%s has no key '%.40s'; it takes %.100s", action, name, keys.text);
    }
    if (*seen & MASK(key)) {
        return FAIL(error, "it has the key %s twice", key_names[key]);
    }
    *seen |= MASK(key);
    return parse_value(key, word, fault) ||
           FAIL(error, "%s takes %s, not '%.40s'", key_names[key], wanted_by(key), word);
}

static struct fault usual_fault(enum fault_action action)
{
    const picoseconds lateness = uses(action, KEY_BY) ? USUAL_LATENESS : 0;

    return (struct fault){
        .action = action,
        .from = ANY_RANK,
        .to = ANY_RANK,
        .first = 1,
        .last = 1,
        .duration = action == FAULT_LINK_DOWN ? NEVER : lateness,
        .bit = ANY_BIT,
        .factor = action == FAULT_SLOW_RANK ? USUAL_SLOWDOWN : 0,
    };
}

/* Cuts the text up. */
static bool parse_words(char *text, struct fault *fault, struct error *error)
{
    char *rest = NULL;
    char *word = strtok_r(text, SPACES, &rest);
    struct fault_text names;
    uint32_t found = 0;
    uint32_t seen = 0;

    if (!find_word(word ? word : "", action_names, UINT32_MAX, &found, &names)) {
        return FAIL(error, "it must start with one of %.100s", names.text);
    }
    *fault = usual_fault(found);
    word = strtok_r(NULL, SPACES, &rest);
    if (word && !strchr(word, '=') && fault->action < PACKET_FAULT_COUNT) {
        if (!find_word(word, class_names, UINT32_MAX, &found, &names)) {
            return FAIL(error, "'%.40s' is no class of packets; there are %.100s", word,
                        names.text);
        }
        fault->packets = found;
        word = strtok_r(NULL, SPACES, &rest);
    }
    for (; word; word = strtok_r(NULL, SPACES, &rest)) {
        if (!parse_pair(word, fault, &seen, error)) {
            return false;
        }
    }
    if (fault->action == FAULT_LINK_DOWN && !(seen & MASK(KEY_LINK))) {
        return FAIL(error, "down needs a link, as in link=r0:s0");
    }
    return fault->action != FAULT_SLOW_RANK || (seen & MASK(KEY_RANK)) ||
           FAIL(error, "slow needs a rank, as in rank=2");
}

bool fault_parse(const char *text, struct fault *fault, struct error *error)
{
    char *const copy = strdup(text);
    struct error cause = {"out of memory"};
    const bool ok = copy && parse_words(copy, fault, &cause);

    free(copy);
    return ok || FAIL(error, "the fault '%.100s': %s", text, cause.text);
}

bool fault_script_add(struct fault_config *faults, const char *text, struct error *error)
{
    if (faults->count == MOST_FAULTS) {
        return FAIL(error, "a script may have at most %d faults", MOST_FAULTS);
    }
    if (!fault_parse(text, &faults->script[faults->count], error)) {
        return false;
    }
    faults->count++;
    return true;
}

static void append_packets(struct fault_text *line, const struct fault *fault)
{
    append(line, " %s", class_names[fault->packets]);
    if (fault->from != ANY_RANK) {
        append(line, " from=%u", fault->from);
    }
    if (fault->to != ANY_RANK) {
        append(line, " to=%u", fault->to);
    }
    if (fault->first == 1 && fault->last == UINT64_MAX) {
        append(line, " nth=all");
        return;
    }
    append(line, " nth=%" PRIu64 "%s", fault->first, fault->last == fault->first ? "" : "-");
    if (fault->last != fault->first && fault->last != UINT64_MAX) {
        append(line, "%" PRIu64, fault->last);
    }
}

struct fault_text fault_text(const struct fault *fault)
{
    const enum fault_action action = fault->action;
    struct fault_text line = {""};

    append(&line, "%s", action_names[action]);
    if (action < PACKET_FAULT_COUNT) {
        append_packets(&line, fault);
    }
    if (uses(action, KEY_LINK) && fault->link.sender.text[0]) {
        append(&line, " link=%s:%s", fault->link.sender.text, fault->link.receiver.text);
    }
    if (uses(action, KEY_BY)) {
        append(&line, " by=%s", time_text(fault->duration).text);
    }
    if (uses(action, KEY_BIT) && fault->bit != ANY_BIT) {
        append(&line, " bit=%u", fault->bit);
    }
    if (uses(action, KEY_AT)) {
        append(&line, " at=%s", time_text(fault->at).text);
    }
    if (uses(action, KEY_FOR) && fault->duration != NEVER) {
        append(&line, " for=%s", time_text(fault->duration).text);
    }
    if (uses(action, KEY_RANK)) {
        append(&line, " rank=%u factor=%u", fault->from, fault->factor);
    }
    return line;
}

bool chance_parse(const char *text, uint32_t *chance)
{
    char *end = NULL;
    const double amount = strtod(text, &end);
    const bool is_percent = strcmp(end + strspn(end, " "), "%") == 0;
    const double parts = amount * (is_percent ? CERTAIN / 100.0 : CERTAIN);

    if (end == text || (*end != '\0' && !is_percent) || !(parts >= 0 && parts <= CERTAIN)) {
        return false;
    }
    *chance = (uint32_t)lround(parts);
    return *chance > 0 || amount == 0;
}

struct short_text chance_text(uint32_t chance)
{
    return shortest_real((double)chance / CERTAIN);
}
