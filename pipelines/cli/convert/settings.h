/* What the options of `plug convert` ask for. */
#pragma once

#include "common/options.h"
#include "take/format.h"
#include "take/hints.h"

/* One -o. */
typedef struct {
  char *path;
  GStrv streams; /* the names that --stream gave it; may be empty */
} CliTarget;

/* One --offset. */
typedef struct {
  char *stream; /* NULL for all */
  gboolean is_auto;
  gint64 amount; /* nanoseconds */
} CliOffset;

typedef struct {
  CliCoding coding; /* first, for the sake of option callbacks */
  CliHints hints;

  GStrv inputs;
  GArray *targets;     /* of CliTarget. With @out_dir there is one, which has no path. */
  const CliFormat *to; /* or NULL */
  gboolean force;

  char *select;
  char *choose;
  PlugRate rate;
  GstClockTime start;
  GstClockTime end;
  GArray *offsets; /* of CliOffset */

  gboolean copy;
  gboolean plume_layout;
  gboolean world;
  gboolean unity_space;

  char *out_dir;
  guint jobs; /* 0 for as many as there are cores */
  guint shard;
  guint n_shards;

  /* Private. */
  GStrvBuilder *pending_streams;
} CliSettings;

/* @settings starts from zeros. */
gboolean cli_settings_parse (CliSettings *settings, char **arguments, GError **error);
void cli_settings_clear (CliSettings *settings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSettings, cli_settings_clear)

/* Whether any option asks for streams other than as they are. */
gboolean cli_settings_change_streams (const CliSettings *settings);

/* The options that shape an output, in one spelling and order. Outputs record this. */
char *cli_settings_dup_description (const CliSettings *settings);
