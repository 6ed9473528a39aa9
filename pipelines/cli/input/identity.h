/* The name and hash by which a take knows a file from which it was made. An exact .plm goes by
 * those of the file that it stores. One that is damaged has its own hash, since it gives another
 * take. */
#pragma once

#include "exact/file.h"

/* In UTF-8, and with no folder. */
char *cli_identity_dup_name (const char *path);

/* In hexadecimal. */
char *cli_identity_dup_sha256 (const char *path, GError **error);

/* The same for a file that is open already. @exact is NULL unless it is an exact .plm. */
char *cli_identity_dup_sha256_of_open (
    const char *path, const PlugExactFile *exact, GError **error);

/* That of the file itself, whatever it is. */
char *cli_file_dup_sha256 (const char *path, GError **error);
