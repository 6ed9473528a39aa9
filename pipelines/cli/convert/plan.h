/* What one conversion reads and writes, and which streams go where. planner.h makes one. */
#pragma once

#include "common/outfile.h"
#include "convert/settings.h"
#include "input/source.h"

/* How far the animation in some outputs may be from its first source. */
typedef struct {
  gboolean has_animation;
  gboolean is_stated;     /* even a bound of 0 is a promise: that of a .plm or of fitted keys */
  gboolean is_retargeted; /* the bound of a performer counts from that */
  PlugBound bound;        /* the worst stream's */
} CliAccuracy;

typedef struct {
  const CliFormat *format;
  CliOutfile *file;
  GPtrArray *inputs;  /* the streams of the sources that go into it */
  GPtrArray *streams; /* what it holds: the same, but with a performer in place of its parts */
  CliCast *cast;      /* NULL unless it holds a performer */
  char *table;        /* for CSV from a stream of samples; otherwise NULL */
  gboolean is_picked; /* --stream named what it gets */

  /* Known once it is written. */
  guint64 size;
  CliAccuracy accuracy;
  gboolean is_coded; /* this conversion added its own bound */
  PlugBound added;   /* by an encoder that fits keys after the headers have been noted */
  double unit;       /* of the BVH file that its animation came from, or 0 */
} CliOutput;

typedef struct {
  const CliSettings *settings;
  GPtrArray *sources;    /* of CliSource */
  GPtrArray *streams;    /* of all the sources, with unique names */
  GPtrArray *outputs;    /* of CliOutput */
  GPtrArray *performers; /* of CliStream: those that the outputs hold */
  char *lost; /* once written: the end of a line that says which times damage took, or NULL */
  guint64 input_size;
  gboolean has_pipe;   /* an output is a pipe or device */
  guint n_clocks;      /* how many inputs have a timecode or a time reference */
  gboolean is_aligned; /* inputs were lined up by their clocks */
} CliPlan;

/* Records the bound and unit of a header that goes into @output. */
void cli_output_note_header (CliOutput *output, const PlugHeader *header);

void cli_accuracy_add (CliAccuracy *total, const CliAccuracy *part);

/* Appends as ", error within 0.001 and 0.1 mm". */
void cli_accuracy_append (const CliAccuracy *accuracy, GString *line);

/* Whether any output gets @stream, which is of a source. */
gboolean cli_plan_uses (const CliPlan *plan, const CliStream *stream);
