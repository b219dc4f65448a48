/* Finds the class region that contains a point. */
#include "model/model.h"

#include <math.h>

double compute_point_distance(const double *a, const double *b, size_t dimension_count) {
    double squared_distance = 0;
    for (size_t i = 0; i < dimension_count; i++)
        squared_distance += (a[i] - b[i]) * (a[i] - b[i]);
    return sqrt(squared_distance);
}

int32_t find_region_label(const Model *model, const double *point, int32_t default_label) {
    for (size_t i = 0; i < model->regions.count; i++) {
        const ClassRegion *region = &model->regions.items[i];
        if (compute_point_distance(point, region->center, model->features.count) <= region->radius)
            return region->label;
    }
    return default_label;
}
