/* Scores each feature by its mutual information with the target, in O(n log n) per feature. */
#include "numeric/association.h"

static const iolens_option OPTIONS[] = {
    {"neighbors", IOLENS_OPTION_INTEGER, "3", "More give less variance and more bias", .min = 1,
     .max = MAX_NEIGHBORS},
};

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    return estimate_mutual_information(host, selection->features, selection->target,
                                       (size_t)host->integer(host, "neighbors"), selection->scores);
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "mutual_info",
    .version = "1.0",
    .summary = "Mutual information with the target (Kraskov estimator)",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
