// Reads the --rts-* flags.
#include "rts/flags.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rts/language.h"
#include "rts/logging.h"

#define HELP_COLUMN 34

static const struct rts_flag help_flag = {"rts-help", NULL, "Show this help", NULL};

static void print_flag(const struct rts_flag *flag) {
    int width = printf("  --%s%s%s", flag->name, flag->value_name ? "=" : "",
                       flag->value_name ? flag->value_name : "");
    printf("%*s  %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", flag->help);
}

static _Noreturn void print_help(const struct rts_flag *const tables[]) {
    puts("The runtime takes these flags, as --flag=VALUE or --flag VALUE, anywhere before a `--`.\n"
         "All other arguments go to the program.\n");
    print_flag(&help_flag);
    for (; *tables; tables++)
        for (const struct rts_flag *flag = *tables; flag->name; flag++)
            print_flag(flag);
    exit(0);
}

static const struct rts_flag *match(const struct rts_flag *flag, const char *word) {
    size_t length = strcspn(word, "=");
    return strlen(flag->name) == length && !strncmp(word, flag->name, length) ? flag : NULL;
}

static const struct rts_flag *find(const struct rts_flag *const tables[], const char *argument) {
    if (strncmp(argument, "--", 2) != 0)
        return NULL;
    for (; *tables; tables++)
        for (const struct rts_flag *flag = *tables; flag->name; flag++)
            if (match(flag, argument + 2))
                return flag;
    return match(&help_flag, argument + 2);
}

static void set_value(const struct rts_flag *flag, const char *value) {
    int given = 0;
    while (flag->value_name && strstr(flag->value_name, "...") && flag->value[given])
        given++;
    if (given == RTS_FLAG_MOST_VALUES)
        rts_fatal(NULL, "--%s can be given at most %d times.", flag->name, given);
    flag->value[given] = value;
}

void rts_flags_parse(const struct rts_flag *const tables[], int *argc, char **argv) {
    int kept = *argc > 0;
    int next = kept;
    for (; next < *argc && strcmp(argv[next], "--") != 0; next++) {
        const struct rts_flag *flag = find(tables, argv[next]);
        const char *equals = strchr(argv[next], '=');
        bool has_surplus_value = flag && equals && !flag->value_name;
        if (!flag || (has_surplus_value && rts_language.process.lenient_flags))
            argv[kept++] = argv[next];
        else if (flag == &help_flag)
            print_help(tables);
        else if (has_surplus_value)
            rts_fatal(NULL, "--%s takes no argument.", flag->name);
        else if (equals || !flag->value_name)
            set_value(flag, equals ? equals + 1 : "");
        else if (++next < *argc)
            set_value(flag, argv[next]);
        else
            rts_fatal(NULL, "--%s requires an argument.", flag->name);
    }
    while (next < *argc)
        argv[kept++] = argv[next++];
    argv[kept] = NULL;
    *argc = kept;
}

int64_t rts_flag_number(const char *name, const char *value, int64_t lowest, int64_t highest) {
    char *end;
    errno = 0;
    int64_t number = strtoimax(value, &end, 10);
    if (end == value || *end || isspace((unsigned char)*value) || errno || number < lowest ||
        number > highest)
        rts_fatal(NULL, "--%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%s\".",
                  name, lowest, highest, value);
    return number;
}
