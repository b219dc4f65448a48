#include "runtime/cpu_quota.h"

#include "base/paths.h"
#include "base/string_utils.h"
#include "common/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns an empty list if the file cannot be read. */
static StringList read_lines(Arena *arena, const char *directory, const char *name) {
    StringList lines = {};
    FILE *file = fopen(path_join(arena, directory, name), "re");
    if (!file)
        return lines;
    char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        PUSH(arena, lines, arena_copy_string(arena, line, strcspn(line, "\n")));
    free(line);
    fclose(file);
    return lines;
}

/* NaN for "max" and -1, which mean no limit, and for an absent field. */
static double read_field(Arena *arena, const char *directory, const char *name, size_t index) {
    StringList lines = read_lines(arena, directory, name);
    StringList fields = string_split(arena, lines.count ? lines.items[0] : "", ' ');
    double value;
    return index < fields.count && parse_number(fields.items[index], &value) && value > 0 ? value
                                                                                          : NAN;
}

static double read_group_quota(Arena *arena, const char *directory) {
    return fmin(read_field(arena, directory, "cpu.max", 0) /
                    read_field(arena, directory, "cpu.max", 1),
                read_field(arena, directory, "cpu.cfs_quota_us", 0) /
                    read_field(arena, directory, "cpu.cfs_period_us", 0));
}

static bool has_cpu_controller(Arena *arena, const char *controllers) {
    StringList names = string_split(arena, controllers, ',');
    return string_list_find(names, "cpu") < names.count;
}

/* A line of mountinfo: ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS. */
static double read_mount_quota(Arena *arena, const char *mount, const char *group, bool is_v2) {
    enum { ROOT = 3, MOUNT_POINT, MIN_FIELD_COUNT = 10 };
    StringList fields = string_split(arena, mount, ' ');
    if (fields.count < MIN_FIELD_COUNT ||
        !string_equals(fields.items[fields.count - 3], is_v2 ? "cgroup2" : "cgroup") ||
        !(is_v2 || has_cpu_controller(arena, fields.items[fields.count - 1])))
        return INFINITY;
    size_t root_length = string_equals(fields.items[ROOT], "/") ? 0 : strlen(fields.items[ROOT]);
    if (strncmp(group, fields.items[ROOT], root_length) != 0 || !strchr("/", group[root_length]))
        return INFINITY;
    double quota = INFINITY;
    const char *directory = fields.items[MOUNT_POINT];
    StringList components = string_split(arena, group + root_length, '/');
    for (size_t i = 0; i < components.count; i++) {
        directory = arena_format(arena, "%s/%s", directory, components.items[i]);
        quota = fmin(quota, read_group_quota(arena, directory));
    }
    return quota;
}

double read_cpu_quota(const char *proc_directory) {
    Arena arena = {};
    double quota = INFINITY;
    StringList groups = read_lines(&arena, proc_directory, "cgroup");
    StringList mounts = read_lines(&arena, proc_directory, "mountinfo");
    for (size_t i = 0; i < groups.count; i++) {
        /* HIERARCHY:CONTROLLERS:PATH, with no controllers in v2. */
        StringList fields = string_split(&arena, groups.items[i], ':');
        const char *group = strchr(groups.items[i], '/');
        if (fields.count < 3 || !group)
            continue;
        bool is_v2 = !*fields.items[1];
        if (!is_v2 && !has_cpu_controller(&arena, fields.items[1]))
            continue;
        for (size_t j = 0; j < mounts.count; j++)
            quota = fmin(quota, read_mount_quota(&arena, mounts.items[j], group, is_v2));
    }
    arena_free(&arena);
    return quota;
}
