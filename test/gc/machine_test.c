// Lays out Linux machines and containers in a directory, and checks what gc/machine.h makes of
// them.
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gc/machine.h"
#include "test/check.h"

#define MIB ((uint64_t)1 << 20)

static unsigned marking(unsigned total, unsigned efficiency) {
    return gc_machine_marking_processors((struct gc_processors){total, efficiency});
}

TEST(efficiency_cores_mark_only_to_make_up_40_percent) {
    CHECK_EQ(marking(14, 4), 10); // Apple M4 Pro.
    CHECK_EQ(marking(8, 4), 4);   // Apple M1.
    CHECK_EQ(marking(14, 10), 6); // Intel, with 2 two-thread performance cores.
    CHECK_EQ(marking(10, 8), 4);
    CHECK_EQ(marking(1, 0), 1);
    CHECK_EQ(marking(64, 0), 64);
}

TEST(this_machine_has_memory_and_processors) {
    CHECK_GE(gc_machine_physical_bytes(), 64 * MIB);
    CHECK_GE(gc_machine_cpus(""), 1);
    CHECK_GT(gc_machine_processors("").total, gc_machine_processors("").efficiency);
}

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_UNLIMITED "9223372036854771712\n"

static char root[] = "/tmp/machine-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_root(void) {
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void make_root(void) {
#ifndef __linux__
    SKIP("only Linux has /proc and cgroups");
#endif
    CHECK(mkdtemp(root) != NULL);
    CHECK_EQ(atexit(remove_root), 0);
}

static FILE *create(const char *name) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path + sizeof root, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    CHECK(file != NULL);
    return file;
}

static void put(const char *name, const char *text) {
    FILE *file = create(name);
    CHECK_GE(fputs(text, file), 0);
    CHECK_EQ(fclose(file), 0);
}

static void make_container(const char *cgroups, const char *mounts) {
    make_root();
    put("proc/self/cgroup", cgroups);
    put("proc/self/mountinfo", mounts);
}

static uint64_t limit_mib(void) {
    uint64_t bytes = 1;
    CHECK(gc_machine_cgroup_memory_limit(root, &bytes));
    CHECK_EQ(bytes % MIB, 0);
    return bytes / MIB;
}

TEST(v2_takes_the_smallest_limit_of_any_ancestor) {
    make_container("0::/pods/web/app\n", V2_MOUNT);
    put("sys/fs/cgroup/pods/other/memory.max", "1048576\n");
    put("sys/fs/cgroup/pods/web/app/memory.high", "1048576\n");
    put("sys/fs/cgroup/pods/web/app/memory.max", "max\n");
    CHECK_EQ(limit_mib(), 0);
    put("sys/fs/cgroup/pods/memory.max", "8589934592\n");
    CHECK_EQ(limit_mib(), 8192);
    put("sys/fs/cgroup/pods/web/app/memory.max", "17179869184\n");
    CHECK_EQ(limit_mib(), 8192);
    put("sys/fs/cgroup/pods/web/app/memory.max", "268435456");
    CHECK_EQ(limit_mib(), 256);
}

TEST(v1_ignores_its_huge_unlimited) {
    make_container("5:cpu,cpuacct:/elsewhere\n4:memory:/a/b\n1:name=systemd:/x\n",
                   "31 24 0:27 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                   "32 24 0:28 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", V1_UNLIMITED);
    put("sys/fs/cgroup/memory/a/b/memory.limit_in_bytes", V1_UNLIMITED);
    CHECK_EQ(limit_mib(), 0);
    put("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "1073741824\n");
    CHECK_EQ(limit_mib(), 1024);
}

TEST(hybrid_follows_the_version_that_has_the_controller) {
    make_container("4:memory:/old\n0::/new\n",
                   "30 24 0:26 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
                   "32 24 0:28 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n");
    put("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "2097152\n");
    put("sys/fs/cgroup/unified/new/memory.max", "1048576\n");
    CHECK_EQ(limit_mib(), 2);
    put("proc/self/cgroup", "0::/new\n4:memory:/old\n");
    CHECK_EQ(limit_mib(), 2);
    put("proc/self/cgroup", "4:pids:/old\n0::/new\n");
    CHECK_EQ(limit_mib(), 1);
}

TEST(a_namespace_shows_the_container_as_the_top) {
    make_container("0::/\n", V2_MOUNT);
    put("sys/fs/cgroup/memory.max", "2147483648\n");
    CHECK_EQ(limit_mib(), 2048);
    put("proc/self/cgroup", "0::/../moved\n");
    put("sys/fs/moved/memory.max", "1048576\n");
    CHECK_EQ(limit_mib(), 0);
}

TEST(a_mount_may_hold_only_part_of_the_hierarchy) {
    make_container("4:memory:/docker/abc/job\n",
                   "31 24 0:28 /docker/ab /mnt/other rw - cgroup cgroup rw,memory\n"
                   "32 24 0:28 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
    put("sys/fs/cgroup/memory/docker/abc/memory.limit_in_bytes", "1048576\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "8388608\n");
    CHECK_EQ(limit_mib(), 8);
    put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "4194304\n");
    CHECK_EQ(limit_mib(), 4);
}

TEST(a_mount_is_found_anywhere_and_after_long_lines) {
    make_container("0::/a:b c\n", "");
    FILE *mounts = create("proc/self/mountinfo");
    (void)fprintf(mounts, "20 1 0:20 / / rw - overlay overlay rw,lowerdir=%020000d\n", 0);
    (void)fputs("broken - cgroup2 \n30 24 0:26 / /my\\040groups rw - cgroup2 none rw\n", mounts);
    CHECK_EQ(fclose(mounts), 0);
    put("my groups/a:b c/memory.max", "3145728\n");
    CHECK_EQ(limit_mib(), 3);
}

TEST(an_unlisted_mount_is_sought_in_the_usual_place) {
    make_container("4:memory:/docker/abc\n", "");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5242880\n");
    CHECK_EQ(limit_mib(), 5);
}

TEST(absent_empty_and_garbled_files_set_no_limit) {
    make_root();
    CHECK_EQ(limit_mib(), 0);
    put("proc/self/cgroup", "\nnonsense\n0::/a\n");
    CHECK_EQ(limit_mib(), 0);
    put("sys/fs/cgroup/memory.max", "7340032\n");
    const char *texts[] = {"", "\n", "12abc\n", "-1\n", "99999999999999999999999999999999999999\n"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        put("sys/fs/cgroup/a/memory.max", texts[i]);
        CHECK_EQ(limit_mib(), 7);
    }
}

TEST(a_failed_read_keeps_the_last_limit) {
    make_container("0::/a\n", V2_MOUNT);
    put("sys/fs/cgroup/a/memory.max/makes-it-a-directory", "");
    uint64_t bytes = 42;
    CHECK(!gc_machine_cgroup_memory_limit(root, &bytes));
    CHECK_EQ(bytes, 42);
}

// The count with no quota, which only the affinity mask bounds.
static unsigned unlimited_cpus(void) {
    unsigned cpus = gc_machine_cpus(root);
    if (cpus < 2)
        SKIP("a quota cannot be told from an affinity mask of one CPU");
    return cpus;
}

TEST(v2_quotas_round_up_and_count_ancestors) {
    make_container("0::/a/b\n", V2_MOUNT);
    unsigned all = unlimited_cpus();
    put("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    CHECK_EQ(gc_machine_cpus(root), all);
    put("sys/fs/cgroup/a/b/cpu.max", "1000000000 1000\n");
    CHECK_EQ(gc_machine_cpus(root), all);
    put("sys/fs/cgroup/a/b/cpu.max", "200000 100000\n");
    CHECK_EQ(gc_machine_cpus(root), 2);
    put("sys/fs/cgroup/a/b/cpu.max", "100001 100000\n");
    CHECK_EQ(gc_machine_cpus(root), 2);
    put("sys/fs/cgroup/a/cpu.max", "100000 100000\n");
    CHECK_EQ(gc_machine_cpus(root), 1);
    put("sys/fs/cgroup/a/cpu.max", "1000 100000\n");
    CHECK_EQ(gc_machine_cpus(root), 1);
    put("sys/fs/cgroup/a/cpu.max", "1000 0\n");
    CHECK_EQ(gc_machine_cpus(root), 2);
}

TEST(v1_quotas_are_not_taken_from_a_controller_of_similar_name) {
    make_container("3:cpu,cpuacct:/a\n2:cpuset:/b\n",
                   "30 24 0:26 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
                   "31 24 0:27 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n");
    unsigned all = unlimited_cpus();
    put("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "-1\n");
    CHECK_EQ(gc_machine_cpus(root), all);
    put("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "75000\n");
    CHECK_EQ(gc_machine_cpus(root), 2);
    put("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "50000\n");
    CHECK_EQ(gc_machine_cpus(root), 1);
}

TEST(an_affinity_mask_below_the_quota_wins) {
    make_container("0::/\n", V2_MOUNT);
    put("sys/fs/cgroup/cpu.max", "200000 100000\n");
#ifdef __linux__
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK_EQ(sched_setaffinity(0, sizeof one, &one), 0);
#endif
    CHECK_EQ(gc_machine_cpus(root), 1);
}

// Lists processors 0 to count - 1, without `offline`.
static void put_stat(int count, int offline) {
    FILE *stat = create("proc/stat");
    (void)fputs("cpu  1 2 3 4 5 6 7 8 9 0\n", stat);
    for (int i = 0; i < count; i++)
        if (i != offline)
            (void)fprintf(stat, "cpu%d 1234567 0 7654321 123456789 4321 0 1234 0 0 0\n", i);
    (void)fprintf(stat, "intr %030000d\nctxt 5\n", 0);
    CHECK_EQ(fclose(stat), 0);
}

static void put_capacities(int first, int last, const char *capacity) {
    for (int i = first; i <= last; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "sys/devices/system/cpu/cpu%d/cpu_capacity", i);
        put(name, capacity);
    }
}

TEST(a_long_proc_stat_is_counted_to_its_end) {
    make_root();
    CHECK_GE(gc_machine_processors(root).total, 1);
    put_stat(4096, 7);
    CHECK_EQ(gc_machine_processors(root).total, 4095);
    CHECK_EQ(gc_machine_processors(root).efficiency, 0);
}

TEST(intel_efficiency_cores_need_both_lists) {
    make_root();
    put_stat(14, -1);
    put("sys/devices/cpu_core/cpus", "0-1,4,6\n");
    put("sys/devices/cpu_atom/cpus", "\n");
    CHECK_EQ(gc_machine_processors(root).efficiency, 0);
    // Low-power cores are in neither list.
    put("sys/devices/cpu_atom/cpus", "2-3,5,7-11\n");
    CHECK_EQ(gc_machine_processors(root).efficiency, 10);
    CHECK_EQ(gc_machine_marking_processors(gc_machine_processors(root)), 6);
    put_stat(14, 13);
    CHECK_EQ(gc_machine_processors(root).efficiency, 9);
}

TEST(only_the_lowest_capacity_under_three_quarters_is_efficiency) {
    make_root();
    put_stat(8, -1);
    put_capacities(0, 1, "1024\n");
    put_capacities(2, 7, "768\n");
    CHECK_EQ(gc_machine_processors(root).efficiency, 0);
    put_capacities(2, 7, "767\n");
    CHECK_EQ(gc_machine_processors(root).efficiency, 6);
    put_capacities(4, 6, "300\n");
    CHECK_EQ(gc_machine_processors(root).efficiency, 3);
}
