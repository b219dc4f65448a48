/* The names and options of the steps. */
#include "config/steps.h"

#include "base/string_utils.h"

static const iolens_option FILTER_OPTIONS[] = {
    {"column", IOLENS_OPTION_TEXT, nullptr, .help = "The column to test, as it was ingested"},
    {"above", IOLENS_OPTION_REAL, "", .help = "Keep values greater than this"},
    {"below", IOLENS_OPTION_REAL, "", .help = "Keep values less than this"},
    {"at_least", IOLENS_OPTION_REAL, "", .help = "Keep this value and greater ones"},
    {"at_most", IOLENS_OPTION_REAL, "", .help = "Keep this value and smaller ones"},
    {"equals", IOLENS_OPTION_TEXT_LIST, "", .help = "Keep these values"},
    {"not_equals", IOLENS_OPTION_TEXT_LIST, "", .help = "Keep all but these values"},
};

static const iolens_option COLUMNS_OPTION = {"columns", IOLENS_OPTION_TEXT_LIST, nullptr,
                                             .help = "Names, or patterns with * and ?"};

static const iolens_option LOG_OPTIONS[] = {
    {"columns", IOLENS_OPTION_TEXT_LIST, "", .help = "Names or patterns; by default all features"},
    {"target", IOLENS_OPTION_FLAG, "false", .help = "Transform the target too"},
};

static const iolens_option MISSING_OPTIONS[] = {
    {"fill", IOLENS_OPTION_TEXT, "median", "What to do with missing values in the other features",
     .choices = "median|mean|zero|drop_rows"},
    {"max_share", IOLENS_OPTION_REAL, "0.5",
     "Drop features missing in more than this share of rows", .min = 0, .max = 1},
};

static const iolens_option THRESHOLD_OPTION = {
    "threshold", IOLENS_OPTION_REAL,
    "0.8",       "Largest absolute Pearson correlation that is kept",
    .min = 0,    .max = 1};

static const iolens_option METHOD_OPTION = {
    "method", IOLENS_OPTION_TEXT, "minmax",
    "To 0..1; to mean 0 and deviation 1; or to median 0 and interquartile range 1",
    .choices = "minmax|standard|robust"};

static const char *validate_filter(const Settings *settings) {
    for (size_t i = 1; i < settings->options.count; i++)
        if (settings->values[i].source_location)
            return nullptr;
    return "filter needs a condition: above, below, at_least, at_most, equals or not_equals";
}

/* clang-format off */
const Step FILTER_STEP = {STEP_FILTER, "filter", "Keeps the rows that meet every condition",
    {FILTER_OPTIONS, IOLENS_COUNT(FILTER_OPTIONS)}, .validate = validate_filter};
const Step MISSING_STEP = {STEP_MISSING, "missing",
    "Drops mostly missing features, and fills the other missing values",
    {MISSING_OPTIONS, IOLENS_COUNT(MISSING_OPTIONS)}};

static const Step *const BUILTIN_STEPS[] = {
    &FILTER_STEP,
    &(Step){STEP_KEEP, "keep", "Keeps only these features", {&COLUMNS_OPTION, 1}},
    &(Step){STEP_DROP, "drop", "Drops these features", {&COLUMNS_OPTION, 1}},
    &(Step){STEP_CLAMP_NEGATIVE, "clamp_negative", "Sets negative features and targets to 0"},
    &(Step){STEP_LOG, "log", "Replaces x by ln(1 + x)", {LOG_OPTIONS, IOLENS_COUNT(LOG_OPTIONS)}},
    &MISSING_STEP,
    &(Step){STEP_DROP_CONSTANT, "drop_constant", "Drops features that have one value",
        .follows_default_missing = true},
    &(Step){STEP_DROP_CORRELATED, "drop_correlated",
        "Going left to right, drops features correlated with one already kept",
        {&THRESHOLD_OPTION, 1}, .follows_default_missing = true},
    &(Step){STEP_SCALE, "scale", "Gives all features one scale", {&METHOD_OPTION, 1},
        .follows_default_missing = true},
};
/* clang-format on */

const Step *find_builtin_step(const char *name) {
    for (size_t i = 0; i < IOLENS_COUNT(BUILTIN_STEPS); i++)
        if (string_equals_ignore_case(BUILTIN_STEPS[i]->name, name))
            return BUILTIN_STEPS[i];
    return nullptr;
}

const Step *find_step(Arena *arena, const Registry *registry, const char *name) {
    const Step *builtin = find_builtin_step(name);
    const Plugin *plugin = registry_find(registry, IOLENS_KIND_TRANSFORM, name);
    if (builtin || !plugin)
        return builtin;
    Step step = {STEP_PLUGIN,
                 plugin->descriptor.name,
                 plugin->descriptor.summary,
                 plugin->options,
                 .follows_default_missing = !plugin_has_flag(plugin, IOLENS_TAKES_MISSING),
                 .plugin = plugin};
    return arena_copy(arena, &step, 1, sizeof step);
}

StringList list_step_names(Arena *arena, const Registry *registry) {
    StringList names = {};
    for (size_t i = 0; i < IOLENS_COUNT(BUILTIN_STEPS); i++)
        PUSH(arena, names, BUILTIN_STEPS[i]->name);
    StringList plugin_names =
        registry ? registry_list_names(arena, registry, IOLENS_KIND_TRANSFORM) : (StringList){};
    for (size_t i = 0; i < plugin_names.count; i++)
        if (!find_builtin_step(plugin_names.items[i]))
            PUSH(arena, names, plugin_names.items[i]);
    return names;
}
