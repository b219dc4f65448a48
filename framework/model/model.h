/* What is needed to assign new rows to one group's clusters. */
#ifndef IOLENS_MODEL_MODEL_H
#define IOLENS_MODEL_MODEL_H

#include "model/frame.h"
#include "model/totals.h"

typedef struct {
    const char *name;
    size_t jobs;
    Totals totals; /* Set in a model that is stored or loaded. */
} ModelCluster;

/* A ball in feature space whose rows get `label`, whatever the clusterer predicts. */
typedef struct {
    const double *center;
    double radius;
    int32_t label;
} ClassRegion;

typedef LIST(ClassRegion) ClassRegionList;

typedef struct {
    const char *group;
    ModelFeatures features;
    FittedTransforms transforms;
    LIST(ModelCluster) clusters;

    /* The clusterer's own state, and the cluster for each of its labels; -1 where it had no rows.
     * Without a plugin, a row gets the cluster of the nearest exemplar. */
    const Plugin *plugin;
    const Settings *settings;
    iolens_state fitted;
    LIST(int32_t) numbers;
    ClassRegionList regions;

    size_t exemplar_count;
    double *exemplars;
    int32_t *exemplar_labels;
    /* The distance from the nearest exemplar above which a row is novel, for clusters without
     * limits of their own. */
    double novelty_threshold;
    /* As in TransformTraits; set in a model that is stored or loaded. NaN if the file lacks it, in
     * which case `novelty_threshold` applies to every cluster. */
    double min_spread;

    /* The class of the rows that are set aside: its name or NULL, and its label. */
    const char *set_aside_name;
    int32_t set_aside_cluster;
    const char *required_column_name; /* Rows without a value there are set aside. May be NULL. */
} Model;

typedef struct {
    const Model *model;
    const Column **columns; /* NULL for one that the table lacks. */
} Projection;

/* The model's transforms must have been fitted or replayed on this table. */
Projection create_projection(Arena *arena, const Model *model, const Table *table);
/* Computes the preprocessed features of one row of the table. */
void project_row(const Projection *projection, size_t row, double *point);

double compute_point_distance(const double *a, const double *b, size_t dimension_count);
/* Returns the label of the first of model->regions that contains `point`, or `default_label`. */
int32_t find_region_label(const Model *model, const double *point, int32_t default_label);

/* Returns false, with a message, unless the table has the columns that the features need. */
bool check_feature_columns(ModelFeatures features, const Table *table);

/* Applies stored transforms to the rows of `frame`. Returns false, with a message, on failure. */
bool replay_transforms(Arena *arena, FittedTransforms transforms, const FeatureFrame *frame);

/* Takes exemplars from these rows, and sets the fallbacks and the novelty threshold. */
void fit_exemplars(Arena *arena, Model *model, const Table *table, const uint32_t *rows,
                   const int32_t *labels, size_t count);

/* `distances`, to the nearest exemplar, may be NULL. Returns false, with a message, on failure. */
bool predict_labels(const Model *model, const Table *table, const uint32_t *rows, size_t count,
                    int32_t *labels, double *distances);

#endif
