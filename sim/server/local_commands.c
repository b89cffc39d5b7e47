/* The requests of local programs: attaching, words, memory and calls. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/text.h"
#include "sim/server/attachment.h"

uint8_t *local_map_memory(struct local_command *command)
{
    if (command->memory == LINK_LOST_DESCRIPTOR) {
        error_set(&command->reply.cause, "the simulator has too many open files; see `ulimit -n`");
        server_note(command->attachment->server, NOTE_WARNING, EVERY_RANK,
                    "a program's memory is turned away: %s", strerror(EMFILE));
        return NULL;
    }
    const int seals = fcntl(command->memory, F_GET_SEALS);
    struct stat facts;

    /* Memory that shrank under us would be a crash. */
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(command->memory, &facts) != 0 ||
        (uint64_t)facts.st_size < command->request.bytes) {
        error_set(&command->reply.cause, "the request brings no sealed memory of its size");
        return NULL;
    }
    void *const data =
        mmap(NULL, command->request.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, command->memory, 0);

    if (data == MAP_FAILED) {
        error_set(&command->reply.cause, "the simulator cannot map the memory: %s",
                  strerror(errno));
        return NULL;
    }
    return data;
}

static enum cclo_status check_rank(struct local_command *command, uint32_t rank)
{
    struct server *const server = command->attachment->server;
    const uint32_t ranks = server->config.ranks;

    if (rank >= ranks) {
        return DENY(command, CCLO_INVALID, "there is no rank %u: the simulator has %u card%s", rank,
                    ranks, plural(ranks));
    }
    if (!attachments_vacate(&server->stations[rank])) {
        return DENY(command, CCLO_INVALID, "the card of rank %u is in use by process %d", rank,
                    server->stations[rank].attachment->process);
    }
    connections_track(&server->stations[rank]);
    if (programs_is_present(&server->stations[rank])) {
        return DENY(command, CCLO_INVALID, "the card of rank %u is in use through its port", rank);
    }
    return CCLO_OK;
}

static void take_station(struct attachment *attachment, struct station *station)
{
    struct ucred peer = {0};
    socklen_t length = sizeof peer;
    const uint64_t opening = attachment->server->openings++;

    getsockopt(attachment->connection, SOL_SOCKET, SO_PEERCRED, &peer, &length);
    attachment->process = peer.pid;
    attachment->station = station;
    attachment->client = (struct client){.id = ~opening, .connection = LOCAL_CONNECTION};
    station->attachment = attachment;
    connections_add(station, LOCAL_CONNECTION);
}

static enum cclo_status attach(struct local_command *command)
{
    const struct link_request *const request = &command->request;
    struct attachment *const attachment = command->attachment;
    const uint32_t cards = attachment->server->config.ranks;

    if (request->value > cards) {
        return DENY(command, CCLO_INVALID,
                    "the program has %" PRIu64 " ranks, and the simulator only %u card%s",
                    request->value, cards, plural(cards));
    }
    if (check_rank(command, request->index) != CCLO_OK) {
        return CCLO_INVALID;
    }
    struct station *const station = &attachment->server->stations[request->index];

    attachment->ranks = request->value > 0 ? (uint32_t)request->value : cards;
    if (!station->is_open || request->index >= attachment->ranks ||
        request->bytes != LINK_WINDOW_BYTES) {
        return DENY(command, CCLO_INVALID, "rank %u has no part in this program", request->index);
    }
    attachment->window = local_map_memory(command);
    if (!attachment->window) {
        return CCLO_NO_MEMORY;
    }
    take_station(attachment, station);
    command->reply.value = attachment->ranks;
    command->reply.exchange_bytes = station->card->ports.exchange.bytes;
    command->reply.slots = station_has_kernel(station) ? PLUGIN_CONTROLLER : CONTROLLER_COUNT;
    return CCLO_OK;
}

/* All or none, so that a refusal leaves the cluster as it was. */
static enum cclo_status reprogram(struct local_command *command)
{
    struct server *const server = command->attachment->server;
    const bool is_for_all = command->request.index == LINK_EVERY_RANK;
    const uint32_t first = is_for_all ? 0 : command->request.index;
    const uint32_t end = is_for_all ? server->config.ranks : first + 1;

    if (server_is_halted(server)) {
        return DENY(command, CCLO_HALTED, "the cards have halted");
    }
    for (uint32_t rank = first; rank < end; rank++) {
        if (check_rank(command, rank) != CCLO_OK) {
            return CCLO_INVALID;
        }
    }
    for (uint32_t rank = first; rank < end; rank++) {
        station_reprogram(&server->stations[rank]);
    }
    command->reply.value = end - first;
    return CCLO_OK;
}

static enum cclo_status refuse_offset(struct local_command *command)
{
    return DENY(command, CCLO_INVALID, "0x%" PRIx64 " is not a word of exchange memory",
                command->request.address);
}

static enum cclo_status read_word(struct local_command *command)
{
    uint32_t value = 0;

    if (!access_read_word(command->cluster, command->station->rank, command->request.address,
                          &value)) {
        return refuse_offset(command);
    }
    command->reply.value = value;
    return CCLO_OK;
}

static enum cclo_status write_word(struct local_command *command)
{
    return access_write_word(command->cluster, command->station->rank, command->request.address,
                             (uint32_t)command->request.value)
               ? CCLO_OK
               : refuse_offset(command);
}

static struct location location_of(const struct local_command *command)
{
    return (struct location){command->request.address, command->request.in_host != 0};
}

static enum cclo_status allocate(struct local_command *command)
{
    return access_allocate(command->cluster, command->station->rank, location_of(command),
                           command->request.bytes, command->request.value)
               ? CCLO_OK
               : DENY(command, CCLO_NO_MEMORY, "the buffer passes the 48 bits of an address");
}

static bool check_range(struct local_command *command, uint64_t most_bytes)
{
    const struct location start = location_of(command);
    const uint64_t bytes = command->request.bytes;

    return (bytes <= most_bytes && memory_contains(card_memory(command->station->card, start.host),
                                                   start.address, bytes)) ||
           FAIL(&command->reply.cause, "%" PRIu64 " bytes at 0x%" PRIx64 " are not allocated",
                bytes, start.address);
}

static enum cclo_status release(struct local_command *command)
{
    if (!check_range(command, UINT64_MAX)) {
        return CCLO_INVALID;
    }
    access_release(command->cluster, command->station->rank, location_of(command),
                   command->request.bytes);
    return CCLO_OK;
}

static enum cclo_status write_memory(struct local_command *command)
{
    if (!check_range(command, LINK_WINDOW_BYTES)) {
        return CCLO_INVALID;
    }
    return access_write_memory(command->cluster, command->station->rank, location_of(command),
                               command->attachment->window, command->request.bytes)
               ? CCLO_OK
               : DENY(command, CCLO_NO_MEMORY, "the simulator is out of memory");
}

static enum cclo_status read_memory(struct local_command *command)
{
    if (!check_range(command, LINK_WINDOW_BYTES)) {
        return CCLO_INVALID;
    }
    access_read_memory(command->cluster, command->station->rank, location_of(command),
                       command->attachment->window, command->request.bytes);
    return CCLO_OK;
}

enum cclo_status local_start(struct local_command *command, uint32_t controller,
                             const struct call_words *words, bool skips_count)
{
    struct attachment *const attachment = command->attachment;

    sharing_refresh(attachment, words);
    command->station->skips_count[controller] = skips_count;
    attachment->has_started[controller] = true;
    return calls_start(command->station, controller, words, attachment->client)
               ? CCLO_OK
               : DENY(command, CCLO_NO_MEMORY, "too many calls wait on a controller");
}

static enum cclo_status start(struct local_command *command)
{
    const uint32_t controller = command->request.index;

    if (controller >= CONTROLLER_COUNT || command->attachment->has_started[controller] ||
        (controller == PLUGIN_CONTROLLER && station_has_kernel(command->station))) {
        return DENY(command, CCLO_INVALID, "controller %u is not free", controller);
    }
    overlap_note_call(command->attachment, controller, &command->request.words);
    return local_start(command, controller, &command->request.words, false);
}

static const struct {
    local_handler *handle;
    bool is_posted;
} handlers[LINK_KIND_COUNT] = {
    [LINK_ATTACH] = {attach, false},
    [LINK_REPROGRAM] = {reprogram, false},
    [LINK_READ_WORD] = {read_word, false},
    [LINK_WRITE_WORD] = {write_word, true},
    [LINK_ALLOCATE] = {allocate, false},
    [LINK_RELEASE] = {release, true},
    [LINK_WRITE_MEMORY] = {write_memory, false},
    [LINK_READ_MEMORY] = {read_memory, false},
    [LINK_START] = {start, true},
    [LINK_WAIT] = {waits_for_call, false},
    [LINK_MEET] = {waits_for_ranks, false},
    [LINK_READ_REGISTER] = {shell_read_register, false},
    [LINK_WRITE_REGISTER] = {shell_write_register, true},
    [LINK_SHARE] = {sharing_begin, false},
    [LINK_UNSHARE] = {sharing_end, true},
    [LINK_OFFLOAD] = {sharing_offload, false},
    [LINK_SYNC] = {sharing_sync, false},
    [LINK_CLAIM_IP] = {shell_claim_ip, false},
    [LINK_FIND_IP] = {shell_find_ip, false},
    [LINK_COUNT] = {shell_count, false},
};

static bool is_in_turn(struct local_command *command)
{
    const struct link_request *const request = &command->request;

    if (request->version != LINK_VERSION) {
        return FAIL(&command->reply.cause, "the library and the simulator are of other versions");
    }
    if (command->length != sizeof *request) {
        return FAIL(&command->reply.cause, "a request has %zu bytes, not %zu", command->length,
                    sizeof *request);
    }
    return (request->kind < LINK_KIND_COUNT &&
            (request->kind > LINK_REPROGRAM) == (command->station != NULL)) ||
           FAIL(&command->reply.cause, "request %u is unknown, or out of turn", request->kind);
}

void local_carry_out(struct local_command *command)
{
    struct attachment *const attachment = command->attachment;
    const bool is_valid = is_in_turn(command);
    const bool is_posted = is_valid && handlers[command->request.kind].is_posted;

    attachment->is_blocked = false;
    command->reply.status =
        is_valid ? handlers[command->request.kind].handle(command) : CCLO_INVALID;
    if (!is_posted && attachment->held == HELD_NOTHING) {
        attachment_reply(attachment, &command->reply);
    }
    if (!is_valid || (is_posted && command->reply.status != CCLO_OK)) {
        server_note(attachment->server, NOTE_WARNING, EVERY_RANK, "a local program is dropped: %s",
                    command->reply.cause.text);
        attachment->is_broken = true;
    }
}
