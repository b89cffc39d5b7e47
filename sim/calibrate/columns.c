#include "sim/calibrate/columns.h"

#include <ctype.h>
#include <string.h>

#include "sim/settings.h"

enum {
    LONGEST_KEY = 62
};

/* Lower-case letters and digits, with a space before and after. */
struct key {
    char text[LONGEST_KEY + 4];
};

static const struct {
    const char *name;
    const char *synonyms;
} columns[] = {
    [COLUMN_OP] = {"op", " op operation collective coll call test benchmark primitive "},
    [COLUMN_RANKS] = {"ranks", " ranks nranks numranks rankcount nodes nnodes numnodes "
                               "numberofnodes numberofranks worldsize commsize np procs nprocs "
                               "processes cards fpgas devices "},
    [COLUMN_RANK] = {"rank", " rank rankid localrank "},
    [COLUMN_TYPE] = {"dtype", " type dtype datatype "},
    [COLUMN_WIRE_TYPE] = {"wire-dtype", " wiretype wiredtype "},
    [COLUMN_FUNC] = {"func", " func function redop reduction reduceop "},
    [COLUMN_ROOT] = {"root", " root "},
    [COLUMN_PLACEMENT] = {"placement", " placement memory "},
    [COLUMN_PROTOCOL] = {"protocol", " protocol proto protoc "},
    [COLUMN_RX_BUFFERS] = {"rx-buffers", " rxbuffers "},
    [COLUMN_RX_BUFFER_BYTES] = {"rx-buffer-bytes", " rxbufferbytes rxbuffersize rxbufsize "},
    [COLUMN_MAX_EAGER_BYTES] = {"max-eager-bytes", " maxeagerbytes maxeagersize eagerlimit "},
    [COLUMN_MAX_SEGMENT_BYTES] = {"max-segment-bytes", " maxsegmentbytes segmentsize "},
    [COLUMN_SPARE_BYTES] = {"spare-bytes", " sparebytes "},
    [COLUMN_BCAST_FLAT_RANKS] = {"bcast-flat-ranks", " bcastflatranks "},
    [COLUMN_REDUCE_FLAT_RANKS] = {"reduce-flat-ranks", " reduceflatranks "},
    [COLUMN_REDUCE_FLAT_BYTES] = {"reduce-flat-bytes", " reduceflatbytes "},
    [COLUMN_GATHER_FAN_IN] = {"gather-fan-in", " gatherfanin "},
    [COLUMN_GATHER_FAN_IN_BYTES] = {"gather-fan-in-bytes", " gatherfaninbytes "},
    [COLUMN_COUNT] = {"count", " count elements nelements numelements elems nelems elementcount "},
    [COLUMN_BYTES] = {"bytes", " bytes nbytes size msgsize messagesize msgbytes messagebytes "
                               "message buffersize datasize payload "},
    [COLUMN_TIME] = {"time", " time t latency lat duration elapsed elapsedtime runtime "
                             "executiontime avg average mean median avgtime averagetime meantime "
                             "mediantime avglatency averagelatency meanlatency medianlatency "
                             "tavg "},
    [COLUMN_ALGORITHM] = {"algorithm", " algorithm algo "},
    [COLUMN_FIRMWARE] = {"firmware", " firmware "},
    [COLUMN_PROFILE] = {"profile", " profile "},
    [COLUMN_STACK] = {"stack", " stack "},
    [COLUMN_STATUS] = {"status", " status "},
    [COLUMN_WRONG] = {"wrong", " wrong errors "},
};

static const char DERIVED[] = " algbw busbw algbwgbpers busbwgbpers algbwgbs busbwgbs errata ";

static const struct quantity_unit units[] = {
    {" ps picoseconds ", 1e-3, .is_time = true},
    {" ns nsec nanoseconds ", 1, .is_time = true},
    {" us usec usecs microseconds ", 1e3, .is_time = true},
    {" ms msec milliseconds ", 1e6, .is_time = true},
    {" s sec secs seconds ", 1e9, .is_time = true},
    {" cycles cycle ", 1, .is_time = true, .is_cycles = true},
    {" b byte bytes ", .factor = 1},
    {" k kb kib ", .factor = KIB},
    {" m mb mib ", .factor = MIB},
    {" g gb gib ", .factor = GIB},
};

struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

/*
 * What a character counts as, or 0 for nothing. One that is not ASCII must not vanish, or a garbled
 * microsecond would be a second.
 */
static char take_character(const char **next, const char *end)
{
    static const struct {
        const char *bytes;
        char meaning;
    } known[] = {{"µ", 'u'}, {"μ", 'u'}, {"\xB5", 'u'}};
    const unsigned char byte = (unsigned char)**next;

    for (size_t index = 0; !isascii(byte) && index < ARRAY_LENGTH(known); index++) {
        const size_t length = strlen(known[index].bytes);

        if ((size_t)(end - *next) >= length && memcmp(*next, known[index].bytes, length) == 0) {
            *next += length;
            return known[index].meaning;
        }
    }
    ++*next;
    if (!isascii(byte) || byte == '?') {
        return '?';
    }
    return (char)(isalnum(byte) ? tolower(byte) : 0);
}

static struct key key_of(struct span text)
{
    const char *const end = text.start + text.length;
    struct key key = {" "};
    size_t length = 1;

    for (const char *next = text.start; next < end && length <= LONGEST_KEY;) {
        key.text[length] = take_character(&next, end);
        length += key.text[length] != 0;
    }
    key.text[length] = ' ';
    return key;
}

bool is_among(struct span text, const char *names)
{
    return strstr(names, key_of(text).text);
}

bool has_words(struct span text)
{
    return !is_among(text, "  ");
}

const struct quantity_unit *unit_named(struct span text)
{
    const struct key key = key_of(text);

    for (size_t index = 0; index < ARRAY_LENGTH(units); index++) {
        if (strstr(units[index].names, key.text)) {
            return &units[index];
        }
    }
    return NULL;
}

const char *column_name(enum column column)
{
    return columns[column].name;
}

static enum column column_named(struct span text)
{
    const struct key key = key_of(text);

    for (enum column column = 0; column < SINGLE_COLUMN_COUNT; column++) {
        if (strstr(columns[column].synonyms, key.text)) {
            return column;
        }
    }
    return strstr(DERIVED, key.text) ? COLUMN_DERIVED : COLUMN_UNKNOWN;
}

bool is_size_column(enum column column)
{
    return column == COLUMN_BYTES || column == COLUMN_REDUCE_FLAT_BYTES ||
           column == COLUMN_GATHER_FAN_IN_BYTES ||
           (column >= COLUMN_RX_BUFFER_BYTES && column <= COLUMN_SPARE_BYTES);
}

static bool suits(enum column column, const struct quantity_unit *unit)
{
    return unit->is_time ? column == COLUMN_TIME : is_size_column(column);
}

/* As in "time_us", "Size (KiB)", "timeUs" and "latency in ms". */
static struct heading with_unit(struct span text)
{
    for (size_t cut = 0; cut < text.length; cut++) {
        const struct span name = {text.start, cut};
        struct span rest = {text.start + cut, text.length - cut};

        if (rest.length > 4 && strncasecmp(rest.start, " in ", 4) == 0) {
            rest = (struct span){rest.start + 4, rest.length - 4};
        }
        const struct quantity_unit *const unit = unit_named(rest);
        const bool counts_elements = is_among(rest, columns[COLUMN_COUNT].synonyms);

        if (!unit && !counts_elements) {
            continue;
        }
        const enum column column = cut == 0 ? COLUMN_TIME : column_named(name);

        /* "times" and "sizes" are not in seconds. */
        const bool is_plural =
            cut > 0 && rest.length == 1 && isalpha((unsigned char)rest.start[-1]);

        if (unit && !is_plural && suits(column, unit)) {
            return (struct heading){.column = column, .unit = unit};
        }
        if (column == COLUMN_BYTES && counts_elements) {
            return (struct heading){.column = COLUMN_COUNT};
        }
    }
    return (struct heading){.column = COLUMN_UNKNOWN};
}

struct heading heading_of(struct span text)
{
    const struct key key = key_of(text);

    /* Every cell is tried, in search of the next header, and most are numbers. */
    if (!isalpha((unsigned char)key.text[1])) {
        return (struct heading){.column = COLUMN_UNKNOWN};
    }
    const enum column column = column_named(text);

    if (column != COLUMN_UNKNOWN || text.length > LONGEST_KEY) {
        return (struct heading){.column = column};
    }
    if (is_among(text, " seed ")) {
        return (struct heading){.column = COLUMN_SETTING, .setting = "network_seed"};
    }
    for (size_t index = 0; settings_name(index); index++) {
        const char *const name = settings_name(index);

        if (name[0] == key.text[1] && strcmp(key.text, key_of(span_of(name)).text) == 0) {
            return (struct heading){.column = COLUMN_SETTING, .setting = name};
        }
    }
    return with_unit(text);
}
