/**
 * SECTION:element-plugcsvdec
 *
 * Reads a table as raw frames: a plain one with a column of times, or a take of the Live Link Face
 * app. A row with no values becomes a gap.
 *
 * |[
 * gst-launch-1.0 filesrc location=face.csv ! plugcsvdec ! plugcurvefit ! plumemux ! \
 *     filesink location=face.plm
 * ]|
 */

/**
 * SECTION:element-plugcsvenc
 *
 * Writes raw frames as a table, a row at a time. With `table` set it takes the samples of a PLUME
 * recording instead, and writes its markers, its input actions or one LSL signal.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! plugcsvenc world=true ! filesink location=poses.csv
 * ]|
 */
#include "common/gstplugstream.h"
#include "formats/clock.h"
#include "formats/csv/csv.h"
#include "formats/gstplugformat.h"
#include "formats/tables.h"

#define CSV_CAPS "text/csv"

#define DEFAULT_TIME_COLUMN NULL
#define DEFAULT_INPUT_RATE_N 0
#define DEFAULT_INPUT_RATE_D 1
#define DEFAULT_TIMECODE_BASE 0
#define DEFAULT_SWAP_LEFT_RIGHT FALSE
#define DEFAULT_DIALECT PLUG_CSV_AUTO
#define DEFAULT_WORLD FALSE
#define DEFAULT_SPACE PLUG_SPACE_GLTF
#define DEFAULT_TABLE NULL

static void
list_face_properties (GPtrArray *specs, const char *base_blurb)
{
  g_ptr_array_add (specs,
      g_param_spec_uint ("timecode-base", "Timecode base", base_blurb, 0, PLUG_TIMECODE_MAX_BASE,
          DEFAULT_TIMECODE_BASE, GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      g_param_spec_boolean ("swap-left-right", "Swap left and right",
          "Exchange JawLeft with JawRight and MouthLeft with MouthRight, on which tools disagree",
          DEFAULT_SWAP_LEFT_RIGHT, GST_PLUG_FORMAT_PARAM_FLAGS));
}

static void
list_decoder_properties (GPtrArray *specs)
{
  g_ptr_array_add (specs,
      g_param_spec_string ("time-column", "Time column",
          "The heading of the column of times (NULL = time, timestamp, timecode or the like)",
          DEFAULT_TIME_COLUMN, GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      gst_param_spec_fraction ("input-rate", "Input rate",
          "Frames a second, for a table that has no times (0/1 = refuse such a table)", 0, 1,
          G_MAXINT, 1, DEFAULT_INPUT_RATE_N, DEFAULT_INPUT_RATE_D, GST_PLUG_FORMAT_PARAM_FLAGS));
  list_face_properties (specs,
      "Frames in a second of timecode (0 = where the frame field wraps, or 60 if it never does)");
}

static PlugReader *
new_reader (GstElement *element)
{
  g_autofree char *time_column = NULL;
  PlugCsvReadOptions options = { 0 };

  g_object_get (element, "time-column", &time_column, "input-rate", &options.input_rate.n,
      &options.input_rate.d, "timecode-base", &options.timecode_base, "swap-left-right",
      &options.swap_left_right, NULL);
  options.time_column = time_column;
  return plug_csv_reader_new (&options);
}

static const GstPlugFormat decoder = {
  .name = "plugcsvdec",
  .type_name = "GstPlugCsvDec",
  .long_name = "CSV reader",
  .description = "Reads frames from a table or a Live Link Face take",
  .file_caps = CSV_CAPS,
  .list_properties = list_decoder_properties,
  .new_reader = new_reader,
};

GST_PLUG_FORMAT_DEFINE (plugcsvdec, decoder);

static void
list_encoder_properties (GPtrArray *specs)
{
  static const GEnumValue dialects[] = {
    { PLUG_CSV_AUTO, "The dialect that the stream came in, or else plain", "auto" },
    { PLUG_CSV_PLAIN, "Seconds, then values, then poses", "plain" },
    { PLUG_CSV_LIVE_LINK, "A take of the Live Link Face app", "livelink" },
    { 0 },
  };
  static const GEnumValue spaces[] = {
    { PLUG_SPACE_GLTF, "Right-handed, as in glTF", "gltf" },
    { PLUG_SPACE_UNITY, "Left-handed, as in Unity: mirrored in X", "unity" },
    { 0 },
  };

  g_ptr_array_add (specs,
      g_param_spec_enum ("dialect", "Dialect", "The kind of table to write",
          g_enum_register_static ("GstPlugCsvDialect", dialects), DEFAULT_DIALECT,
          GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      g_param_spec_boolean ("world", "World",
          "Give each node's pose in the world, not relative to its parent", DEFAULT_WORLD,
          GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      g_param_spec_enum ("space", "Space", "The axes of poses; both have Y up and are in metres",
          g_enum_register_static ("GstPlugSpace", spaces), DEFAULT_SPACE,
          GST_PLUG_FORMAT_PARAM_FLAGS));
  g_ptr_array_add (specs,
      g_param_spec_string ("table", "Table",
          "What to write of an input of PLUME samples: markers, inputs or lsl:NAME", DEFAULT_TABLE,
          GST_PLUG_FORMAT_PARAM_FLAGS));
  list_face_properties (specs, "Frames in a second of timecode (0 = as imported, or else 60)");
}

static PlugWriter *
new_writer (GstElement *element)
{
  PlugCsvWriteOptions options = { 0 };
  g_autofree char *table = NULL;

  g_object_get (element, "dialect", &options.dialect, "world", &options.world, "space",
      &options.space, "timecode-base", &options.timecode_base, "swap-left-right",
      &options.swap_left_right, "table", &table, NULL);
  return table != NULL ? plug_table_writer_new (table) : plug_csv_writer_new (&options);
}

static const GstPlugFormat encoder = {
  .name = "plugcsvenc",
  .type_name = "GstPlugCsvEnc",
  .long_name = "CSV writer",
  .description = "Writes frames as a table or a Live Link Face take",
  .file_caps = CSV_CAPS,
  .stream_caps = GST_PLUG_RAW "; " GST_PLUME_SAMPLE,
  .list_properties = list_encoder_properties,
  .new_writer = new_writer,
};

GST_PLUG_FORMAT_DEFINE (plugcsvenc, encoder);
