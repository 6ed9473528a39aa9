/**
 * SECTION:element-plugcsvdec
 *
 * Reads a table as raw frames: a plain one with a column of times, or a take of the Live Link Face
 * app. A row with no values becomes a gap. Frames come once the whole table has been read. With
 * `split-by`, each subject after the first leaves by a pad of its own.
 *
 * |[
 * gst-launch-1.0 filesrc location=face.csv ! plugcsvdec ! plugcurvefit ! plumemux ! \
 *     filesink location=face.plm
 * ]|
 *
 * With `exact`, plumemux [stores the file itself](#plumemux), and with it the properties that say
 * how to read it.
 *
 * |[
 * gst-launch-1.0 filesrc location=face.csv ! plugcsvdec exact=true ! plumemux ! \
 *     filesink location=face.csv.plm
 * ]|
 */

/**
 * SECTION:element-plugcsvenc
 *
 * Writes raw frames as a table, a row at a time. A late start and gaps are blank rows at the
 * stream's rate. With `table` set it takes the samples of a PLUME recording instead, and writes its
 * markers, its input actions or one LSL signal.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! plugcsvenc world=true ! filesink location=poses.csv
 * ]|
 */
#include "formats/format.h"

#include "formats/csv/conventions.h"
#include "formats/csv/csv.h"
#include "formats/csv/heading.h"
#include "formats/csv/plume-table.h"
#include "model/timecode.h"
#include "rig/face.h"

#define TIMECODE_BASE_OPTION(Struct) \
  PLUG_OPTION ("timecode-base", COUNT, Struct, timecode_base), \
      .min = 1, .max = PLUG_TIMECODE_MAX_BASE, \
      PLUG_OPTION_HELP ("N", "Frames in one second of timecode (found from the file)")
#define TIMECODE_RATE_OPTION(Struct) \
  PLUG_OPTION ("timecode-rate", RATE, Struct, timecode_base), \
      .description = "In place of timecode-base, a rate that is not whole, as 24000/1001", \
      PLUG_OPTION_HELP ("HZ", "The same for a rate that is not whole, as 24000/1001")
#define SWAP_OPTION(Struct) \
  PLUG_OPTION ("swap-left-right", FLAG, Struct, swap_left_right), \
      .description = \
          "Exchange JawLeft with JawRight and MouthLeft with MouthRight, on which tools disagree", \
      .help = "Exchange left and right for the jaw and mouth of a Live Link Face take"
#define BASE_OVERRULES_RATE "--timecode-base is given too"

typedef struct {
  PlugCsvReadOptions table; /* first, so that the offsets of its fields hold for this too */
  guint timecode_base;
} ReadOptions;

typedef struct {
  PlugCsvWriteOptions frames; /* first, likewise */
  guint timecode_base;
  const char *table;
} WriteOptions;

/* Most of these have no key of metadata. They describe how one file is written, and would misread
 * an export of the take, which is in seconds, has one subject, and may no longer be in percent. */
static const PlugOption read_options[] = {
  {
      PLUG_OPTION_INPUT_RATE,
      .offset = G_STRUCT_OFFSET (PlugCsvReadOptions, input_rate),
      .description = "Frames a second, for a table that has no times (0/1 = refuse such a table)",
  },
  {
      PLUG_OPTION ("time-column", TEXT, PlugCsvReadOptions, time_column),
      .description =
          "The heading of the column of times (NULL = time, timestamp, timecode or the like)",
      PLUG_OPTION_HELP ("NAME", "The column of a table that holds its times"),
  },
  {
      TIMECODE_BASE_OPTION (ReadOptions),
      .description = "Frames in a second of timecode (0 = where the frame field wraps, or 60 if it "
                     "never does)",
  },
  { TIMECODE_RATE_OPTION (PlugCsvReadOptions), .metadata = PLUG_CLOCK_BASE },
  {
      PLUG_OPTION ("time-unit", CHOICE, PlugCsvReadOptions, time_unit),
      .description = "The unit of the table's times",
      PLUG_OPTION_HELP (
          "UNIT", "The unit of a table's times: s, ms, us or ns (found from the file)"),
      PLUG_OPTION_CHOICES ("PlugTimeUnit",
          { "auto", "As the heading says, or else as the times suggest" }, { "s", "Seconds" },
          { "ms", "Milliseconds" }, { "us", "Microseconds" }, { "ns", "Nanoseconds" }),
  },
  {
      PLUG_OPTION ("time-origin", TEXT, PlugCsvReadOptions, time_origin),
      .description = "The table's own time at the start of the take: seconds, a time of day or a "
                     "date (NULL = 0 if the first row is under 60 s, or else the first row's)",
      PLUG_OPTION_HELP ("S", "A table's own time at the start of the take (0, or its first row's)"),
  },
  {
      PLUG_OPTION ("split-by", TEXT, PlugCsvReadOptions, split_by),
      .description = "Headings, separated by commas, of the columns whose values each get a stream "
                     "(NULL = refuse a table of several subjects; none = read it as one)",
      PLUG_OPTION_HELP ("NAME", "Make a stream for each value in this column of a table"),
  },
  {
      PLUG_OPTION ("skip-columns", TEXT, PlugCsvReadOptions, skip_columns),
      .description = "Headings, separated by commas, of columns that are not to be read",
      PLUG_OPTION_HELP ("NAME,...", "Do not read these columns of a table"),
  },
  {
      PLUG_OPTION ("decimal-mark", CHOICE, PlugCsvReadOptions, decimal_mark),
      .description = "The decimal mark; the other one may then group thousands",
      PLUG_OPTION_HELP (
          "MARK", "A table's decimal mark, point or comma; the other may group thousands"),
      PLUG_OPTION_CHOICES ("PlugDecimalMark",
          { "auto", "Whichever the table has, with no thousands separators" },
          { "point", "As in 1,234.5" }, { "comma", "As in 1.234,5" }),
  },
  {
      PLUG_OPTION ("weights", CHOICE, PlugCsvReadOptions, weights),
      .description = "How far blend shapes run",
      PLUG_OPTION_HELP ("SCALE",
          "Whether a table's blend shapes are a fraction or percent (found from the file)"),
      PLUG_OPTION_CHOICES ("PlugWeights", { "auto", "As the values of ARKit's shapes suggest" },
          { PLUG_CSV_FRACTION, "From 0 to 1" }, { PLUG_FACE_PERCENT, "From 0 to 100" }),
  },
  { SWAP_OPTION (PlugCsvReadOptions) },
  {
      PLUG_OPTION ("tolerance", NUMBER, PlugCsvReadOptions, accepted.tolerance),
      .description = "Accept a scalar that float32 rounds by up to this, if that is over 0.001",
      .max = G_MAXFLOAT,
  },
  {
      PLUG_OPTION ("distance-tolerance", NUMBER, PlugCsvReadOptions, accepted.distance),
      .description = "The same for a position, in metres",
      .max = G_MAXFLOAT,
  },
  { NULL },
};

const PlugOptionChoice plug_csv_delimiter_choices[] = { { "comma", "Commas" }, { "tab", "Tabs" },
  { "semicolon", "Semicolons" }, { "bar", "Vertical bars" }, { NULL } };

static const PlugOption write_options[] = {
  {
      PLUG_OPTION ("dialect", CHOICE, WriteOptions, frames.dialect),
      .description = "The kind of table to write",
      PLUG_OPTION_CHOICES ("PlugCsvDialect",
          { "auto", "The dialect that the stream came in, or else plain" },
          { "plain", "Seconds, then values, then poses" },
          { "livelink", "A take of the Live Link Face app" }),
  },
  {
      PLUG_OPTION ("delimiter", CHOICE, WriteOptions, frames.delimiter),
      .description = "What separates the cells of a table of frames",
      .choices = plug_csv_delimiter_choices,
      .enum_name = "PlugCsvDelimiter",
  },
  {
      PLUG_OPTION ("late-start", FLAG, WriteOptions, frames.starts_late),
      .description = "Begin with the first frame, and not with blank rows from time 0",
  },
  {
      PLUG_OPTION ("world", FLAG, WriteOptions, frames.world),
      .description = "Give each node's pose in the world, not relative to its parent",
      .help = "CSV: poses in world space, not relative to parents",
  },
  {
      PLUG_OPTION ("space", CHOICE, WriteOptions, frames.space),
      .description = "The axes of poses; both have Y up and are in metres",
      PLUG_OPTION_HELP ("SPACE", "CSV: gltf (right-handed) or unity (left-handed)"),
      .prevents_check = TRUE,
      PLUG_OPTION_CHOICES ("PlugSpace", { "gltf", "Right-handed, as in glTF" },
          { "unity", "Left-handed, as in Unity: mirrored in X" }),
  },
  {
      PLUG_OPTION ("table", TEXT, WriteOptions, table),
      .description = "What to write of an input of PLUME samples: markers, inputs or lsl:NAME",
  },
  {
      TIMECODE_BASE_OPTION (WriteOptions),
      .description = "Frames in a second of timecode (0 = as imported, or else 60)",
  },
  { TIMECODE_RATE_OPTION (PlugCsvWriteOptions) },
  { SWAP_OPTION (PlugCsvWriteOptions), .prevents_check = TRUE },
  { NULL },
};

static PlugProbeResult
probe (const char *const *lines)
{
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (PlugCsvRecord));
  PlugCsvHeading heading = { 0 };

  for (guint i = 0; lines[i] != NULL; i++) {
    PlugCsvRecord record = { i + 1, (char *) lines[i] };

    if (!plug_csv_is_blank (record.text))
      g_array_append_val (records, record);
  }

  /* Any list of numbers under a title is a table of one column, so that needs the extension. */
  gboolean is_table =
      plug_csv_find_heading (records, NULL, &heading) && plug_csv_width (heading.names) > 1;

  g_clear_pointer (&heading.names, g_ptr_array_unref);
  return is_table ? PLUG_PROBE_LIKELY : PLUG_PROBE_NO;
}

static PlugReader *
new_reader (gconstpointer fields)
{
  ReadOptions options = *(const ReadOptions *) fields;

  if (options.timecode_base > 0)
    options.table.timecode_base = (PlugRate){ options.timecode_base, 1 };

  PlugReader *reader = plug_csv_reader_new (&options.table);

  if (options.timecode_base > 0)
    plug_reader_ignore_option (reader, "timecode-rate", BASE_OVERRULES_RATE);
  return reader;
}

static PlugWriter *
new_writer (gconstpointer fields)
{
  WriteOptions options = *(const WriteOptions *) fields;

  if (options.table != NULL)
    return plug_table_writer_new (options.table);
  if (options.timecode_base > 0)
    options.frames.timecode_base = (PlugRate){ options.timecode_base, 1 };

  PlugWriter *writer = plug_csv_writer_new (&options.frames);

  if (options.timecode_base > 0)
    plug_writer_ignore_option (writer, "timecode-rate", BASE_OVERRULES_RATE);
  return writer;
}

static gboolean
has_face (const PlugHeader *header)
{
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_face_find (header->properties[i].name) != PLUG_NONE)
      return TRUE;
  }
  return FALSE;
}

static const PlugForm forms[] = {
  { "csv", .flags = PLUG_FORM_FILLS_GAPS | PLUG_FORM_KEEPS_CLOCK | PLUG_FORM_HOLDS_TABLE },
  { "livelink", PLUG_FORM_FILLS_GAPS | PLUG_FORM_KEEPS_CLOCK, "dialect", "livelink", has_face },
  { NULL },
};

const PlugFormat plug_csv_format = {
  .name = "csv",
  .title = "CSV",
  .media_types = "text/csv",
  .extensions = ".csv .tsv .txt",
  .probe = probe,
  .read_summary = "Reads frames from a table or a Live Link Face take",
  .read_options = { read_options, sizeof (ReadOptions) },
  .new_reader = new_reader,
  .has_several_streams = TRUE,
  .write_summary = "Writes frames as a table or a Live Link Face take",
  .write_options = { write_options, sizeof (WriteOptions) },
  .new_writer = new_writer,
  .writes_samples = TRUE,
  .forms = forms,
};
