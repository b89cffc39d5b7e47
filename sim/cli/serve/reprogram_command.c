/* `cclosim reprogram` */
#include <inttypes.h>

#include "core/text.h"
#include "host/launch.h"
#include "host/link/client.h"
#include "sim/cli/cli.h"
#include "sim/cli/json.h"
#include "sim/cli/options/options.h"
#include "sim/server/server.h"

static const char USAGE[] =
    "usage: cclosim reprogram [OPTIONS]\n"
    "\n"
    "Returns the cards of a running `cclosim serve` to their state at power-on, as\n"
    "loading the bitstream does. It refuses while a program uses one of them.\n";

static const char EXAMPLES[] = "  cclosim reprogram\n"
                               "  cclosim reprogram --port 6000 --rank 1\n";

static void report(uint64_t cards, bool as_json)
{
    if (as_json) {
        yajl_gen json = json_begin();

        json_boolean(json, "ok", true);
        json_number(json, "reprogrammed", cards);
        json_end(json);
    } else {
        printf("reprogrammed %" PRIu64 " card%s\n", cards, plural(cards));
    }
}

static enum exit_status reprogram(const char *server, uint32_t rank, bool as_json)
{
    const struct link_request request = {.kind = LINK_REPROGRAM, .index = rank};
    struct link link;
    struct link_reply reply;
    const bool ok = link_connect(&link, server) && link_ask(&link, request, &reply) == CCLO_OK;

    if (ok) {
        report(reply.value, as_json);
    } else {
        cli_say("%s", link.error.text);
    }
    link_close(&link);
    return ok ? EXIT_OK : EXIT_USAGE;
}

enum exit_status reprogram_command(int argc, char **argv)
{
    uint64_t port = 0;
    uint64_t rank = LINK_EVERY_RANK;
    uint64_t json = 0;
    const struct option_spec options[] = {
        with_letter('p', number_option("port", "the server's (CCLOSIM_SERVER, or else 5500)", &port,
                                       1, UINT16_MAX)),
        number_option("rank", "just this card (all)", &rank, 0, SERVER_MAX_RANKS - 1),
        flag_option("json", "report as JSON", &json),
        {0},
    };
    const enum parse_result parsed =
        options_parse(&(struct command_line){USAGE, EXAMPLES, options, NULL}, argc, argv);
    struct short_text name;

    if (parsed != PARSED) {
        return parsed == PARSE_HELPED ? EXIT_OK : EXIT_USAGE;
    }
    snprintf(name.text, sizeof name.text, "%" PRIu64, port);
    return reprogram(port > 0 ? name.text : launch_server(), (uint32_t)rank, json);
}
