/* --exact, for one file. */
#pragma once

#include "common/outfile.h"
#include "convert/settings.h"

/* What Plug makes of a file that is to be stored. */
typedef struct {
  const PlugFormat *format; /* or NULL */
  gboolean is_take;         /* or a damaged one. In a folder, other files are only copied. */
  char *why_unplayable;     /* or NULL */
  GHashTable *options;      /* those of the options for readers that apply to it */
  GHashTable *why_ignored;  /* for each of the others, by name */
} CliSurvey;

/* Fails only if the file cannot be read. Errors here do not name it. */
gboolean cli_survey_init (
    CliSurvey *survey, const char *path, const CliHints *hints, GError **error);
void cli_survey_clear (CliSurvey *survey);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSurvey, cli_survey_clear)

/* Writes the file at @path to @file as an exact .plm, reads that back from the disk, and compares
 * the two. It is left to the caller to name @file. */
gboolean cli_pack (
    const char *path, const CliSurvey *survey, CliOutfile *file, guint64 *size, GError **error);

/* --exact with -o. */
gboolean cli_pack_to_output (const CliSettings *settings, GError **error);
