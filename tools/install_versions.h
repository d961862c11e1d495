// The Acton versions that the installer supports, and the edits of Acton's files for each.
#pragma once

#include <stddef.h>

enum edit_kind { EDIT_INSERT_AFTER_ANCHOR, EDIT_REPLACE_ANCHOR, EDIT_REPLACE_FILE };

struct edit {
    enum edit_kind kind;
    const char *file;
    const char *anchor;  // NULL for EDIT_REPLACE_FILE.
    size_t anchor_count; // How often `anchor` must occur in the file; 0 means once.
    const char *text;
    const char *reason; // Completes "the edit that ...".
};

// The runtime relies on each compiler's object layouts and generated names.
struct acton_version {
    const char *name;
    const struct edit *edits;
    size_t edit_count;
    // The projects whose Acton sources change, directly or by import. Ends with NULL.
    const char *const *regenerated_projects;
};

// Returns NULL if `name`, as `acton version` prints it, is not supported.
const struct acton_version *install_find_version(const char *name);

// Returns the supported versions as "A and B", in a static buffer.
const char *install_format_versions(void);
