/* --exact, for one file. Errors do not name the file that is stored. */
#pragma once

#include "common/outfile.h"
#include "convert/survey.h"

/* Writes the file at @path to @file as an exact .plm, reads that back from the disk, and compares
 * the two. It is left to the caller to name @file. */
gboolean cli_pack (
    const char *path, CliSurvey *survey, CliOutfile *file, guint64 *size, GError **error);

typedef enum {
  CLI_PACKED_OTHER,      /* another file, other options, or damage */
  CLI_PACKED_OLD_STATUS, /* the same, but with another time or mode */
  CLI_PACKED_SAME,
} CliPacked;

/* What the .plm at @earlier holds, against what cli_pack() would write. */
CliPacked cli_pack_compare (const char *path, const CliSurvey *survey, const char *earlier);

void cli_pack_warn_if_unplayable (const char *path, const CliSurvey *survey);

/* For a file that is stored without the folder that it is in, and so without any that hold its
 * data, unless those are among @inputs. */
void cli_pack_warn_of_side_files (const char *path, const CliSurvey *survey, char *const *inputs);
