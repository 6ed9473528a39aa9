/* What the options of `plug convert` ask for, for one run of outputs (see parts.h). */
#pragma once

#include "common/options.h"
#include "common/workers.h"
#include "convert/format.h"
#include "exact/file.h"
#include "input/hints.h"
#include "input/performer.h"

#define CLI_REPLACES_INPUT "%s is an input, and is never replaced by an output"

/* What an output gets straight from an exact .plm: see verbatim.h. */
typedef enum {
  CLI_VERBATIM_NONE,     /* it is converted */
  CLI_VERBATIM_LOST,     /* the same, but only because part of the stored file is lost */
  CLI_VERBATIM_REREAD,   /* or only because it is to be read with other options */
  CLI_VERBATIM_ORIGINAL, /* the stored file */
  CLI_VERBATIM_COPY,     /* the records of the .plm */
} CliVerbatim;

/* One -o. */
typedef struct {
  char *path;
  GStrv streams;           /* the names that --stream gave it; may be empty */
  const CliFormat *format; /* may be NULL if it is verbatim */
  CliVerbatim verbatim;
} CliTarget;

typedef enum {
  CLI_ALIGN_AUTO, /* by timecode where the inputs overlap */
  CLI_ALIGN_TIMECODE,
  CLI_ALIGN_START,
} CliAlign;

/* One --offset. */
typedef struct {
  const char *stream; /* NULL for all */
  gboolean is_auto;
  gint64 amount; /* nanoseconds */
} CliOffset;

typedef struct {
  CliCoding coding; /* first, since option callbacks get a pointer to it */
  CliHints hints;

  GStrv inputs;
  GStrv given;           /* the options that may differ between outputs, as "--rate 24" */
  GArray *targets;       /* of CliTarget. With @out_dir there is one, which has no path. */
  PlugExactFile *stored; /* the only input, if it is exact and there is no @out_dir */
  const CliFormat *to;   /* or NULL */
  gboolean force;

  GHashTable *edits;          /* the values of the options in edit-table.h, by name */
  CliRetargeting retargeting; /* those of them that are for a performer */
  GstClockTime start;
  GstClockTime end;
  GArray *offsets; /* of CliOffset */
  CliAlign align;

  gboolean copy;
  gboolean exact;
  gboolean plume_layout;
  GHashTable *writer_options; /* the values of the options that only writers have, by name */

  char *out_dir;
  CliShare share;

  /* Private. */
  GStrvBuilder *pending_streams;
  GHashTable *digests; /* the SHA-256 of the files that options name, by option */
} CliSettings;

/* The first -o, or the one target of a batch. */
#define cli_settings_target(settings) (&g_array_index ((settings)->targets, CliTarget, 0))

static inline gboolean
cli_target_is_verbatim (const CliTarget *target)
{
  return target->verbatim == CLI_VERBATIM_ORIGINAL || target->verbatim == CLI_VERBATIM_COPY;
}

/* Whether there is any filter, --start or --end. */
gboolean cli_settings_filter_or_cut (const CliSettings *settings);

/* Whether any option asks for streams other than as they are. */
gboolean cli_settings_change_streams (const CliSettings *settings);

/* Reads the files that options name. Call it once the targets have their formats. */
gboolean cli_settings_open_files (CliSettings *settings, GError **error);

/* The name of the option that reads the file at @path, or NULL. */
const char *cli_settings_find_reader_of (const CliSettings *settings, const char *path);

/* The options that shape an output, in one spelling and order. Outputs record this. A file is
 * described by its content and its name, without its folder. */
char *cli_settings_dup_description (const CliSettings *settings);

/* Adds @option to such a description, if it is among @values. */
void cli_describe_option (GString *out, const PlugOption *option, GHashTable *values);
