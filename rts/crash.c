// Reports a crash. The crash report takes no lock and allocates nothing.
#include "rts/crash.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gc/alloc.h"
#include "gc/failure.h"
#include "rts/exit.h"
#include "rts/frames.h"
#include "rts/language.h"
#include "rts/thread.h"
#include "rts/worker.h"

#define HANDLER_STACK_BYTES ((size_t)256 << 10)

#define MAX_FRAMES 64

// For the whole report, which may block on stderr. Longer than the debugger's timeout.
#define REPORT_TIMEOUT_SECONDS 45

// A fault below this address is an access through a null pointer.
#define NULL_REGION_BYTES ((uintptr_t)1 << 20)

#define NUMBER_BYTES sizeof "-9223372036854775808"

extern char **environ; // NOLINT(readability-redundant-declaration): macOS has it in no header.

static const struct {
    int signal;
    const char *description;
} crashes[] = {
    {SIGSEGV, "segmentation fault"}, {SIGBUS, "bus error"}, {SIGILL, "illegal instruction"},
    {SIGFPE, "arithmetic fault"},    {SIGABRT, "abort"},
};
#define CRASHES (sizeof crashes / sizeof crashes[0])

// Acton's tests compare this line, the script's timeout message, and the report's first and last.
#define NO_DEBUGGER_MESSAGE "Unable to get detailed backtrace using lldb or gdb"

// The shell searches PATH, which a signal handler may not. It also enforces the debugger's timeout,
// since an attached debugger stops all threads of this process. $0 is the process id.
static const char backtrace_script[] =
    "exec >&2 </dev/null\n"
    "trap 'kill -KILL $! 2>/dev/null; exit' TERM\n"
    "if command -v lldb >/dev/null; then\n"
    "  lldb -p $0 --batch -o 'thread backtrace -c 100 all' &\n"
    "elif command -v gdb >/dev/null; then\n"
    "  gdb -q -n --batch -iex 'set debuginfod enabled off' -p $0"
    " -ex 'thread apply all backtrace 100' &\n"
    "else\n"
    "  echo '" NO_DEBUGGER_MESSAGE "'; exit\n"
    "fi\n"
    "exec 2>/dev/null\n"
    "PATH=$PATH:/usr/bin:/bin poll_count=0\n"
    "while kill -0 $!; do\n"
    "  if ! kill -0 $0; then kill -KILL $!; exit; fi\n"
    "  if [ $((poll_count += 1)) -gt 150 ]; then\n"
    "    kill -KILL $!; wait $!; kill -CONT $0\n"
    "    printf '\\nStopped the debugger after 30 seconds\\n'; exit\n"
    "  fi\n"
    "  sleep 0.2\n"
    "done";
static const char debugger_script[] = "exec gdb -q -n -p $0";

// Written by rts_crash_install().
static const char *program_name;
static enum rts_crash_action crash_action;
static posix_spawnattr_t debugger_attributes;

static void write_stderr(const char *text) {
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written; // There is nowhere to report a failure.
}

static char *format_number(char buffer[NUMBER_BYTES], int64_t number, unsigned base) {
    char *text = buffer + NUMBER_BYTES - 1;
    *text = '\0';
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--text = "0123456789abcdef"[rest % base];
    while (rest /= base);
    if (number < 0)
        *--text = '-';
    return text;
}

static void print_summary(int signal) {
    write_stderr("ERROR: ");
    for (size_t i = 0; i < CRASHES; i++)
        if (crashes[i].signal == signal)
            write_stderr(crashes[i].description);
    write_stderr(" in ");
    write_stderr(program_name);
    struct rts_actor *actor = rts_self();
    if (actor) {
        char id[NUMBER_BYTES];
        write_stderr(", while running actor ");
        write_stderr(rts_spell_class(actor->type->name).text);
        write_stderr("[");
        write_stderr(format_number(id, actor->id, 10));
        write_stderr("]");
    }
    write_stderr("\n");
}

// As a command that turns them into functions and lines.
static void print_frames(const void *context) {
    uintptr_t addresses[MAX_FRAMES];
    int count = rts_frames_find(context, addresses, MAX_FRAMES);
    if (count == 0)
        return;
    write_stderr("addr2line -fipe ");
    write_stderr(program_name);
    for (int i = 0; i < count; i++) {
        char digits[NUMBER_BYTES];
        write_stderr(" 0x");
        write_stderr(format_number(digits, (int64_t)addresses[i], 16));
    }
    write_stderr("\n");
}

static void run_debugger(const char *script) {
    char pid[NUMBER_BYTES];
    char *arguments[] = {"sh", "-c", (char *)script, format_number(pid, getpid(), 10), NULL};
    rts_thread_allow_debugger();
    // fork() would run handlers that take the allocators' locks.
    pid_t child;
    if (posix_spawn(&child, "/bin/sh", NULL, &debugger_attributes, arguments, environ)) {
        write_stderr(NO_DEBUGGER_MESSAGE "\n");
        return;
    }
    rts_set_debugger_process(child);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    rts_set_debugger_process(0);
}

static void print_report(int signal, const void *context) {
    rts_schedule_exit_by_signal(signal, REPORT_TIMEOUT_SECONDS);
    // These end the report early, and the other threads may have them blocked.
    rts_unblock_signal(SIGINT);
    rts_unblock_signal(SIGTERM);

    write_stderr("\nERROR: This is the automatic crash handler for ");
    write_stderr(program_name);
    write_stderr("\n");
    print_summary(signal);
    write_stderr("-- 8< --------- BACKTRACE --------------------\n");
    print_frames(context);
    run_debugger(backtrace_script);
    write_stderr("-- 8< --------- END BACKTRACE ----------------\n\n");
    print_summary(signal);
    write_stderr("NOTE: if you report this crash to the program's maintainers,\n"
                 "NOTE: include the backtrace printed above between -- 8< -- lines\n");
}

static bool is_use_of_failed_allocation(int signal, const siginfo_t *details) {
    return signal == SIGSEGV &&
           (details->si_code == SEGV_MAPERR || details->si_code == SEGV_ACCERR) &&
           (uintptr_t)details->si_addr < NULL_REGION_BYTES && gc_get_failed_allocation_bytes() != 0;
}

// The report may collect, which needs the thread on its own stack and open to the collector's
// signals. On the alternate stack this only changes the handler's flags and returns: the
// instruction then faults again.
static void report_failed_allocation(const ucontext_t *context) {
    stack_t alternate_stack;
    if (sigaltstack(NULL, &alternate_stack) == 0 && (alternate_stack.ss_flags & SS_ONSTACK)) {
        struct sigaction action;
        sigaction(SIGSEGV, NULL, &action);
        action.sa_flags &= ~SA_ONSTACK;
        sigaction(SIGSEGV, &action, NULL);
        return;
    }
    pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
    if (!rts_get_scheduled_exit_signal()) // The thread may hold a lock that the report needs.
        rts_schedule_exit_by_signal(SIGSEGV, REPORT_TIMEOUT_SECONDS);
    gc_fail_out_of_memory(gc_get_failed_allocation_bytes());
}

static void handle_crash(int signal, siginfo_t *details, void *context) {
    if (is_use_of_failed_allocation(signal, details)) {
        report_failed_allocation(context);
        return;
    }
    static atomic_flag reporting = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reporting))
        pause(); // The first thread to crash ends the process.

    rts_restore_terminal();
    if (crash_action == RTS_CRASH_WITH_BACKTRACE) {
        print_report(signal, context);
    } else if (crash_action == RTS_CRASH_INTO_DEBUGGER) {
        write_stderr("\n");
        print_summary(signal);
        run_debugger(debugger_script);
        if (!rts_language.process.debugger_keeps_signal)
            rts_exit_immediately(0);
    }
    // Children are terminated last: the other workers still run, and could restart them.
    rts_exit_after_handler(signal);
}

// Child processes have to be terminated even if no report is printed.
static bool needs_handler(void) {
    return crash_action != RTS_CRASH_SILENTLY || rts_language.process.terminate_children;
}

void rts_crash_prepare_thread(void) {
    if (!needs_handler())
        return;
    stack_t stack = {.ss_size = HANDLER_STACK_BYTES};
    stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (stack.ss_sp != MAP_FAILED) // Without it, only a stack overflow goes unreported.
        sigaltstack(&stack, NULL);
}

void rts_crash_install(const char *program, enum rts_crash_action action) {
    program_name = program;
    crash_action = action;
    if (!needs_handler())
        return;
    rts_crash_prepare_thread();
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&debugger_attributes);
    posix_spawnattr_setsigmask(&debugger_attributes, &none);
    posix_spawnattr_setflags(&debugger_attributes, POSIX_SPAWN_SETSIGMASK);

    struct sigaction handler = {.sa_sigaction = handle_crash, .sa_flags = SA_ONSTACK | SA_SIGINFO};
    sigfillset(&handler.sa_mask);
    for (size_t i = 0; i < CRASHES; i++)
        sigaction(crashes[i].signal, &handler, NULL);
}
