#include "config/keys.h"

#include "base/string_utils.h"

static const iolens_option OUTPUT_OPTIONS[] = {
    [OUTPUT_KEY_LABELS] = {"labels", IOLENS_OPTION_TEXT, "best", "Whose labels to write",
                           .choices = "best|all"},
    [OUTPUT_KEY_PATHS_IN_REPORT] = {"paths_in_report", IOLENS_OPTION_FLAG, "false",
                                    .help = "Show paths in the report"},
};
const OptionTable OUTPUT_KEYS = {OUTPUT_OPTIONS, IOLENS_COUNT(OUTPUT_OPTIONS)};

/* NOLINTBEGIN(*-invalid-enum-default-initialization): plugin_kind 0 means no plugin. */
/* clang-format off */
static const PipelineKey TOP_LEVEL_KEYS[] = {
    {{"name", IOLENS_OPTION_TEXT, "", .help = "Names the default output directory"},
        .is_stored = true},
    {{"seed", IOLENS_OPTION_INTEGER, "1", "Seeds every random choice", .min = 0, .max = 0x1p53},
        .form = KEY_FORM_VALUE},
    {{.name = "ingest"}, KEY_FORM_PLUGIN, IOLENS_KIND_INGEST, "auto", .is_stored = true},
    {{.name = "join"}, KEY_FORM_PLUGIN_LIST, IOLENS_KIND_INGEST, "auto", &JOIN_KEYS,
        .is_stored = true},
    {{"target", IOLENS_OPTION_TEXT, "", .help = "The column that selectors explain"},
        .needs_cluster = true},
    {{"group_by", IOLENS_OPTION_TEXT, "", .help = "A column, or day, week or month"},
        .needs_cluster = true, .is_stored = true},
    {{.name = "preprocess"}, KEY_FORM_STEP_LIST, IOLENS_KIND_TRANSFORM,
        .needs_cluster = true, .is_stored = true},
    {{.name = "select"}, KEY_FORM_PLUGIN_LIST, IOLENS_KIND_FEATSEL, "all", .needs_cluster = true},
    {{.name = "cluster"}, KEY_FORM_PLUGIN_LIST, .plugin_kind = IOLENS_KIND_CLUSTER},
    {{.name = "metrics"}, KEY_FORM_PLUGIN_LIST, IOLENS_KIND_METRIC, .needs_cluster = true},
    {{"rank_by", IOLENS_OPTION_TEXT, "", .help = "The metric that picks the best run"},
        .needs_cluster = true},
    {{"elbow", IOLENS_OPTION_TEXT, "", .help = "A metric whose elbow bears on the choice of k"},
        .needs_cluster = true},
    {{"pin_k", IOLENS_OPTION_INTEGER, "", "The k to take", .min = 1, .max = 1e6},
        KEY_FORM_VALUE_PER_GROUP, .needs_cluster = true},
    {{"max_k", IOLENS_OPTION_INTEGER, "0", "Ranges of k may grow up to this; 0 for fixed ranges",
        .min = 0, .max = 1000}, .needs_cluster = true},
    {{"prefer_density", IOLENS_OPTION_REAL, "0",
        "Prefer a density clustering whose share of noise is below this", .min = 0, .max = 1},
        .needs_cluster = true},
    {{.name = "compare"}, KEY_FORM_MAP_OR_FLAG, .subkeys = &COMPARE_KEYS, .needs_cluster = true},
    {{"sample", IOLENS_OPTION_INTEGER, "0", "The most jobs of a group that methods see; 0 for all",
        .min = 0, .max = 2e9}, .needs_cluster = true},
    {{.name = "analysis"}, KEY_FORM_PLUGIN_LIST, .plugin_kind = IOLENS_KIND_ANALYSIS},
    {{.name = "output"}, KEY_FORM_MAP, .subkeys = &OUTPUT_KEYS},
    {{"plugin_dirs", IOLENS_OPTION_TEXT_LIST, "", .help = "Additional plugin directories"},
        .form = KEY_FORM_VALUE},
};
/* clang-format on */
/* NOLINTEND(*-invalid-enum-default-initialization) */
const PipelineKeyTable PIPELINE_KEYS = {TOP_LEVEL_KEYS, IOLENS_COUNT(TOP_LEVEL_KEYS)};

const PipelineKey *find_pipeline_key(PipelineKeyTable keys, const char *name) {
    for (size_t i = 0; i < keys.count; i++)
        if (string_equals_ignore_case(keys.items[i].option.name, name))
            return &keys.items[i];
    return nullptr;
}

StringList list_pipeline_key_names(Arena *arena, bool only_stored) {
    StringList names = {};
    for (size_t i = 0; i < PIPELINE_KEYS.count; i++)
        if (!only_stored || PIPELINE_KEYS.items[i].is_stored)
            PUSH(arena, names, PIPELINE_KEYS.items[i].option.name);
    return names;
}

OptionValue read_key_value(Diagnostics *diagnostics, const Node *map, PipelineKeyTable keys,
                           const char *name) {
    const PipelineKey *key = find_pipeline_key(keys, name);
    return key ? read_single_value(diagnostics, map, key->option) : (OptionValue){};
}
