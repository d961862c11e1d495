// Applies a version's edits to Acton's own files.
#include "tools/install_edits.h"

#include <stdio.h>
#include <string.h>

#include "tools/fail.h"
#include "tools/files.h"
#include "tools/path.h"

static void edit_at_anchors(const struct edit *edit, const char *version, const char *path) {
    char *text = file_read(path), *edited;
    size_t edited_bytes, count = 0;
    FILE *stream = open_memstream(&edited, &edited_bytes);
    if (!stream)
        fail("out of memory for the edited text of %s", edit->file);
    const char *rest = text;
    for (const char *anchor; (anchor = strstr(rest, edit->anchor)); count++) {
        const char *anchor_end = anchor + strlen(edit->anchor);
        const char *prefix_end = edit->kind == EDIT_REPLACE_ANCHOR ? anchor : anchor_end;
        fprintf(stream, "%.*s%s", (int)(prefix_end - rest), rest, edit->text);
        rest = anchor_end;
    }
    if (fclose(stream) != 0)
        fail("out of memory for the edited text of %s", edit->file);

    size_t expected_count = edit->anchor_count ? edit->anchor_count : 1;
    if (count != expected_count)
        fail("%s is not as in Acton %s: it has %zu occurrences of `%s`, not %zu, for the edit that "
             "%s",
             edit->file, version, count, edit->anchor, expected_count, edit->reason);
    file_write(path, "%s%s", edited, rest);
    free(edited);
    free(text);
}

enum install_phase install_get_phase(const char *file) {
    static const char module_directory[] = "base/src/acton/";
    const char *extension = strrchr(file, '.');
    bool is_module = (extension && strcmp(extension, ".act") == 0) ||
                     strncmp(file, module_directory, strlen(module_directory)) == 0;
    return is_module ? INSTALL_PHASE_MODULES : INSTALL_PHASE_RUNTIME;
}

void install_apply_edits(const struct acton_version *version, enum install_phase phase,
                         const char *distribution) {
    for (size_t i = 0; i < version->edit_count; i++) {
        const struct edit *edit = &version->edits[i];
        if (install_get_phase(edit->file) != phase)
            continue;
        struct path path = path_join(distribution, edit->file);
        if (!file_exists(path.text))
            fail("%s of Acton %s is missing, for the edit that %s", edit->file, version->name,
                 edit->reason);
        if (edit->kind == EDIT_REPLACE_FILE)
            file_write(path.text, "%s", edit->text);
        else
            edit_at_anchors(edit, version->name, path.text);
    }
}
