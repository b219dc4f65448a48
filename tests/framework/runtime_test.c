#include "runtime/call.h"
#include "runtime/cpu_quota.h"
#include "runtime/pool.h"
#include "support/testing.h"

#include <sched.h>

enum { LOOP_SIZE = 40 };

static void count_visit(void *context, size_t index) {
    ((int *)context)[index]++;
}

static void visit_row(void *context, size_t index) {
    pool_run(LOOP_SIZE, count_visit, (int *)context + index * LOOP_SIZE);
}

TEST(test_pool_runs_each_nested_task_once) {
    int visits[LOOP_SIZE * LOOP_SIZE] = {};
    pool_start(5);
    for (int iteration = 0; iteration < 50; iteration++)
        pool_run(LOOP_SIZE, visit_row, visits);
    pool_stop();
    for (size_t i = 0; i < IOLENS_COUNT(visits); i++)
        assert_int_equal(visits[i], 50);
}

static iolens_status fail_from_17(iolens_host *host, void *, size_t index) {
    return index < 17 ? IOLENS_OK : host->fail(host, IOLENS_REFUSED, "task %zu", index);
}

TEST(test_parallel_for_returns_lowest_failed_index) {
    pool_start(4);
    for (int iteration = 0; iteration < 100; iteration++) {
        Call call;
        iolens_host *host = call_begin(&call, "test", nullptr, 1, 0);
        CallResult result =
            call_end(&call, host->parallel_for(host, 200, fail_from_17, nullptr), &scratch);
        assert_string_equal(result.message, "task 17");
    }
    pool_stop();
}

TEST(test_pool_cpu_count_follows_affinity) {
    cpu_set_t original_mask, single_cpu_mask;
    assert_int_equal(sched_getaffinity(0, sizeof original_mask, &original_mask), 0);
    assert_int_equal(pool_count_allowed_cpus(),
                     (size_t)fmin(CPU_COUNT(&original_mask), ceil(read_cpu_quota("/proc/self"))));
    CPU_ZERO(&single_cpu_mask);
    CPU_SET((size_t)sched_getcpu(), &single_cpu_mask);
    assert_int_equal(sched_setaffinity(0, sizeof single_cpu_mask, &single_cpu_mask), 0);
    assert_int_equal(pool_count_allowed_cpus(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof original_mask, &original_mask), 0);
}

TEST(test_cpu_quota_is_the_lowest_of_all_ancestors) {
    static const struct {
        const char *groups, *mount, *files;
        double expected;
    } CASES[] = {
        {"0::/a/b", "/ fs rw - cgroup2 none rw", "echo max 100000 >a/b/cpu.max", INFINITY},
        {"0::/a/b", "/ fs rw shared:9 - cgroup2 none rw",
         "echo 800000 100000 >a/b/cpu.max; echo 125000 50000 >a/cpu.max", 2.5},
        {"0::/", "/ fs rw - cgroup2 none rw", "echo 50000 100000 >cpu.max", 0.5},
        {"5:cpuset:/\n4:cpu,cpuacct:/a/b\n0::/", "/ fs rw - cgroup cgroup rw,cpu,cpuacct",
         "echo -1 >a/b/cpu.cfs_quota_us; echo 300 >a/cpu.cfs_quota_us;"
         "echo 100 | tee a/{,b/}cpu.cfs_period_us",
         3},
        {"4:cpu:/docker/1", "/docker/1 fs rw - cgroup cgroup rw,cpu",
         "echo 200 >cpu.cfs_quota_us; echo 100 >cpu.cfs_period_us", 2},
        {"4:cpu:/docker/12", "/docker/1 fs rw - cgroup cgroup rw,cpu",
         "echo 200 >cpu.cfs_quota_us; echo 100 >cpu.cfs_period_us", INFINITY},
    };
    assert_true(isinf(read_cpu_quota(".")));
    for (size_t i = 0; i < IOLENS_COUNT(CASES); i++) {
        write_text("cgroup", CASES[i].groups);
        write_text("mountinfo",
                   TEXT("1 0 8:1 / / rw - ext4 /dev/a rw\n2 1 0:9 %s\n", CASES[i].mount));
        run_checked("rm -rf fs; mkdir -p fs/a/b; cd fs; %s", CASES[i].files);
        assert_true(read_cpu_quota(".") == CASES[i].expected);
    }
}

TEST(test_progress_is_shown_only_on_a_terminal) {
    const char *command = "iolens run feature-selection $SOURCE/examples/logs --set cluster=ward";
    assert_contains(run_checked("TERM=xterm script -qec '%s' /dev/null", command), "cluster ward");
    assert_null(strchr(run_shell("%s", command).stderr_text, '\r'));
}

TEST_MAIN(CASE(test_pool_runs_each_nested_task_once),
          CASE(test_parallel_for_returns_lowest_failed_index),
          CASE(test_pool_cpu_count_follows_affinity),
          CASE(test_cpu_quota_is_the_lowest_of_all_ancestors),
          CASE(test_progress_is_shown_only_on_a_terminal))
