/* What one conversion reads and writes, and which streams go where. Making a plan finds most of
 * what can be wrong with a command before any work is done. */
#pragma once

#include "convert/outfile.h"
#include "convert/settings.h"
#include "take/source.h"

/* How far the animation in some outputs may be from its first source. */
typedef struct {
  gboolean has_animation;
  gboolean is_stated; /* even a bound of 0 is a promise: that of a .plm or of fitted keys */
  PlugBound bound;    /* the worst stream's */
} CliAccuracy;

typedef struct {
  const CliFormat *format;
  CliOutfile *file;
  GPtrArray *streams; /* of CliStream */
  char *table;        /* for CSV from a stream of samples; otherwise NULL */

  /* Known once it is written. */
  guint64 size;
  CliAccuracy accuracy;
  gboolean is_coded; /* this conversion added its own bound */
  double unit;       /* of the BVH file that its animation came from, or 0 */
} CliOutput;

typedef struct {
  const CliSettings *settings;
  GPtrArray *sources; /* of CliSource */
  GPtrArray *streams; /* of all the sources, with unique names */
  GPtrArray *outputs; /* of CliOutput */
} CliPlan;

/* The files are given apart from @settings, for the sake of batches. */
CliPlan *cli_plan_new (const CliSettings *settings, char *const *inputs, const CliTarget *targets,
    guint n_targets, gboolean may_replace, GError **error);

/* Removes the outputs that have not been given their names. */
void cli_plan_free (CliPlan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliPlan, cli_plan_free)

/* Takes account of a header that goes into @output, through an encoder that adds @added. */
void cli_output_note_header (CliOutput *output, const PlugHeader *header, PlugBound added);

void cli_accuracy_add (CliAccuracy *total, const CliAccuracy *part);

/* Ends a line of sizes. */
void cli_accuracy_append (const CliAccuracy *accuracy, GString *line);

/* Whether any output gets @stream. */
gboolean cli_plan_uses (const CliPlan *plan, const CliStream *stream);

/* Finds the stream that an option names, or fails with a list of those that there are. */
CliStream *cli_plan_find_stream (const CliPlan *plan, const char *name, GError **error);
