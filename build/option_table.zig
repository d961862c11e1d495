//! The one table of options. Validation, the configuration header, the collector's reading of the
//! environment and `acton-rts options` derive from it; docs/build-options.md is checked against it.

pub const Number = struct {
    min: u64 = 0,
    max: u64 = max_u64,
    /// What a value of 0 stands for, where it selects BDWGC's own choice.
    zero: ?Zero = null,
    shape: enum { any, power_of_two, multiple_of_16 } = .any,
    /// In the environment, a K, M or G suffix may follow.
    bytes: bool = false,
};

pub const Zero = union(enum) { value: u64, block_size };

pub const Kind = union(enum) { flag, number: Number, choice: []const []const u8 };

pub const Option = struct {
    name: []const u8,
    kind: Kind,
    default: []const u8,
    /// Overrides the option when the program starts. Such an option is named `gc_` and a member of
    /// `struct gc_settings`.
    variable: ?[]const u8 = null,
    /// False where there is only the variable.
    at_build: bool = true,
    summary: []const u8,
};

const max_u64 = 0xffff_ffff_ffff_ffff;
const max_u32 = 0xffff_ffff;
const max_i32 = 0x7fff_ffff;
const count: Kind = .{ .number = .{ .max = max_u32 } };
const positive_count: Kind = .{ .number = .{ .min = 1, .max = max_i32 } };
const zero_or_one: Kind = .{ .number = .{ .max = 1 } };
const bytes: Kind = .{ .number = .{ .bytes = true } };

/// Acton's compiler sets these from its own flags. So it does every name that starts `acton_`.
pub const reserved = [_][]const u8{
    "target", "cpu", "ofmt", "dynamic-linker", "optimize", "db", "no_threads", "cpedantic",
};

pub const options = [_]Option{
    .{
        .name = "malloc",
        .kind = .{ .choice = &.{ "libc", "mimalloc" } },
        .default = "libc",
        .summary = "The allocator behind C's malloc",
    },
    .{
        .name = "max_wthreads",
        .kind = .{ .number = .{ .min = 4, .max = 65535 } },
        .default = "255",
        .summary = "The most worker threads that a program can have",
    },
    .{
        .name = "gc_alloc_budget_percent",
        .kind = count,
        .default = "250",
        .variable = "GC_ALLOC_BUDGET_PERCENT",
        .summary = "Allocation between collections, as a share of live data; 0 paces by the free space divisor",
    },
    .{
        .name = "gc_memory_limit",
        .kind = bytes,
        .default = "0",
        .variable = "GC_MEMORY_LIMIT",
        .summary = "A limit in bytes, if lower than the machine's and the container's; 0 for none",
    },
    .{
        .name = "gc_heap_ceiling_percent",
        .kind = count,
        .default = "75",
        .variable = "GC_HEAP_CEILING_PERCENT",
        .summary = "The heap's share of the memory limit; 0 grows the heap in steps",
    },
    .{
        .name = "gc_heap_growth_divisor",
        .kind = count,
        .default = "4",
        .variable = "GC_HEAP_GROWTH_DIVISOR",
        .summary = "A growth step may add the heap size divided by this; 0 keeps steps of 16 MiB",
    },
    .{
        .name = "gc_block_size",
        .kind = .{ .number = .{ .min = 4096, .max = 65536, .shape = .power_of_two, .zero = .{ .value = 4096 } } },
        .default = "16384",
        .summary = "Bytes in a heap block; 0 means 4096",
    },
    .{
        .name = "gc_disable_thp",
        .kind = .flag,
        .default = "false",
        .summary = "Keeps the heap off transparent huge pages; Linux only",
    },
    .{
        .name = "gc_page_hash_table_log2",
        .kind = .{ .number = .{ .min = 1, .max = 30, .zero = .{ .value = 21 } } },
        .default = "0",
        .summary = "Base-two logarithm of the entries in each page-hash table; 0 means 21",
    },
    .{
        .name = "gc_dirty_tracking_backend",
        .kind = .{ .choice = &.{ "auto", "soft_dirty", "userfaultfd" } },
        .default = "auto",
        .summary = "How written pages are found in generational and incremental mode; not under Acton 0.33.0",
    },
    .{
        .name = "gc_use_mark_bits",
        .kind = .flag,
        .default = "true",
        .summary = "Stores marks as bits, not bytes",
    },
    .{
        .name = "gc_mark_bit_per_object",
        .kind = .flag,
        .default = "false",
        .summary = "Keeps a mark for each object, not each 16 bytes; not with blocks of 65536",
    },
    .{
        .name = "gc_mark_range_stealing",
        .kind = .flag,
        .default = "true",
        .summary = "Markers claim shared work by range, not a few entries at a time",
    },
    .{
        .name = "gc_initial_mark_stack_size",
        .kind = .{ .number = .{ .min = 4096, .max = 1 << 32, .shape = .power_of_two, .zero = .block_size } },
        .default = "4194304",
        .summary = "Entries that the shared mark stack starts with; 0 means as many as a block has bytes",
    },
    .{
        .name = "gc_bytes_per_marker",
        .kind = bytes,
        .default = "4194304",
        .variable = "GC_BYTES_PER_MARKER",
        .summary = "Bytes to scan for each marker of a mark phase; 0 always uses all markers",
    },
    .{
        .name = "gc_no_end_padding",
        .kind = .flag,
        .default = "false",
        .summary = "Drops the byte that lets a pointer just past an object keep it alive; true by default under Acton 0.33.0",
    },
    .{
        .name = "gc_thread_local_size_limit",
        .kind = .{ .number = .{ .min = 16, .max = 32768, .shape = .multiple_of_16, .zero = .{ .value = 384 } } },
        .default = "2048",
        .summary = "Bytes in the largest object made without a lock, at most half a block; 0 means 384, the default with blocks under 16384",
    },
    .{
        .name = "gc_thread_local_refill_blocks",
        .kind = .{ .number = .{ .min = 1, .max = 32 } },
        .default = "16",
        .variable = "GC_TL_REFILL_MAX",
        .summary = "The most blocks that a thread takes each time it holds the allocator's lock",
    },
    .{
        .name = "gc_no_thread_local_warmup",
        .kind = .flag,
        .default = "true",
        .variable = "GC_NO_THREAD_LOCAL_WARMUP",
        .summary = "A thread takes a whole block at its first allocation of a size",
    },
    .{
        .name = "gc_realloc_no_free",
        .kind = .flag,
        .default = "true",
        .variable = "GC_REALLOC_NO_FREE",
        .summary = "Leaves a small object that realloc has moved to the collector",
    },
    .{
        .name = "gc_min_bytes_allocd",
        .kind = bytes,
        .default = "0",
        .variable = "GC_MIN_BYTES_ALLOCD",
        .at_build = false,
        .summary = "The fewest bytes allocated between collections; 0 for 8 MiB, or an eighth of a smaller ceiling",
    },
    .{
        .name = "gc_initial_heap_size",
        .kind = bytes,
        .default = "0",
        .variable = "GC_INITIAL_HEAP_SIZE",
        .at_build = false,
        .summary = "Bytes of heap to start with",
    },
    .{
        .name = "gc_maximum_heap_size",
        .kind = bytes,
        .default = "0",
        .variable = "GC_MAXIMUM_HEAP_SIZE",
        .at_build = false,
        .summary = "Bytes beyond which the heap never grows; 0 for no maximum",
    },
    .{
        .name = "gc_free_space_divisor",
        .kind = positive_count,
        .default = "3",
        .variable = "GC_FREE_SPACE_DIVISOR",
        .at_build = false,
        .summary = "Paces collection when the budget is 0, and bounds a growth step",
    },
    .{
        .name = "gc_full_frequency",
        .kind = .{ .number = .{ .max = max_i32 } },
        .default = "19",
        .variable = "GC_FULL_FREQUENCY",
        .at_build = false,
        .summary = "Minor collections between two full ones",
    },
    .{
        .name = "gc_markers",
        .kind = count,
        .default = "0",
        .variable = "GC_MARKERS",
        .at_build = false,
        .summary = "Marking threads, of which 16 at most are used; 0 follows the processors",
    },
    .{
        .name = "gc_nprocs",
        .kind = count,
        .default = "0",
        .variable = "GC_NPROCS",
        .at_build = false,
        .summary = "The processors that the collector assumes; 0 counts them",
    },
    .{
        .name = "gc_enable_incremental",
        .kind = zero_or_one,
        .default = "0",
        .variable = "GC_ENABLE_INCREMENTAL",
        .at_build = false,
        .summary = "Tracks writes, for incremental or generational mode",
    },
    .{
        .name = "gc_pause_time_target",
        .kind = positive_count,
        .default = "1",
        .variable = "GC_PAUSE_TIME_TARGET",
        .at_build = false,
        .summary = "Milliseconds that an incremental pause may take; 999999 or more selects generational mode",
    },
    .{
        .name = "gc_utilization_target",
        .kind = .{ .number = .{ .min = 1, .max = 99 } },
        .default = "70",
        .variable = "GC_UTILIZATION_TARGET",
        .at_build = false,
        .summary = "The percentage of any 10 ms that incremental mode leaves to the program",
    },
    .{
        .name = "gc_verify",
        .kind = zero_or_one,
        .default = "0",
        .variable = "GC_VERIFY",
        .at_build = false,
        .summary = "Checks each minor or concurrent marking, which is slow",
    },
};

/// A setting that one Acton version's layer reads by itself. The row only documents it.
pub const LayerOption = struct {
    acton_version: []const u8,
    name: []const u8 = "",
    variable: []const u8 = "",
    default: []const u8,
    values: []const u8,
    summary: []const u8,
};

pub const layer_options = [_]LayerOption{
    .{
        .acton_version = "0.33.0",
        .name = "gc_mode",
        .default = "ordinary",
        .values = "ordinary or generational",
        .summary = "the collector's mode, unless ACTON_GC_MODE is set",
    },
    .{
        .acton_version = "0.33.0",
        .variable = "ACTON_GC_MODE",
        .default = "gc_mode",
        .values = "ordinary, generational or incremental",
        .summary = "the collector's mode",
    },
    .{
        .acton_version = "0.33.0",
        .variable = "ACTON_GC_PAUSE_MS",
        .default = "50 in generational mode, 1 in incremental mode",
        .values = "a decimal number",
        .summary = "the pause target in milliseconds; 0 for none",
    },
    .{
        .acton_version = "0.33.0",
        .variable = "ACTON_GC_CHECK",
        .default = "0",
        .values = "0 or 1",
        .summary = "generational mode with a pause target of 1 ms, a budget of 20% and a verifier that exits with status 70",
    },
};
