/* Counts and enumerates the combinations of a pipeline's sweeps. */
#include "config/pipeline.h"

#include "base/string_utils.h"

double pipeline_count_variants(const Pipeline *pipeline) {
    double count = 1;
    for (size_t i = 0; i < pipeline->steps.count; i++)
        count *= (double)pipeline->steps.items[i].variants.count;
    return count;
}

double pipeline_count_runs(const Pipeline *pipeline) {
    double selection_count = 0, fit_count = 0;
    for (size_t i = 0; i < pipeline->selectors.count; i++)
        selection_count += (double)pipeline->selectors.items[i].variants.count;
    for (size_t i = 0; i < pipeline->clusterers.count; i++) {
        const ClustererConfig *clusterer = &pipeline->clusterers.items[i];
        fit_count += (double)clusterer->stage.variants.count * (double)clusterer->k_values.count;
    }
    return pipeline_count_variants(pipeline) * selection_count * fit_count;
}

StepCallList pipeline_get_variant_steps(Arena *arena, const Pipeline *pipeline, size_t index,
                                        const char **swept_options) {
    StepCallList calls = {};
    size_t stride = (size_t)pipeline_count_variants(pipeline);
    *swept_options = "";
    for (size_t i = 0; i < pipeline->steps.count; i++) {
        const StepConfig *config = &pipeline->steps.items[i];
        stride /= config->variants.count;
        const Settings *settings = &config->variants.items[index / stride % config->variants.count];
        PUSH(arena, calls, {config->step, settings});
        if (*settings->swept_options)
            *swept_options = string_join_nonempty(
                arena, *swept_options,
                arena_format(arena, "%s.%s", config->step->name, settings->swept_options));
    }
    return calls;
}
