/* The CPU bandwidth limit of this process's control group, as containers and systemd set it. */
#ifndef IOLENS_RUNTIME_CPU_QUOTA_H
#define IOLENS_RUNTIME_CPU_QUOTA_H

/* The lowest quota of the group and its ancestors in cgroup v1 or v2, in CPUs; INFINITY if there is
 * none. `proc_directory` has the files cgroup and mountinfo, as /proc/self does. */
double read_cpu_quota(const char *proc_directory);

#endif
