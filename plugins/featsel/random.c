/* Selects features at random, as a baseline for other selectors. */
#include <iolens/plugin.h>

static const iolens_option OPTIONS[] = {
    {"draw", IOLENS_OPTION_INTEGER, "1", "Which random choice; sweep it for several", .min = 1,
     .max = 1e6},
};

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    iolens_random random = host->random_stream(host, (uint64_t)host->integer(host, "draw"));
    for (size_t i = 0; i < selection->features->columns; i++)
        selection->scores[i] = iolens_random_unit(&random);
    return IOLENS_OK;
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "random",
    .version = "1.0",
    .summary = "Features drawn at random, as a baseline",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_IGNORES_TARGET | IOLENS_TAKES_SPARSE | IOLENS_BASELINE,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
