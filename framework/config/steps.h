/* The preprocessing steps that a pipeline can name: the built-in ones and transform plugins. */
#ifndef IOLENS_CONFIG_STEPS_H
#define IOLENS_CONFIG_STEPS_H

#include "config/options.h"
#include "plugin/registry.h"

typedef enum {
    STEP_FILTER,
    STEP_KEEP,
    STEP_DROP,
    STEP_CLAMP_NEGATIVE,
    STEP_LOG,
    STEP_MISSING,
    STEP_DROP_CONSTANT,
    STEP_DROP_CORRELATED,
    STEP_SCALE,
    STEP_PLUGIN
} StepKind;

typedef struct {
    StepKind kind;
    const char *name, *summary;
    OptionTable options;          /* `STEP: VALUE` sets the first. */
    bool follows_default_missing; /* The default `missing` step runs before it. */
    const char *(*validate)(const Settings *settings); /* Optional. Returns the error, or NULL. */
    const Plugin *plugin;                              /* For STEP_PLUGIN. */
} Step;

extern const Step FILTER_STEP, MISSING_STEP;

/* Both return NULL for an unknown name. A built-in step hides a plugin of its name. */
const Step *find_builtin_step(const char *name);
const Step *find_step(Arena *arena, const Registry *registry, const char *name);
/* Only the built-in ones if `registry` is NULL. */
StringList list_step_names(Arena *arena, const Registry *registry);

/* One item of `preprocess`, with its sweeps. */
typedef struct {
    const Step *step;
    const ParameterValues *parameters; /* One for each option. */
    SettingsList variants;
} StepConfig;

typedef LIST(StepConfig) StepConfigList;

/* A step with one value for each option. */
typedef struct {
    const Step *step;
    const Settings *settings;
} StepCall;

typedef LIST(StepCall) StepCallList;

/* Reports and omits invalid items, and adds the default `missing` step. `list` may be NULL. */
StepConfigList read_steps(Diagnostics *diagnostics, const Registry *registry, const Node *list);

/* Returns NULL unless `item` is `NAME`, `NAME: VALUE` or `NAME: {OPTIONS}`. */
const Node *get_step_name(const Node *item);
/* Returns the options of such an item, as a map that read_steps accepts. */
const Node *get_step_options(Arena *arena, const Node *item);

#endif
