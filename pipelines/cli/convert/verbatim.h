/* Outputs that come straight from an exact .plm, with no pipeline: the file that it stores, or a
 * copy of it. They need no reader, so they work for a file that does not play. */
#pragma once

#include "common/outfile.h"
#include "convert/settings.h"
#include "exact/file.h"

/* NULL unless @path is an exact .plm whose description can be read. */
PlugExactFile *cli_verbatim_open (const char *path);

/* What @target gets of @exact, which is the only input. If it asks for the stored file but part of
 * that is lost, this is CLI_VERBATIM_LOST. */
CliVerbatim cli_verbatim_choose (
    const PlugExactFile *exact, const CliSettings *settings, const CliTarget *target);

/* Says so if @target is converted in place of the stored file. Fails if a loss is the cause, and
 * Plug does not write that format. */
gboolean cli_verbatim_report (const char *input, const CliTarget *target, GError **error);

/* Writes and syncs @file, and warns of damage in @input, which errors do not name. */
gboolean cli_verbatim_write (const PlugExactFile *exact, CliVerbatim what, const char *input,
    CliOutfile *file, guint64 *size, GError **error);

/* For the end of a line of results, as "the original bytes". */
const char *cli_verbatim_describe (const PlugExactFile *exact, CliVerbatim what);

/* @path without its extension and, for an exact .plm that is named after the file that it stores,
 * without that file's too. */
char *cli_verbatim_dup_stem (const char *path);
