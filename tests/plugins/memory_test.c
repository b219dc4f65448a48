/* Fails the first allocation, then the second, and so on, until a call completes without a
 * failure. */
#include "ingest/input_file.h"
#include "ingest/table_builder.h"
#include "support/plugin_calls.h"

static void *(*real_alloc)(iolens_host *, size_t, size_t);
static long allocations_until_failure;

static void *alloc_with_injected_failure(iolens_host *host, size_t count, size_t item_size) {
    return allocations_until_failure-- == 0 ? nullptr : real_alloc(host, count, item_size);
}

static iolens_status read_input(iolens_host *host, const Plugin *plugin, const char *path) {
    TableBuilder builder;
    InputFile source;
    table_builder_init(&builder, plugin);
    Input input = {.path = path};
    table_builder_begin_input(&builder, &input);
    iolens_status status = input_file_open(&source, host, &input);
    if (status == IOLENS_OK)
        status = plugin->ingest.read(host, &source.input, &builder.api);
    input_file_close(&source);
    table_builder_free(&builder);
    return status;
}

static iolens_status invoke_plugin(iolens_host *host, const Plugin *plugin,
                                   const iolens_points *points) {
    iolens_selection selection = {
        sizeof selection, points->all, points->all->values, 2, (double[3]){0},
        (size_t[2]){0},   false};
    iolens_labeling labeling = {sizeof labeling, (int32_t[100]){1, 1}, .clusters = 2};
    switch (plugin->descriptor.kind) {
    case IOLENS_KIND_INGEST:
        return read_input(host, plugin,
                          string_equals(plugin->descriptor.name, "csv") ? "table" : "log");
    case IOLENS_KIND_FEATSEL:
        return plugin->featsel.select(host, &selection);
    case IOLENS_KIND_CLUSTER:
        return plugin->cluster.sweep(host, points,
                                     &(iolens_fit *){&create_test_fit(points, 3)->fit}, 1);
    default:
        return plugin->metric.score
                   ? plugin->metric.score(host, points, &labeling)
                   : plugin->metric.score_many(host, points, &(iolens_labeling *){&labeling}, 1);
    }
}

TEST(test_plugins_report_allocation_failure) {
    run_checked("gzip <\"$SOURCE/tests/data/jobs.csv\" >table; "
                "cp \"$(ls \"$SOURCE\"/examples/logs/*/*/*checkpoint* | sed -n 1p)\" log");
    const iolens_points *points = generate_random_points(&(iolens_random){12}, 100, 3);
    StringList names = string_split(&scratch,
                                    "darshan_counters darshan_phases csv distortion mutual_info "
                                    "f_regression decision_tree extra_trees "
                                    "min_max_mi kmeans gmm ward silhouette davies_bouldin",
                                    ' ');
    for (size_t i = 0; i < names.count; i++) {
        const Plugin *plugin = load_plugin(names.items[i]);
        iolens_status status = IOLENS_NO_MEMORY;
        for (long failure_index = 0; status != IOLENS_OK; failure_index++) {
            Call call;
            iolens_host *host = begin_plugin_call(
                &call, plugin, string_equals(names.items[i], "extra_trees") ? "{trees: 2}" : "{}");
            real_alloc = host->alloc;
            host->alloc = alloc_with_injected_failure;
            allocations_until_failure = failure_index;
            status = call_end(&call, invoke_plugin(host, plugin, points), &scratch).status;
            assert_int_equal(status, allocations_until_failure < 0 ? IOLENS_NO_MEMORY : IOLENS_OK);
        }
    }
}

TEST_MAIN(CASE(test_plugins_report_allocation_failure))
