#include "net/capture/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "core/text.h"

enum {
    MAGIC_BYTES = 4,
};

struct capture_file {
    const char *name;
    pcap_t *pcap;
    enum link_layer link;
    uint64_t frames;
    uint64_t first_ns;
    enum trace_ending ending;
    struct error cause;
};

struct magic {
    char bytes[MAGIC_BYTES];
};

/* Reads the first bytes of a pipe, and leaves them in it. */
static bool peek_into_pipe(int input, struct magic *magic)
{
    int copy[2];

    if (pipe2(copy, O_CLOEXEC) != 0) {
        return false;
    }
    const bool is_read =
        tee(input, copy[1], MAGIC_BYTES, 0) > 0 && read(copy[0], magic->bytes, MAGIC_BYTES) > 0;

    close(copy[0]);
    close(copy[1]);
    return is_read;
}

/* Zeros, if it cannot be had. To open and close a named pipe would end its writer. */
static struct magic magic_of(const char *given_path)
{
    const char *const path = strcmp(given_path, "-") == 0 ? "/dev/stdin" : given_path;
    struct magic magic = {{0}};
    struct statfs system;
    struct stat status;
    const bool is_pipe = statfs(path, &system) == 0 && system.f_type == PIPEFS_MAGIC;
    const bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const int input = is_pipe || is_regular ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    if (input < 0) {
        return magic;
    }
    const bool is_read =
        is_pipe ? peek_into_pipe(input, &magic) : pread(input, magic.bytes, MAGIC_BYTES, 0) > 0;

    close(input);
    return is_read ? magic : (struct magic){{0}};
}

bool is_capture_file(const char *path)
{
    /* pcap in microseconds, in nanoseconds and from a patched tcpdump; and pcapng. */
    static const uint32_t known[] = {0xA1B2C3D4, 0xA1B23C4D, 0xA1B2CD34, 0x0A0D0D0A};
    const struct magic magic = magic_of(path);
    uint32_t word = 0;

    memcpy(&word, magic.bytes, sizeof word);
    for (size_t index = 0; index < ARRAY_LENGTH(known); index++) {
        if (word == known[index] || __builtin_bswap32(word) == known[index]) {
            return true;
        }
    }
    return false;
}

const char *compressor_of_file(const char *path)
{
    static const struct {
        const char *magic;
        const char *program;
    } known[] = {
        {"\x1F\x8B", "gzip"},       {"\x28\xB5\x2F\xFD", "zstd"},
        {"\xFD\x37\x7A\x58", "xz"}, {"\x04\x22\x4D\x18", "lz4"},
        {"BZh", "bzip2"},
    };
    const struct magic magic = magic_of(path);

    for (size_t index = 0; index < ARRAY_LENGTH(known); index++) {
        if (memcmp(magic.bytes, known[index].magic, strlen(known[index].magic)) == 0) {
            return known[index].program;
        }
    }
    return NULL;
}

static bool choose_link(struct capture_file *file, struct error *error)
{
    const int type = pcap_datalink(file->pcap);
    const char *const description = pcap_datalink_val_to_description(type);

    switch (type) {
    case DLT_EN10MB:
        file->link = LINK_ETHERNET;
        return true;
    case DLT_LINUX_SLL:
        file->link = LINK_COOKED_V1;
        return true;
    case DLT_LINUX_SLL2:
        file->link = LINK_COOKED_V2;
        return true;
    case DLT_RAW:
    case DLT_IPV4:
    case DLT_IPV6:
        file->link = LINK_RAW_IP;
        return true;
    default:
        return FAIL(error,
                    "%s has the link type %d (%s), and only Ethernet, Linux cooked captures and "
                    "raw IP can be read",
                    file->name, type, description ? description : "unknown");
    }
}

static bool begin(struct capture_file *file, const char *path, struct error *error)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    FILE *const stream = is_stdin ? stdin : fopen(path, "re");
    char cause[PCAP_ERRBUF_SIZE] = "";

    file->name = is_stdin ? "standard input" : path;
    if (!stream) {
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    }
    file->pcap =
        pcap_fopen_offline_with_tstamp_precision(stream, PCAP_TSTAMP_PRECISION_NANO, cause);
    if (file->pcap) {
        return choose_link(file, error);
    }
    error_set(error, "%s %s, so no frame can be read (%s)", file->name,
              feof(stream) ? "is cut off within its header" : "has no sound header of a capture",
              cause);
    if (!is_stdin) {
        fclose(stream);
    }
    return false;
}

struct capture_file *capture_file_open(const char *path, struct error *error)
{
    struct capture_file *const file = calloc(1, sizeof *file);

    if (!file) {
        error_set(error, "out of memory for reading %s", path);
        return NULL;
    }
    if (!begin(file, path, error)) {
        capture_file_close(file);
        return NULL;
    }
    return file;
}

void capture_file_close(struct capture_file *file)
{
    if (file && file->pcap) {
        pcap_close(file->pcap);
    }
    free(file);
}

const char *capture_file_link_name(const struct capture_file *file)
{
    return pcap_datalink_val_to_description(pcap_datalink(file->pcap));
}

/* Gives false, for `return end(...)`. */
static bool end(struct capture_file *file, enum trace_ending ending, const char *cause)
{
    file->ending = ending;
    error_set(&file->cause, "%s", cause);
    return false;
}

bool capture_file_next(struct capture_file *file, struct captured_frame *frame)
{
    struct pcap_pkthdr *record = NULL;
    const uint8_t *bytes = NULL;

    if (file->ending != TRACE_GOES_ON) {
        return false;
    }
    const int result = pcap_next_ex(file->pcap, &record, &bytes);

    if (result == PCAP_ERROR_BREAK) {
        return end(file, TRACE_WHOLE, "");
    }
    if (result != 1) {
        return end(file, feof(pcap_file(file->pcap)) ? TRACE_CUT_OFF : TRACE_DAMAGED,
                   pcap_geterr(file->pcap));
    }
    /* libpcap lets this pass, and would read a stretch of zeros as frames. */
    if (record->len == 0) {
        return end(file, TRACE_DAMAGED, "its record gives it a length of 0");
    }
    /* At this precision, libpcap puts nanoseconds into `tv_usec`. */
    const uint64_t ns = (uint64_t)record->ts.tv_sec * NS_PER_SECOND + (uint64_t)record->ts.tv_usec;

    if (file->frames++ == 0) {
        file->first_ns = ns;
    }
    decode_frame(file->link, bytes, record->caplen, frame);
    frame->number = file->frames;
    frame->time_ns = (int64_t)(ns - file->first_ns);
    return true;
}

enum trace_ending capture_file_ending(const struct capture_file *file, struct error *note)
{
    const struct short_text frame = grouped(file->frames + 1);

    if (file->ending == TRACE_CUT_OFF) {
        error_set(note, "%s is cut off in frame %s, or is still being written (%s)", file->name,
                  frame.text, file->cause.text);
    } else if (strstr(file->cause.text, "of the first interface")) {
        error_set(note,
                  "%s has unlike interfaces, at which libpcap stops before frame %s (%s); "
                  "`editcap -F nsecpcap` joins those of one link type",
                  file->name, frame.text, file->cause.text);
    } else if (file->ending == TRACE_DAMAGED) {
        error_set(note, "%s is damaged at frame %s (%s): all from there on is lost", file->name,
                  frame.text, file->cause.text);
    }
    return file->ending;
}
