// Exercises the collector in one of several ways and prints what it saw, as lines of numbers.
// The tests beside it run it under different options and compare.
#include <dirent.h>
#include <errno.h>
#include <gc.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include "gc/collector.h"
#include "gc/marks.h"

#define ITEM_BYTES 1023 // A KiB, with or without padding.
#define OBJECTS 1000

static void *volatile root;

static size_t number(const char *word) {
    return strtoull(word, NULL, 10);
}

static size_t mapped_bytes(void) {
    return GC_get_heap_size();
}

// Fills a rooted table, calling `after_each` as it goes.
static void keep(size_t mib, bool scanned, void (*after_each)(void)) {
    void **table = (void **)gc_alloc(mib * 1024 * sizeof *table);
    root = table;
    for (size_t i = 0; i < mib * 1024; i++) {
        table[i] = scanned ? gc_alloc(ITEM_BYTES) : gc_alloc_atomic(ITEM_BYTES);
        if (after_each != NULL)
            after_each();
    }
}

// steady MIB scanned|atomic CYCLES: with MIB live, the KiB of garbage that each cycle takes; then
// the heap in KiB.
static void steady(char **arguments) {
    keep(number(arguments[0]), strcmp(arguments[1], "scanned") == 0, NULL);
    for (size_t cycle = 0; cycle < number(arguments[2]); cycle++) {
        size_t kib = 0;
        for (GC_word before = GC_get_gc_no(); GC_get_gc_no() == before; kib++)
            (void)gc_alloc_atomic(ITEM_BYTES);
        printf("%zu ", kib);
    }
    printf("\n%zu\n", mapped_bytes() / 1024);
}

static void print_heap_if_changed(void) {
    static size_t last;
    if (mapped_bytes() != last)
        printf("%zu ", (last = mapped_bytes()) / 1024);
}

// grow MIB: each size in KiB that the heap takes on the way to MIB live; then the collections.
static void grow(char **arguments) {
    keep(number(arguments[0]), false, print_heap_if_changed);
    printf("\n%lu\n", (unsigned long)GC_get_gc_no());
}

// refills STEP...: a step is "collect" or BYTESxCOUNT. For each of the latter, a line with the
// bytes that the thread drew from the shared heap each time that it went there.
static void refills(char **steps) {
    for (; *steps != NULL; steps++) {
        const char *times = strchr(*steps, 'x');
        if (times == NULL) {
            gc_collect();
            continue;
        }
        for (size_t i = 0; i < number(times + 1); i++) {
            size_t before = GC_get_total_bytes();
            root = gc_alloc(number(*steps));
            if (GC_get_total_bytes() != before)
                printf("%zu ", GC_get_total_bytes() - before);
        }
        puts("");
    }
}

// spacing BYTES: the least distance between two objects of that size.
static void spacing(char **arguments) {
    GC_disable();
    uintptr_t least = UINTPTR_MAX;
    uintptr_t last = 0;
    for (int i = 0; i < 64; i++) {
        uintptr_t next = (uintptr_t)gc_alloc_atomic(number(arguments[0]));
        uintptr_t distance = next > last ? next - last : last - next;
        least = distance < least ? distance : least;
        last = next;
    }
    printf("%" PRIuPTR "\n", least);
}

// end-pointers: how many of 1000 objects a pointer just past the end keeps alive.
static void end_pointers(char **arguments) {
    (void)arguments;
    char **ends = (char **)gc_alloc(OBJECTS * sizeof *ends);
    void **links = (void **)gc_alloc_atomic(OBJECTS * sizeof *links);
    root = ends;
    for (int i = 0; i < OBJECTS; i++) {
        links[i] = gc_alloc(16);
        ends[i] = (char *)links[i] + 16;
        GC_general_register_disappearing_link(&links[i], links[i]);
        (void)gc_alloc(16); // What that pointer keeps instead, without padding.
    }
    gc_collect();
    int alive = 0;
    for (int i = 0; i < OBJECTS; i++)
        alive += links[i] != NULL;
    printf("%d\n", alive);
}

// moved BYTES: the bytes freed when realloc moves an object of that size.
static void moved(char **arguments) {
    size_t bytes = number(arguments[0]);
    GC_disable();
    char *object = memset(gc_alloc(bytes), 'x', bytes);
    char *larger = gc_realloc(object, 8 * bytes);
    if (larger == object || larger[bytes - 1] != 'x')
        abort();
    printf("%zu\n", GC_get_expl_freed_bytes_since_gc());
}

// marks: the first bytes of the marks of a block that is full of live 64-byte objects.
static void marks(char **arguments) {
    (void)arguments;
    size_t count = 8 * GC_BLOCK_BYTES / 64;
    void **table = (void **)gc_alloc(count * sizeof *table);
    root = table;
    for (size_t i = 0; i < count; i++)
        table[i] = gc_alloc(63);
    gc_collect();
    const uint8_t *bytes = (const uint8_t *)gc_marks.live +
                           gc_heap_block_of(table[count / 2]) * GC_MARKS_BYTES_PER_BLOCK;
    for (int i = 0; i < 8; i++)
        printf("%d ", bytes[i]);
    puts("");
}

// More than a prefetching marker takes from its stack at once.
#define TEETH 50

// A tooth's only word points to the node that holds it.
static void **new_comb(size_t nodes, size_t link) {
    void **head = NULL;
    for (size_t i = 0; i < nodes; i++) {
        void **node = (void **)gc_alloc((TEETH + 1) * sizeof *node);
        for (size_t field = 0; field <= TEETH; field++) {
            node[field] = field == link ? (void *)head : gc_alloc(sizeof(void *));
            if (field != link)
                *(void **)node[field] = node;
        }
        head = node;
    }
    return head;
}

static size_t count_intact(void **head, size_t link) {
    size_t intact = 0;
    for (void **node = head; node != NULL; node = (void **)node[link]) {
        size_t teeth = 0;
        for (size_t field = 0; field <= TEETH; field++)
            teeth += field != link && *(void **)node[field] == node;
        intact += teeth == TEETH;
    }
    return intact;
}

// combs NODES: collects two lists, one with each node's link before its other pointers and one with
// it after them, so that one fills the mark stack. Reuses what was freed, and counts intact nodes.
static void combs(char **arguments) {
    size_t nodes = number(arguments[0]);
    void **link_first = new_comb(nodes, 0);
    void **link_last = new_comb(nodes, TEETH);
    gc_collect();
    for (int i = 0; i < 8; i++)
        root = new_comb(nodes, 0);
    printf("%zu\n", count_intact(link_first, 0) + count_intact(link_last, TEETH));
}

// shunned: plants a false pointer in the middle of 8192 free blocks, fills the heap, and lists the
// blocks that no object got, by their distance from that pointer.
static void shunned(char **arguments) {
    (void)arguments;
    enum { REACH = 3000 };
    static bool taken[2 * REACH];
    size_t middle = gc_heap.blocks + 4096;
    GC_expand_hp(8192 * GC_BLOCK_BYTES);
    root = gc_heap_address(middle);
    gc_collect();
    gc_collect();
    GC_disable();
    for (int i = 0; i < 9000; i++) {
        size_t index = gc_heap_block_of(gc_alloc(GC_BLOCK_BYTES - 16)) - (middle - REACH);
        if (index < 2 * REACH)
            taken[index] = true;
    }
    for (int i = 0; i < 2 * REACH; i++)
        if (!taken[i])
            printf("%d ", i - REACH);
    puts("");
}

#ifdef __linux__
static bool is_prefaulter(const char *task) {
    char text[300];
    snprintf(text, sizeof text, "/proc/self/task/%s/comm", task);
    FILE *name = fopen(text, "r");
    if (name == NULL || fgets(text, sizeof text, name) == NULL)
        abort();
    fclose(name);
    return strcmp(text, "gc-prefault\n") == 0;
}

// 1 if the heap's mapping asks for huge pages, -1 if it refuses them, and otherwise 0.
static int huge_page_advice(const void *object) {
    FILE *maps = fopen("/proc/self/smaps", "r");
    bool inside = false;
    int advice = 0;
    for (char line[1024]; maps != NULL && fgets(line, sizeof line, maps) != NULL;) {
        char *dash = NULL;
        uintptr_t start = strtoull(line, &dash, 16);
        if (*dash == '-')
            inside = start <= (uintptr_t)object && (uintptr_t)object < strtoull(dash + 1, NULL, 16);
        if (inside && strncmp(line, "VmFlags:", 8) == 0)
            advice = (strstr(line, " hg") != NULL) - (strstr(line, " nh") != NULL);
    }
    if (maps == NULL || fclose(maps) != 0)
        abort();
    return advice;
}

// huge-pages: the advice on a small heap, on a large one, and after its release and reuse.
static void huge_pages(char **arguments) {
    (void)arguments;
    printf("%d ", huge_page_advice(gc_alloc(16)));
    for (int round = 0; round < 2; round++) {
        keep(128, false, NULL);
        void **table = (void **)root;
        printf("%d ", huge_page_advice(table[100 * 1024]));
        memset((void *)table, 0, (size_t)128 * 1024 * sizeof *table);
        gc_collect_and_release();
    }
    puts("");
}

// Stands in for a kernel without transparent huge pages, when asked to.
int madvise(void *addr, size_t len, int advice) {
    if (advice == MADV_NOHUGEPAGE && getenv("PROBE_REFUSE_NOHUGEPAGE") != NULL) {
        errno = EINVAL;
        return -1;
    }
    return (int)syscall(SYS_madvise, addr, len, advice);
}

// threads MIB: the process's threads, once it has marked MIB of scanned data twice.
static void threads(char **arguments) {
    keep(number(arguments[0]), true, NULL);
    gc_collect();
    gc_collect();
    DIR *tasks = opendir("/proc/self/task");
    if (tasks == NULL)
        abort();
    int count = 0;
    for (const struct dirent *task; (task = readdir(tasks)) != NULL;)
        count += task->d_name[0] != '.' && !is_prefaulter(task->d_name);
    closedir(tasks);
    printf("%d\n", count);
}
#endif

static const struct {
    const char *name;
    void (*run)(char **arguments);
} probes[] = {
    {"steady", steady},
    {"grow", grow},
    {"refills", refills},
    {"spacing", spacing},
    {"end-pointers", end_pointers},
    {"moved", moved},
    {"marks", marks},
    {"combs", combs},
    {"shunned", shunned},
#ifdef __linux__
    {"huge-pages", huge_pages},
    {"threads", threads},
#endif
};

int main(int argc, char **argv) {
    gc_init();
    for (size_t i = 0; argc > 1 && i < sizeof probes / sizeof *probes; i++) {
        if (strcmp(argv[1], probes[i].name) == 0) {
            probes[i].run(argv + 2);
            return 0;
        }
    }
    return 2;
}
