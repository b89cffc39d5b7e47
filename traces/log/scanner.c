#include "traces/log/scanner.h"

#include <assert.h>
#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "traces/log/log.h"
#include "traces/log/noise.h"

#define ONCE true

/*
 * In a pattern, spaces mean nothing. %d, %x and %f are numbers, %m is a month, %s the status of an
 * rx buffer, and %w a word that is skipped. %h is a number that the driver prints in decimal or in
 * hex; with a letter in it, it reads as 0. Text that matches as far as a | must match the rest.
 */
static const struct phrase phrases[] = {
    {"", SAID_OPTION, STAGE_START, !ONCE, 0},
    {"Arguments:", SAID_ARGUMENTS, STAGE_START, ONCE, 0},
    {"count:%d rxbuf_size:|%d seg_size:%d", SAID_SIZES, STAGE_OPENING, ONCE, 0},
    {"] rank %d size %d", SAID_PROCESS, STAGE_OPENING, ONCE, 0},
    {"local: QPN %w PSN %w VADDR %x", SAID_QUEUE, STAGE_CONFIGURING, !ONCE, 0},
    {"Eager Protocol", SAID_PROTOCOL, STAGE_READY, ONCE, 0},
    {"Rendezvous Protocol", SAID_PROTOCOL, STAGE_READY, ONCE, 1},
    {"hw nop time [ns]:%d", SAID_NOP_TIME, STAGE_READY, ONCE, 0},
    {"Start send recv test", SAID_TEST, STAGE_TESTING, ONCE, OP_SEND},
    {"Start bcast test with root %d", SAID_TEST, STAGE_TESTING, ONCE, OP_BCAST},
    {"Start scatter test with root %d", SAID_TEST, STAGE_TESTING, ONCE, OP_SCATTER},
    {"Start gather test with root %d", SAID_TEST, STAGE_TESTING, ONCE, OP_GATHER},
    {"Start allgather test", SAID_TEST, STAGE_TESTING, ONCE, OP_ALLGATHER},
    {"Start reduce test with root %d and reduce function %d", SAID_TEST, STAGE_TESTING, ONCE,
     OP_REDUCE},
    {"Start allreduce test and reduce function %d", SAID_TEST, STAGE_TESTING, ONCE, OP_ALLREDUCE},
    {"Start barrier test", SAID_TEST, STAGE_TESTING, ONCE, OP_BARRIER},
    {"Repetition %d", SAID_REPETITION, STAGE_TESTING, !ONCE, 0},
    {"durationUs:%f", SAID_DURATION, STAGE_TESTING, !ONCE, 0},
    {"%d th item is incorrect|! (%f != %f)", SAID_ITEM, STAGE_TESTING, !ONCE, 0},
    {"%d errors!", SAID_ERRORS, STAGE_TESTING, !ONCE, 0},
    {"Test is successful!", SAID_ERRORS, STAGE_TESTING, !ONCE, 0},
    {"functionality test completed successfully", SAID_VERDICT, STAGE_ENDING, ONCE, 0},
    {"functionality test failed", SAID_VERDICT, STAGE_ENDING, ONCE, 1},
    {"Host reads sent:|%d", SAID_COUNTER, STAGE_ENDING, ONCE, LOGGED_HOST_READS},
    {"Host writes sent:|%d", SAID_COUNTER, STAGE_ENDING, ONCE, LOGGED_HOST_WRITES},
    {"Card reads sent:|%d", SAID_COUNTER, STAGE_ENDING, ONCE, LOGGED_CARD_READS},
    {"Card writes sent:|%d", SAID_COUNTER, STAGE_ENDING, ONCE, LOGGED_CARD_WRITES},
    {"ROCE RX pkgs:%d", SAID_COUNTER, STAGE_ENDING, ONCE, LOGGED_PACKETS_IN},
    {"ROCE TX pkgs:%d", SAID_COUNTER, STAGE_ENDING, ONCE, LOGGED_PACKETS_OUT},

    {"PID:%d", SAID_PID, STAGE_START, ONCE, 0},
    {"[%w %m %d %d:%d:%d %d", SAID_TIME, STAGE_START, ONCE, 0},
    {"aquiring cProc", SAID_DEVICE, STAGE_OPENING, ONCE, 0},
    {"CCLO HWID:%d", SAID_IDENTITY, STAGE_OPENING, ONCE, 0},
    {"CCLO source commit (first 24b):%x", SAID_COMMIT, STAGE_OPENING, ONCE, 0},
    {"Set max eager size:|%d", SAID_LIMIT, STAGE_CONFIGURING, ONCE, FACT_EAGER_BYTES},
    {"Set max rendezvous reduce size:|%d", SAID_LIMIT, STAGE_CONFIGURING, ONCE, FACT_SPARE_BYTES},
    {"Accelerator ready!", SAID_READY, STAGE_READY, ONCE, 0},
    {"Rank %d passed last barrier", SAID_LAST_BARRIER, STAGE_TESTING, ONCE, 0},
    {"called! page_size:%d, buffer_size:%h", SAID_PAGES, STAGE_ANY, !ONCE, 0},
    {"Allocated buffer:%x, Size:%d", SAID_BUFFER, STAGE_ANY, !ONCE, 0},
    {"calling offload:", SAID_OFFLOAD, STAGE_ANY, !ONCE, 0},
    {"passed barrier after send recv test", SAID_CALL, STAGE_TESTING, !ONCE, OP_SEND},
    {"Broadcasting data from %d", SAID_CALL, STAGE_TESTING, !ONCE, OP_BCAST},
    {"Getting broadcast data from %d", SAID_CALL, STAGE_TESTING, !ONCE, OP_BCAST},
    {"Scatter data from %d", SAID_CALL, STAGE_TESTING, !ONCE, OP_SCATTER},
    {"Gather data from", SAID_CALL, STAGE_TESTING, !ONCE, OP_GATHER},
    {"Gathering data", SAID_CALL, STAGE_TESTING, !ONCE, OP_ALLGATHER},
    {"Reduce data to %d", SAID_CALL, STAGE_TESTING, !ONCE, OP_REDUCE},
    {"Reducing data", SAID_CALL, STAGE_TESTING, !ONCE, OP_ALLREDUCE},
    {"local rank:|%d number of ranks:%d", SAID_COMMUNICATOR, STAGE_ANY, !ONCE, 0},
    {"rank %d (ip|%w; session %w; max segment size %d) : - inbound seq number %d, "
     "- outbound seq number %d",
     SAID_PEER, STAGE_ANY, !ONCE, 0},
    {"Spare RX Buffer %d:|address:%w status:%s occupancy:%d/%d MPI tag:%x seq:%d src:%d",
     SAID_RX_BUFFER, STAGE_ANY, !ONCE, 0},
    {"the following error(s) occured", SAID_EXCEPTION, STAGE_ENDING, !ONCE, ENDING_ERROR},
    {"collective is already running", SAID_EXCEPTION, STAGE_ENDING, !ONCE, ENDING_HUNG},
    {"Removing CCLO object", SAID_REMOVING, STAGE_ENDING, ONCE, 0},
};

static_assert(ARRAY_LENGTH(phrases) <= MOST_PHRASES, "a stream has a bit for each phrase");

enum {
    OPTION_PHRASE = 0,
    LONGEST_WORD = 200,
};

static const char DIGITS[] = "0123456789";

static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul",
                                     "Aug", "Sep", "Oct", "Nov", "Dec", NULL};

/* By enum rx_status. Nothing is called 3. */
static const char *const statuses[] = {"NOT USED", "ENQUEUED", "RESERVED", "?", "UNKNOWN", NULL};

/* Each of these gives the end of what it has read, or NULL. */

static const char *read_whole(const char *at, int base, double *number)
{
    char *end = NULL;

    if (!(base == 16 ? isxdigit((unsigned char)*at) : isdigit((unsigned char)*at))) {
        return NULL;
    }
    *number = (double)strtoull(at, &end, base);
    return end;
}

static const char *read_if_decimal(const char *at, double *number)
{
    const char *const end = read_whole(at, 16, number);

    if (read_whole(at, 10, number) != end) {
        *number = 0;
    }
    return end;
}

static const char *read_real(const char *at, double *number)
{
    char *end = NULL;

    *number = strtod(at, &end);
    return end == at ? NULL : end;
}

static const char *read_choice(const char *at, const char *const *choices, double *number)
{
    size_t which = 0;
    const size_t length = listed_word_length(at, choices, &which);

    *number = (double)which;
    return length ? at + length : NULL;
}

static const char *read_word(const char *at)
{
    size_t length = 0;

    while (length < LONGEST_WORD && isgraph((unsigned char)at[length]) && at[length] != ';') {
        length++;
    }
    return at + length;
}

static const char *read_field(char letter, const char *at, double **numbers)
{
    switch (letter) {
    case 'd':
        return read_whole(at, 10, (*numbers)++);
    case 'x':
        return read_whole(at, 16, (*numbers)++);
    case 'h':
        return read_if_decimal(at, (*numbers)++);
    case 'f':
        return read_real(at, (*numbers)++);
    case 'm':
        return read_choice(at, months, (*numbers)++);
    case 's':
        return read_choice(at, statuses, (*numbers)++);
    default:
        return read_word(at);
    }
}

static bool is_cut_at(const char *at)
{
    static const char *const ellipses[] = {"..", "[..", "(..", "\u2026", "[\u2026", NULL};
    size_t which = 0;

    return *at == '\0' || listed_word_length(at, ellipses, &which) > 0;
}

/* Skips what clings to the end of a number, as in 64x or 1,024. */
static const char *skip_suffix(const char *at)
{
    size_t length = 0;

    while (length < LONGEST_WORD && at[length] &&
           (isalnum((unsigned char)at[length]) ||
            (strchr(".,'_+-/", at[length]) && isdigit((unsigned char)at[length + 1])))) {
        length++;
    }
    return at + length;
}

/* Whether a number that ends at `at` runs on unlike its pattern. `field` is at its letter there. */
static bool has_suffix(const char *at, const char *field)
{
    const char next = field[1 + strspn(field + 1, " |")];

    return at && strchr("dxhf", *field) && *at != next && skip_suffix(at) != at;
}

/* Whether the digits at hand end something longer, as in -5 or 1,024. A bracket or label is not. */
static bool has_prefix(const struct scanner *scanner)
{
    const char *const at = scanner->at;
    const ptrdiff_t length = at - scanner->word;

    return length > 0 && !strchr("\"()[]:!", at[-1]) && !(length == 1 && at[-1] == '\'');
}

/* Gives SCAN_END if the text is not that statement at all. Otherwise it moves `from` on. */
static enum scan_result match(const char *pattern, const char **from, double *numbers)
{
    const char *at = *from;
    const char *bad_number = NULL;
    bool is_committed = false;

    for (; *pattern; pattern++) {
        is_committed = is_committed || *pattern == '|';
        if (*pattern == ' ' || *pattern == '|') {
            continue;
        }
        const char *const start = noise_skip(at);

        if (*pattern == '%') {
            at = read_field(*++pattern, start, &numbers);
            if (has_suffix(at, pattern)) {
                bad_number = start;
                at = skip_suffix(at);
            }
        } else {
            at = *start == *pattern ? start + 1 : NULL;
        }
        if (!at && !is_committed) {
            return SCAN_END;
        }
        if (!at) {
            *from = start;
            return is_cut_at(start) || *noise_skip(read_word(start)) == '\0' ? SCAN_CUT
                                                                             : SCAN_DAMAGED;
        }
    }
    *from = bad_number ? bad_number : at;
    return bad_number ? SCAN_DAMAGED : SCAN_FOUND;
}

static void advance(struct scanner *scanner, const char *to)
{
    for (; scanner->at < to; scanner->at++) {
        scanner->line += *scanner->at == '\n';
    }
}

/* The inside of the next quoted word, or NULL. */
static const char *read_quoted(const char *at, size_t *length, const char **end)
{
    static const char *const quotes[] = {"'", "\u2018", "\u2019", "&#39;", NULL};
    size_t which = 0;

    at = noise_skip(at);
    const size_t opening = listed_word_length(at, quotes, &which);
    const char *const word = at + opening;

    for (*length = 0; opening && word[*length] && *length < 4096; (*length)++) {
        const size_t closing = listed_word_length(word + *length, quotes, &which);

        if (closing) {
            *end = word + *length + closing;
            return word;
        }
    }
    return NULL;
}

/* The letter of an option that matters here, or 0. */
static char option_letter(const char *word, size_t length)
{
    static const char *const names[][2] = {
        {"-c", "--count"},    {"-y", "--test_mode"},  {"-z", "--host_buffer"},
        {"-n", "--nruns"},    {"-b", "--rxbuf-size"}, {"-g", "--max_segment_size"},
        {"-p", "--protocol"},
    };

    for (size_t index = 0; index < 2 * ARRAY_LENGTH(names); index++) {
        const char *const name = names[index / 2][index % 2];

        if (strlen(name) == length && strncmp(word, name, length) == 0) {
            return names[index / 2][0][1];
        }
    }
    return 0;
}

static bool next_option(struct scanner *scanner, double *numbers)
{
    const char *end = NULL;
    size_t length = 0;
    char letter = 0;

    for (const char *word = read_quoted(scanner->at, &length, &end); word;
         word = read_quoted(scanner->at, &length, &end)) {
        advance(scanner, end);
        if (letter && read_whole(word, 10, &numbers[1]) == word + length) {
            numbers[0] = letter;
            return true;
        }
        letter = option_letter(word, length);
    }
    return false;
}

/* Skips noise, and takes note of tags. srun's is "0: " at the start of a line. */
static void skip_to_text(struct scanner *scanner)
{
    for (size_t length = 1; length > 0; advance(scanner, scanner->at + length)) {
        const char *const at = scanner->at;
        const size_t indent = at == scanner->text || at[-1] == '\n' ? strspn(at, " ") + 1 : 0;
        const size_t digits = indent ? strspn(at + indent - 1, DIGITS) : 0;

        if (digits > 0 && digits <= 5 && strncmp(at + indent - 1 + digits, ": ", 2) == 0) {
            scanner->tag = (uint32_t)strtoul(at, NULL, 10);
            length = indent + digits;
        } else {
            length = noise_length(at, &scanner->tag);
        }
        scanner->word = length > 0 ? at + length : scanner->word;
    }
}

static enum scan_result match_any(struct scanner *scanner, struct statement *statement)
{
    const bool is_digit = isdigit((unsigned char)*scanner->at);

    for (uint32_t index = OPTION_PHRASE + 1; index < ARRAY_LENGTH(phrases); index++) {
        const struct phrase *const phrase = &phrases[index];
        const char *at = scanner->at;

        if (phrase->pattern[0] != (is_digit ? '%' : *at)) {
            continue;
        }
        *statement = (struct statement){phrase, index, {0}, scanner->line, scanner->tag};
        const enum scan_result result = match(phrase->pattern, &at, statement->numbers);

        if (result == SCAN_END) {
            continue;
        }
        if (is_digit && has_prefix(scanner)) {
            scanner->at = scanner->word;
            return SCAN_DAMAGED;
        }
        advance(scanner, at);
        scanner->is_in_arguments = phrase->kind == SAID_ARGUMENTS;
        return result;
    }
    advance(scanner, scanner->at + (is_digit ? strspn(scanner->at, DIGITS) : 1));
    return SCAN_END;
}

struct scanner scanner_of(const char *text, size_t length)
{
    return (struct scanner){
        .text = text, .at = text, .word = text, .end = text + length, .line = 1, .tag = NO_TAG};
}

enum scan_result scanner_next(struct scanner *scanner, struct statement *statement)
{
    enum scan_result result = SCAN_END;

    *statement = (struct statement){
        &phrases[OPTION_PHRASE], OPTION_PHRASE, {0}, scanner->line, scanner->tag};
    if (scanner->is_in_arguments && next_option(scanner, statement->numbers)) {
        return SCAN_FOUND;
    }
    scanner->is_in_arguments = false;
    scanner->word = scanner->at;
    for (skip_to_text(scanner); scanner->at < scanner->end; skip_to_text(scanner)) {
        result = match_any(scanner, statement);
        if (result != SCAN_END) {
            break;
        }
    }
    return result;
}

int scanner_word_length(const struct scanner *scanner)
{
    const unsigned char *const word = (const unsigned char *)scanner->at;
    int length = 0;

    while (length < LONGEST_WORD && !isspace(word[length]) && !iscntrl(word[length])) {
        length++;
    }
    return length;
}
