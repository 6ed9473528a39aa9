/* The formats that `plug convert` writes: every form of the library's registry, and those that
 * elements of their own write. */
#pragma once

#include "convert/branch.h"

/* Ends in NULL. The first is the default. */
const CliFormat *const *cli_list_formats (void);

/* The first format with the extension of @path, in any letter case; or NULL. */
const CliFormat *cli_format_for_path (const char *path);

/* ".plm, .bvh, ..." */
char *cli_dup_extensions (void);

/* Adds all that @output needs. Running the pipeline then fills in its bound and unit. */
void cli_add_branch (const CliBuild *build, CliOutput *output);
