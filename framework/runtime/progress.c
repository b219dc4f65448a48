#include "runtime/progress.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "common/minmax.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

static const double UPDATE_INTERVAL_SECONDS = 0.1;

static struct {
    pthread_mutex_t lock;
    bool is_visible;
    const char *stage, *plugin;
    double total_units, completed_units, start_time, last_draw_time;
} step = {.lock = PTHREAD_MUTEX_INITIALIZER};

static double get_monotonic_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void draw_status(void) {
    double fraction =
        step.total_units > 0 ? min_real(1, step.completed_units / step.total_units) : 0;
    char estimate[64] = "";
    step.last_draw_time = get_monotonic_seconds();
    if (fraction > 0) {
        double remaining_seconds =
            (step.last_draw_time - step.start_time) * (1 - fraction) / fraction;
        bool use_minutes = remaining_seconds > 120;
        snprintf(estimate, sizeof estimate, ": %.0f%%, about %.0f %s left", 100 * fraction,
                 ceil(use_minutes ? remaining_seconds / 60 : remaining_seconds),
                 use_minutes ? "min" : "s");
    }
    char line[200];
    snprintf(line, sizeof line, "%s%s%s%s", step.stage, *step.plugin ? " " : "", step.plugin,
             estimate);
    console_set_status(line);
}

void progress_begin(const char *stage, const char *plugin, double work_units) {
    step.is_visible = console_is_terminal();
    step.stage = stage;
    step.plugin = plugin;
    step.total_units = work_units;
    step.completed_units = 0;
    step.start_time = get_monotonic_seconds();
    if (step.is_visible)
        draw_status();
}

void progress_advance(double work_units) {
    if (!step.is_visible)
        return;
    pthread_mutex_lock(&step.lock);
    step.completed_units += work_units;
    if (get_monotonic_seconds() - step.last_draw_time >= UPDATE_INTERVAL_SECONDS)
        draw_status();
    pthread_mutex_unlock(&step.lock);
}

void progress_end(Arena *arena, TimingList *timings) {
    if (step.is_visible)
        console_set_status("");
    step.is_visible = false;
    size_t index = 0;
    while (index < timings->count && !(string_equals(timings->items[index].stage, step.stage) &&
                                       string_equals(timings->items[index].plugin, step.plugin)))
        index++;
    if (index == timings->count)
        PUSH(arena, *timings, {step.stage, step.plugin, 0});
    timings->items[index].seconds += get_monotonic_seconds() - step.start_time;
}
