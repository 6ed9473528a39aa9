/* The branch for a format that one element writes from raw frames, and that element's options. */
#pragma once

#include "convert/branch.h"

GstElement *cli_add_exporter (const CliBuild *build, CliOutput *output);

/* NULL if the writer of @output applies that option of a format, or else why not. */
const char *cli_output_why_ignored (
    const CliSettings *settings, const CliOutput *output, const char *name);

/* Whether reading @output would give the streams that went into it. */
gboolean cli_output_reads_back (const CliSettings *settings, const CliOutput *output);
