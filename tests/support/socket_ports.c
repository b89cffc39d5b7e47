#include "tests/support/socket_ports.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/process.h"

/* From 32768 up, the kernel hands ports to outgoing connections. */
enum {
    FIRST_PORT = 20000,
    BLOCKS = (32768 - FIRST_PORT) / RESERVED_PORTS,
};

static int bind_or_close(int descriptor, const void *address, socklen_t length)
{
    assert_return_code(descriptor, errno);
    if (bind(descriptor, (const struct sockaddr *)address, length) == 0) {
        return descriptor;
    }
    close(descriptor);
    return -1;
}

static int bind_port(uint32_t port)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)port),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };
    const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int yes = 1;

    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    return bind_or_close(descriptor, &address, sizeof address);
}

/* The lock is an abstract socket, which goes with its process. */
static bool lock_block(uint32_t first)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};

    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "cclosim-test-ports-%u", first);
    return bind_or_close(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), &name, sizeof name) >= 0;
}

static bool is_block_free(uint32_t first)
{
    for (uint32_t port = first; port < first + RESERVED_PORTS; port++) {
        const int descriptor = bind_port(port);

        if (descriptor < 0) {
            return false;
        }
        close(descriptor);
    }
    return true;
}

uint32_t ports_reserve(void)
{
    for (uint32_t tried = 0; tried < BLOCKS; tried++) {
        const uint32_t first = FIRST_PORT + ((uint32_t)getpid() + tried) % BLOCKS * RESERVED_PORTS;

        if (lock_block(first) && is_block_free(first)) {
            return first;
        }
    }
    fail_msg("no %d ports in a row are free", RESERVED_PORTS);
    return 0;
}

int port_occupy(uint32_t port)
{
    const int descriptor = bind_port(port);

    assert_return_code(listen(descriptor, 1), errno);
    return descriptor;
}

struct table_row {
    bool is_listening;
    bool is_loopback;
    uint64_t port;
};

/* A row starts "0: 0100007F:157C 00000000:0000 0A": the two ends, and the state. */
static struct table_row read_row(const char *line)
{
    char address[33];
    char port[5];
    char state[3];

    if (sscanf(line, "%*s %32[0-9A-F]:%4s %*s %2s", address, port, state) != 3) {
        return (struct table_row){0};
    }
    return (struct table_row){
        .is_listening = strtoul(state, NULL, 16) == TCP_LISTEN,
        .is_loopback = strlen(address) == 8 && strtoul(address, NULL, 16) == htonl(INADDR_LOOPBACK),
        .port = strtoul(port, NULL, 16),
    };
}

static void mark_listeners(const char *path, uint32_t first, struct listeners *listeners)
{
    FILE *const table = fopen(path, "re");
    char line[256];

    if (!table) {
        return;
    }
    while (fgets(line, sizeof line, table)) {
        const struct table_row row = read_row(line);

        if (row.is_listening && row.port >= first && row.port < first + RESERVED_PORTS) {
            uint32_t *const ports =
                row.is_loopback ? &listeners->on_loopback : &listeners->elsewhere;

            *ports |= 1U << (row.port - first);
        }
    }
    fclose(table);
}

struct listeners ports_listeners(uint32_t first)
{
    struct listeners listeners = {0};

    mark_listeners("/proc/net/tcp", first, &listeners);
    mark_listeners("/proc/net/tcp6", first, &listeners);
    return listeners;
}

void port_await_closed(uint32_t port)
{
    struct patience patience = {0};

    while (ports_listeners(port).on_loopback & 1) {
        keep_waiting(&patience, "a port to close");
    }
}
