#include "net/capture/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <pcap/pcap.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/output.h"
#include "net/frame.h"

struct capture_writer {
    struct fabric_watcher watcher;
    const struct topology *topology;
    const struct scheduler *scheduler;
    struct nic_config nic;
    bool *listens; /* for each port, whether its sender does; NULL if no links are chosen */
    uint32_t snap_bytes;

    struct output_file file;
    pcap_dumper_t *dumper;
    int write_error; /* the first errno */
};

/* Returns how many links there are between the two. Any receiver matches NULL. */
static uint32_t listen_between(struct capture_writer *writer, const char *sender,
                               const char *receiver)
{
    const struct topology *const topology = writer->topology;
    uint32_t count = 0;

    for (uint32_t port = 0; port < 2 * topology->link_count; port++) {
        const char *const near = topology->names[port_sender(topology, port)].text;
        const char *const far = topology->names[port_receiver(topology, port)].text;

        if (strcmp(near, sender) == 0 && (!receiver || strcmp(far, receiver) == 0)) {
            writer->listens[port] = true;
            count++;
        }
    }
    return count;
}

static bool listen_at(struct capture_writer *writer, char *place, struct error *error)
{
    const struct topology *const topology = writer->topology;
    char *receiver = place + strspn(place, " ");
    const char *const sender = strsep(&receiver, ":");
    struct error cause;

    if (listen_between(writer, sender, receiver) > 0) {
        return true;
    }
    if (!receiver) {
        return FAIL(error,
                    "cannot capture at '%s': no node has that name; the cards are r0 to r%u, and "
                    "r0's switch is %s",
                    sender, topology->ranks - 1,
                    topology->names[port_receiver(topology, port_of_card(0))].text);
    }
    topology_find_port(topology, sender, receiver, &cause);
    return FAIL(error, "cannot capture at '%s:%s': %s", sender, receiver, cause.text);
}

static bool choose_links(struct capture_writer *writer, const char *links, struct error *error)
{
    char *const list = strdup(links);

    writer->listens = calloc(writer->topology->link_count, 2 * sizeof *writer->listens);
    bool ok = (list && writer->listens) || FAIL(error, "out of memory");

    for (char *rest = list; ok && rest;) {
        ok = listen_at(writer, strsep(&rest, ","), error);
    }
    free(list);
    return ok;
}

static bool is_wanted(const struct capture_writer *writer, uint32_t port, enum passage passage,
                      const struct packet *packet)
{
    if (writer->listens) {
        return writer->listens[passage == PASSAGE_LEAVES ? port : port_opposite(port)];
    }
    const bool is_from_card = port_sender(writer->topology, port) < writer->topology->ranks;

    return passage == PASSAGE_LEAVES && (is_from_card || packet_is_pfc(packet));
}

static void write_frame(struct fabric_watcher *watcher, uint32_t port, enum passage passage,
                        const struct packet *packet)
{
    struct capture_writer *const writer = CONTAINER_OF(watcher, struct capture_writer, watcher);
    const uint64_t nanoseconds = writer->scheduler->now / PS_PER_NS;
    struct frame frame;

    if (writer->write_error || !is_wanted(writer, port, passage, packet)) {
        return;
    }
    frame_build(&frame, packet, &writer->nic, writer->topology, port);
    const struct pcap_pkthdr header = {
        .ts.tv_sec = (time_t)(nanoseconds / NS_PER_SECOND),
        .ts.tv_usec = (suseconds_t)(nanoseconds % NS_PER_SECOND), /* at this precision */
        .caplen = clip(frame.length, writer->snap_bytes),
        .len = (uint32_t)frame.length,
    };

    pcap_dump((u_char *)writer->dumper, &header, frame.bytes);
    if (ferror(pcap_dump_file(writer->dumper))) {
        writer->write_error = errno;
    }
}

/* libpcap closes the stream that it writes to, so it gets one of its own. */
static bool start_dumper(struct capture_writer *writer, struct error *error)
{
    const int descriptor = fcntl(fileno(writer->file.stream), F_DUPFD_CLOEXEC, 0);
    FILE *const stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    pcap_t *const format = pcap_open_dead_with_tstamp_precision(DLT_EN10MB, (int)writer->snap_bytes,
                                                                PCAP_TSTAMP_PRECISION_NANO);

    if (stream && format) {
        writer->dumper = pcap_dump_fopen(format, stream);
    } else if (stream) {
        fclose(stream);
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    if (!writer->dumper) {
        error_set(error, "cannot write %s: %s", writer->file.name, strerror(errno));
    }
    if (format) {
        pcap_close(format);
    }
    return writer->dumper != NULL;
}

struct capture_writer *capture_writer_open(const struct capture_choices *choices,
                                           struct fabric *fabric, const struct nic_config *nic,
                                           const struct scheduler *scheduler, struct error *error)
{
    struct capture_writer *const writer = malloc(sizeof *writer);

    if (!writer) {
        error_set(error, "out of memory");
        return NULL;
    }
    *writer = (struct capture_writer){
        .watcher = {.sees = write_frame},
        .topology = fabric_topology(fabric),
        .scheduler = scheduler,
        .nic = *nic,
        .snap_bytes = choices->snap_bytes ? choices->snap_bytes : UINT16_MAX,
    };
    if ((choices->links && !choose_links(writer, choices->links, error)) ||
        !output_open(&writer->file, choices->path, error) || !start_dumper(writer, error)) {
        capture_writer_abandon(writer);
        return NULL;
    }
    fabric_watch(fabric, &writer->watcher);
    return writer;
}

bool capture_writer_finish(struct capture_writer *writer, struct error *error)
{
    if (!writer->write_error && pcap_dump_flush(writer->dumper) != 0) {
        writer->write_error = errno;
    }
    const bool ok = writer->write_error ? FAIL(error, "cannot write %s: %s", writer->file.name,
                                               strerror(writer->write_error))
                                        : output_finish(&writer->file, error);

    capture_writer_abandon(writer);
    return ok;
}

void capture_writer_abandon(struct capture_writer *writer)
{
    if (writer->dumper) {
        pcap_dump_close(writer->dumper);
    }
    output_abandon(&writer->file);
    free(writer->listens);
    free(writer);
}
