/* The exact mean silhouette (Rousseeuw 1987) with Euclidean distance. One pass over all pairs of
 * distinct rows scores many labelings, in linear memory. Noise is excluded. Undefined with fewer
 * than two clusters, or if all clusters are singletons. */
#include "label_groups.h"

#include "common/minmax.h"
#include "common/try.h"

enum { LEAVES_PER_TASK = 8, MAX_LABELINGS_PER_PASS = 256, MAX_SLOTS_PER_PASS = 1 << 15 };

typedef struct {
    iolens_labeling *const *labelings;
    const iolens_points *points;
    size_t *pass_ends; /* Per pass: the index after its last labeling. */
    size_t pass_count;
} PassSchedule;

typedef struct {
    LabelGroups groups;
    double *totals; /* Per task and labeling. */
    double progress_per_task;
} SilhouettePass;

static iolens_status score_leaves(iolens_host *host, void *shared, size_t task_index) {
    const SilhouettePass *pass = shared;
    const LabelGroups *groups = &pass->groups;
    double *coordinates, *sums;
    ALLOCATE(host, coordinates, LEAF_SIZE * (groups->dimension_count + 1));
    ALLOCATE(host, sums, LEAF_SIZE * groups->first_slots[groups->labeling_count]);
    size_t end_leaf =
        min_size(ceil_div(groups->point_count, LEAF_SIZE), (task_index + 1) * LEAVES_PER_TASK);
    for (size_t leaf = task_index * LEAVES_PER_TASK; leaf < end_leaf; leaf++)
        SELECT_KERNEL(host, silhouette_kernel)
            ->add_leaf_silhouettes(groups, leaf, coordinates, sums,
                                   pass->totals + task_index * groups->labeling_count);
    host->advance(host, pass->progress_per_task);
    return IOLENS_OK;
}

static iolens_status run_pass(iolens_host *host, void *shared, size_t pass_index) {
    const PassSchedule *schedule = shared;
    size_t first_labeling = pass_index ? schedule->pass_ends[pass_index - 1] : 0,
           labeling_count = schedule->pass_ends[pass_index] - first_labeling;
    iolens_labeling *const *labelings = schedule->labelings + first_labeling;
    SilhouettePass pass;
    TRY(label_groups_build(host, schedule->points, labelings, labeling_count, &pass.groups));
    size_t task_count = ceil_div(pass.groups.point_count, LEAVES_PER_TASK * LEAF_SIZE);
    pass.progress_per_task = 1 / (double)(task_count * schedule->pass_count);
    ALLOCATE(host, pass.totals, task_count * labeling_count);
    TRY(host->parallel_for(host, task_count, score_leaves, &pass));
    for (size_t i = 0; i < labeling_count; i++) {
        double total = 0, noise_count = pass.groups.slot_weights[pass.groups.first_slots[i]];
        double clustered_count = (double)schedule->points->all->rows - noise_count;
        for (size_t task_index = 0; task_index < task_count; task_index++)
            total += pass.totals[task_index * labeling_count + i];
        if (labelings[i]->clusters >= 2 && (double)labelings[i]->clusters < clustered_count)
            labelings[i]->score = total / clustered_count;
    }
    return IOLENS_OK;
}

static iolens_status compute_scores(iolens_host *host, const iolens_points *points,
                                    iolens_labeling *const *labelings, size_t labeling_count) {
    PassSchedule schedule = {.labelings = labelings, .points = points};
    ALLOCATE(host, schedule.pass_ends, labeling_count);
    for (size_t i = 0, pass_size = 0, slot_count = 0; i < labeling_count; i++) {
        slot_count += labelings[i]->clusters + 1;
        if (++pass_size == MAX_LABELINGS_PER_PASS || slot_count >= MAX_SLOTS_PER_PASS ||
            i + 1 == labeling_count) {
            schedule.pass_ends[schedule.pass_count++] = i + 1;
            pass_size = slot_count = 0;
        }
    }
    return host->parallel_for(host, schedule.pass_count, run_pass, &schedule);
}

static const iolens_metric_vtable VTABLE = {sizeof VTABLE, .score_many = compute_scores};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_METRIC,
    .name = "silhouette",
    .version = "1.0",
    .summary = "Mean silhouette, exact: from -1 to 1",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_TAKES_SPARSE,
    .vtable = &VTABLE,
};
