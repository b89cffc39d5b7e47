#include "sim/cli/report/fault_json.h"

void json_errata(yajl_gen json, const char *key, errata_set set)
{
    json_array(json, key);
    for (enum erratum erratum = 0; erratum < ERRATUM_COUNT; erratum++) {
        if (errata_has(set, erratum)) {
            json_string(json, NULL, errata[erratum].name);
        }
    }
    yajl_gen_array_close(json);
}

void json_findings(yajl_gen json, const struct findings *findings)
{
    json_array(json, "findings");
    for (size_t index = 0; index < findings->kept.count; index++) {
        const struct finding *const finding = &findings->kept.items[index];

        json_object(json, NULL);
        json_string(json, "monitor", monitor_names[finding->monitor]);
        json_number(json, "rank", finding->rank);
        json_number(json, "cycle", finding->when);
        json_string(json, "text", finding->what.text);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    json_number(json, "finding_count", findings->total);
}
