/*
 * Finds what ACCL's driver and its Coyote test program print, in any text. Line breaks, colour
 * codes, Markdown and mpirun's tags may stand anywhere but inside a number.
 */
#ifndef TRACES_LOG_SCANNER_H
#define TRACES_LOG_SCANNER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_TAG UINT32_MAX

/* The comments give the numbers of a statement. */
enum statement_kind {
    /* The program's stdout. */
    SAID_ARGUMENTS,
    SAID_OPTION,     /* its letter, value */
    SAID_SIZES,      /* count, rxbuf_size, seg_size */
    SAID_PROCESS,    /* rank, ranks */
    SAID_QUEUE,      /* an address in the process */
    SAID_PROTOCOL,   /* `detail` is 1 for rendezvous */
    SAID_NOP_TIME,   /* nanoseconds */
    SAID_TEST,       /* `detail` is the operation; root and function, where it has them */
    SAID_REPETITION, /* its number */
    SAID_DURATION,   /* microseconds */
    SAID_ITEM,       /* position from 1, what it is, what it should be */
    SAID_ERRORS,     /* how many; none for a test that is successful */
    SAID_VERDICT,    /* `detail` is 1 for failure */
    SAID_COUNTER,    /* `detail` is the enum logged_kind; value */

    /* Its stderr. */
    SAID_PID,  /* the process id */
    SAID_TIME, /* month from 0, day, hour, minute, second, year */
    SAID_DEVICE,
    SAID_IDENTITY, /* the identity word */
    SAID_COMMIT,   /* its first 24 bits */
    SAID_LIMIT,    /* `detail` is the enum fact_name; bytes */
    SAID_READY,
    SAID_LAST_BARRIER, /* rank */
    SAID_PAGES,        /* bytes of a page, and of a new buffer */
    SAID_BUFFER,       /* address, bytes */
    SAID_OFFLOAD,
    SAID_CALL,         /* `detail` is the operation; its root, if that is printed */
    SAID_COMMUNICATOR, /* rank, ranks */
    SAID_PEER,         /* peer, segment bytes, inbound, outbound */
    SAID_RX_BUFFER,    /* index, status, length, bytes, tag, sequence number, source */
    SAID_EXCEPTION,    /* `detail` is the enum ending */
    SAID_REMOVING,
};

/* How far a process has come when it prints something. */
enum stage {
    STAGE_ANY, /* up to the end of the tests */
    STAGE_START,
    STAGE_OPENING,
    STAGE_CONFIGURING,
    STAGE_READY,
    STAGE_TESTING,
    STAGE_ENDING,
};

struct phrase {
    const char *pattern;
    enum statement_kind kind;
    enum stage stage;
    bool is_once; /* a process prints it at most once */
    uint32_t detail;
};

enum {
    MOST_PHRASES = 64,
    MOST_NUMBERS = 7,
};

struct statement {
    const struct phrase *phrase;
    uint32_t phrase_index;        /* below MOST_PHRASES */
    double numbers[MOST_NUMBERS]; /* 0 where it has no more */
    uint32_t line;
    uint32_t tag; /* the rank that mpirun or srun put before it */
};

enum scan_result {
    SCAN_FOUND,
    SCAN_CUT,     /* a statement with values stops at an ellipsis, or where the text ends */
    SCAN_DAMAGED, /* such a statement goes on with something else, or a number is not plain */
    SCAN_END,
};

struct scanner {
    const char *text;
    const char *at;
    const char *word; /* where the text began that runs up to `at` with no break or statement */
    const char *end;  /* a zero byte */
    uint32_t line;
    uint32_t tag;
    bool is_in_arguments;
};

struct scanner scanner_of(const char *text, size_t length);
enum scan_result scanner_next(struct scanner *scanner, struct statement *statement);

/* How long the printable word at `at` is, for quoting what is damaged. */
int scanner_word_length(const struct scanner *scanner);

static inline bool is_on_stderr(const struct statement *statement)
{
    return statement->phrase->kind >= SAID_PID;
}

#endif
