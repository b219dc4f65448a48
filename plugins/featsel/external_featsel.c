/* Feature selector that runs an external command. */
#include "common/try.h"
#include "external/protocol.h"

#include <math.h>

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    ExternalRequest request = {selection->features,
                               "target",
                               selection->target,
                               .top = selection->top,
                               .output_description = "score per feature",
                               .output_count = selection->features->columns};
    TRY(run_external_command(host, &request, selection->scores));
    for (size_t i = 0; i < request.output_count; i++)
        if (!isnan(selection->scores[i]))
            return IOLENS_OK;
    return host->fail(host, IOLENS_REFUSED, "the command printed NaN or NA for all %zu features",
                      request.output_count);
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "external",
    .version = "1.0",
    .summary = "Scores from a command, such as a Python or R script",
    .options = EXTERNAL_OPTIONS,
    .option_count = EXTERNAL_OPTION_COUNT,
    .vtable = &VTABLE,
    .check = check_external_options,
};
