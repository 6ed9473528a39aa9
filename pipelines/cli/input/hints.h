/* The options that say what a file does not. They are those of the formats in lib/formats. */
#pragma once

#include "base/containers.h"
#include "formats/format.h"

#include <gst/gst.h>

typedef struct {
  GPtrArray *options; /* the PlugOption of each that was given, in the order of the help */
  GHashTable *values; /* as text by name, each in its one spelling */
} CliHints;

/* Adds these options to @context, and is then as cli_parse_options(). @hints starts from zeros. */
GStrv cli_hints_parse (CliHints *hints, GOptionContext *context, char **arguments,
    const char *const *repeatable, GError **error);
void cli_hints_clear (CliHints *hints);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliHints, cli_hints_clear)

/* Sets the property that stands for an option. */
void cli_element_set_option (GstElement *element, const char *name, const char *value);
