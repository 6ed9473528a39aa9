/* Finding out what Plug makes of a file that is to be stored exactly. */
#pragma once

#include "exact/cutter.h"
#include "exact/original.h"
#include "input/hints.h"

typedef struct {
  const PlugFormat *format; /* or NULL. Options that are given later may yet make it play. */
  gboolean is_take;         /* or a damaged one: an archive only copies any other file */
  gboolean is_still;        /* a character or prop with no animation */
  char *why_unplayable;     /* or NULL */
  GHashTable *why_ignored;  /* by name, for the options among the hints that do nothing to it */
  PlugOriginal *original;   /* its description, without sizes and hashes until it is packed */
  PlugExactLayout layout;
} CliSurvey;

/* Fails only if the file cannot be read. The error does not name it. */
gboolean cli_survey_init (
    CliSurvey *survey, const char *path, const CliHints *hints, GError **error);
void cli_survey_clear (CliSurvey *survey);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSurvey, cli_survey_clear)

/* Adds to @effects, which is as in effects.h, what each of @hints does to the file at @path. */
void cli_survey_add_effects (
    const CliSurvey *survey, const char *path, const CliHints *hints, GHashTable *effects);
