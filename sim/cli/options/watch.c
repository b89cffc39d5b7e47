#include "sim/cli/options/watch.h"

#include <string.h>
#include <xxhash.h>

#include "core/file.h"
#include "net/roce.h"

struct option_spec watch_option(struct watch_values *values, size_t index)
{
    const struct option_spec options[] = {
        with_variable(
            "CCLOSIM_PCAP",
            text_option("pcap", "FILE", "capture the frames, for Wireshark", &values->pcap)),
        with_variable("CCLOSIM_PCAP_LINKS",
                      text_option("pcap-links", "LIST",
                                  "as seen there: r3, a switch, or A:B (as they leave the cards)",
                                  &values->pcap_links)),
        with_variable("CCLOSIM_PCAP_SNAP",
                      number_option("pcap-snap", "keep only so many bytes of each frame (all)",
                                    &values->pcap_snap, ETHERNET_BYTES, 256 * KIB)),
        flag_option("counters", "report each link and queue pair", &values->counters),
        text_option("plot", "FILE", "draw those counters over time, as .svg or .png",
                    &values->plot),
    };

    assert(index < ARRAY_LENGTH(options));
    return values->reads_environment ? options[index] : with_variable(NULL, options[index]);
}

static bool would_replace(const char *written, const char *path)
{
    return written && path && file_is_same_place(written, path);
}

static bool plot_spares(const struct watch_values *values, const char *path, struct error *error)
{
    struct plot_files files;

    picture_name_files(values->plot, &files);
    if (would_replace(files.paths.picture, path) || would_replace(files.paths.script, path) ||
        would_replace(files.paths.data, path)) {
        return FAIL(error, "--plot %s would write over %s", values->plot, path);
    }
    return true;
}

bool watch_options_spare(const struct watch_values *values, const char *path, struct error *error)
{
    return option_spares("pcap", values->pcap, path, error) && plot_spares(values, path, error);
}

static bool check_values(const struct watch_values *values, const struct plot_files *files,
                         struct error *error)
{
    if (!values->pcap && (values->pcap_links || values->pcap_snap)) {
        return FAIL(error, "--pcap-%s needs --pcap", values->pcap_links ? "links" : "snap");
    }
    if (values->pcap && (!values->pcap[0] || strcmp(values->pcap, "-") == 0)) {
        return FAIL(error, "--pcap needs a file or a named pipe; stdout is for the report");
    }
    if (values->plot && (!files->has_known_ending || files->terminal == PLOT_TEXT)) {
        return FAIL(error, "--plot %s does not end in .svg or .png", values->plot);
    }
    return true;
}

bool watch_options_check(const struct watch_values *values, const struct network_values *network,
                         const struct engine_values *engine_values, const struct engines *engines,
                         struct error *error)
{
    struct plot_files files;

    picture_name_files(values->plot, &files);
    return check_values(values, &files, error) && plot_spares(values, values->pcap, error) &&
           watch_options_spare(values, network->has_file ? network->topology : NULL, error) &&
           watch_options_spare(values, timing_options_file(&network->timing), error) &&
           watch_options_spare(values, engine_values->wave, error) &&
           engines_spare_plugins(engines, values->pcap, error) &&
           engines_spare_plugins(engines, files.paths.picture, error) &&
           engines_spare_plugins(engines, files.paths.script, error) &&
           engines_spare_plugins(engines, files.paths.data, error);
}

uint64_t watch_values_hash(const struct watch_values *values)
{
    const char *const links = values->pcap_links ? values->pcap_links : "";

    return values->pcap ? XXH64(links, strlen(links), values->pcap_snap) : 0;
}
