/* The file formats and the header. Whatever is read is exported too, and must then read again. */
#include "base/limits.h"
#include "formats/bvh/bvh.h"
#include "formats/csv/csv.h"
#include "formats/csv/plume-table.h"
#include "formats/fbx/assimp.h"
#include "formats/fbx/reader.h"
#include "formats/format.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/read/reader.h"
#include "formats/json/json.h"
#include "formats/unread.h"
#include "plm/fields.h"
#include "plm/sample.h"
#include "target.h"

/* A few bytes can stand for any number of frames, in a file or in what is resampled from it. */
#define MAX_VALUES 20000
#define MAX_OUTPUT_SIZE (64 << 10)

typedef struct {
  PlugReader *reader;
  PlugHeader *header;
  PlugClip *clip;
  guint64 last_time;
} Stream;

static void
stream_clear (Stream *stream)
{
  g_clear_pointer (&stream->reader, plug_reader_free);
  g_clear_pointer (&stream->header, plug_header_unref);
  g_clear_pointer (&stream->clip, plug_clip_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Stream, stream_clear)

static void
on_header (gpointer user_data, guint number, PlugHeader *header)
{
  Stream *stream = user_data;

  /* Only the first stream is kept. A later header of it changes nothing but metadata. */
  if (number > 0)
    return;
  if (stream->header != NULL) {
    REQUIRE (header->n_values == stream->header->n_values);
    return;
  }
  stream->header = plug_header_ref (header);
  stream->clip = plug_clip_new (header->n_values);
}

static void
on_frame (gpointer user_data, guint number, guint64 time, guint64 duration, const float *values)
{
  Stream *stream = user_data;
  PlugClip *clip = stream->clip;

  if (number > 0)
    return;
  REQUIRE (time >= stream->last_time && time + duration >= time);
  stream->last_time = time;
  if (values != NULL)
    plug_clip_add_frame (clip, time, duration, values);
  else
    plug_clip_add_gap (clip, time, duration);
  stream->reader->stopped = (clip->n_frames + clip->n_gaps) * (clip->n_values + 1) > MAX_VALUES;
}

static void
on_message (gpointer user_data, const char *message)
{
  REQUIRE (g_utf8_validate (message, -1, NULL));
}

/* Takes @reader. */
static gboolean
read_stream (Stream *stream, PlugReader *reader, const guint8 *data, gsize size, GError **error)
{
  static const PlugReaderOutput output = { on_header, on_frame, on_message, on_message };

  stream->reader = reader;
  plug_reader_start (reader, "fuzz", &output, stream);
  if (!plug_reader_push (reader, data, size / 3, error) ||
      !plug_reader_push (reader, data + size / 3, size - size / 3, error) ||
      !plug_reader_finish (reader, error)) {
    on_message (NULL, (*error)->message);
    return FALSE;
  }
  REQUIRE (stream->header != NULL);
  return TRUE;
}

static gboolean
has_room (gpointer writer)
{
  return ((PlugWriter *) writer)->out->len < MAX_OUTPUT_SIZE;
}

/* Takes @taken. NULL if the format cannot hold the stream. */
static GString *
write_stream (const Stream *stream, PlugWriter *taken)
{
  g_autoptr (PlugWriter) writer = taken;
  PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT;

  writer->drain = has_room;
  plug_writer_start (writer, on_message, writer);
  if (!plug_writer_set_header (writer, stream->header, NULL))
    return NULL;
  while (plug_clip_next (stream->clip, &entry)) {
    if (!plug_writer_add_frame (writer, entry.time, entry.duration, entry.values, NULL) ||
        !has_room (writer))
      return NULL;
  }
  if (!plug_writer_finish (writer, NULL))
    return NULL;

  g_autoptr (GBytes) preamble = plug_writer_dup_preamble (writer, FALSE);
  GString *text =
      preamble != NULL ? g_string_new_len (DATA_AND_SIZE (preamble)) : g_string_new ("");

  REQUIRE (g_utf8_validate (writer->out->str, (gssize) writer->out->len, NULL));
  return g_string_append (text, writer->out->str);
}

/* Takes the writer and the reader. */
static void
check_round_trip (const Stream *stream, PlugWriter *writer, PlugReader *reader)
{
  g_autoptr (GString) text = write_stream (stream, writer);
  g_autoptr (GError) error = NULL;
  g_auto (Stream) again = { .reader = reader };

  if (text == NULL || stream->reader->stopped)
    return;
  if (!read_stream (&again, reader, (const guint8 *) text->str, text->len, &error))
    g_error ("%s, in this export:\n%s", error->message, text->str);
  REQUIRE (
      again.clip->n_frames + again.clip->n_gaps == stream->clip->n_frames + stream->clip->n_gaps);
}

static void
export_everywhere (const Stream *stream)
{
  PlugWriter *writers[] = {
    plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 0 }),
    plug_csv_writer_new (&(PlugCsvWriteOptions){ .world = TRUE }),
    plug_csv_writer_new (&(PlugCsvWriteOptions){ .dialect = PLUG_CSV_LIVE_LINK }),
  };

  for (guint i = 0; i < G_N_ELEMENTS (writers); i++) {
    GString *text = write_stream (stream, writers[i]);

    if (text != NULL)
      g_string_free (text, TRUE);
  }
}

static gboolean
run_bvh (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_auto (Stream) stream = { 0 };

  if (!read_stream (
          &stream, plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0 }), data, size, &error))
    return FALSE;
  check_round_trip (&stream, plug_bvh_writer_new (&(PlugBvhOptions){ .unit = 0 }),
      plug_bvh_reader_new (&(PlugBvhOptions){ .unit = 0 }));
  return TRUE;
}

static gboolean
run_markers (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_auto (Stream) stream = { 0 };

  /* The probes see every file, whatever it turns out to be. */
  plug_format_probe (data, size, NULL, &(PlugProbeResult){ 0 });
  plug_format_name_unread (data, size);
  if (!read_stream (&stream, plug_format_new_reader (plug_format_find ("markers"), NULL, NULL),
          data, size, &error))
    return FALSE;
  export_everywhere (&stream);
  return TRUE;
}

static gboolean
run_fbx (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_auto (Stream) stream = { 0 };

  if (plug_fbx_load_assimp (NULL)) {
    gboolean is_read = read_stream (&stream, plug_fbx_reader_new (), data, size, &error);

    /* Whatever passes Plug's own checks is fit for assimp. */
    REQUIRE (is_read || !g_str_has_prefix (error->message, "assimp"));
    return is_read;
  }

  g_autoptr (GString) text = g_string_new_len ((const char *) data, (gssize) size);
  g_autoptr (PlugFbxScene) scene = plug_fbx_scene_read (text->str, size, NULL);

  return scene != NULL;
}

static gboolean
run_csv (const guint8 *data, gsize size)
{
  static const PlugCsvReadOptions options = { .input_rate = { 30, 1 } };
  g_autoptr (GError) error = NULL;
  g_auto (Stream) stream = { 0 };

  if (!read_stream (&stream, plug_csv_reader_new (&options), data, size, &error))
    return FALSE;
  check_round_trip (&stream,
      plug_csv_writer_new (&(PlugCsvWriteOptions){ .dialect = PLUG_CSV_PLAIN }),
      plug_csv_reader_new (&options));
  export_everywhere (&stream);
  return TRUE;
}

static void
export_gltf (const Stream *stream)
{
  const PlugGltfOptions options = { { 0.001, 0.001 }, TRUE, on_message, NULL, NULL };
  g_autoptr (PlugGltfStream) collected = plug_gltf_stream_new ();
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();

  REQUIRE (plug_gltf_stream_set_header (collected, stream->header, NULL));
  for (PlugClipEntry entry = PLUG_CLIP_ENTRY_INIT; plug_clip_next (stream->clip, &entry);)
    plug_gltf_stream_add_frame (collected, entry.time, entry.values);
  g_ptr_array_add (streams, collected);

  g_autoptr (GBytes) file = plug_gltf_write (streams, &options, NULL);

  REQUIRE (file != NULL);
}

static gboolean
run_json (const guint8 *data, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_auto (Stream) stream = { 0 };

  if (!read_stream (&stream, plug_json_reader_new ((PlugRate){ 30, 1 }), data, size, &error))
    return FALSE;
  for (PlugJsonForm form = PLUG_JSON_FRAMES; form <= PLUG_JSON_CURVES; form++)
    check_round_trip (&stream,
        plug_json_writer_new (&(PlugJsonOptions){ form, { 0.001, 0.001 }, FALSE }),
        plug_json_reader_new ((PlugRate){ 30, 1 }));
  export_gltf (&stream);
  export_everywhere (&stream);
  return TRUE;
}

/* The reader is given no folder, so it opens no files. */
static gboolean
run_gltf (const guint8 *data, gsize size)
{
  const PlugGltfBudget spent = { PLUG_MAX_GLTF_VALUES - MAX_VALUES,
    PLUG_MAX_GLTF_ITEMS - MAX_VALUES, PLUG_MAX_GLTF_SAMPLES - 10 * MAX_VALUES };
  g_autoptr (GError) error = NULL;
  g_auto (Stream) stream = { 0 };

  plug_format_probe (data, size, NULL, &(PlugProbeResult){ 0 });
  /* A compressed file is sound even if this build cannot decode it. */
  if (!read_stream (&stream, plug_gltf_reader_new (spent), data, size, &error))
    return error != NULL && strstr (error->message, "built without") != NULL;
  for (gsize i = 0; i < (gsize) stream.clip->n_frames * stream.clip->n_values; i++)
    REQUIRE (isfinite (stream.clip->values[i]));
  export_gltf (&stream);
  return TRUE;
}

static gboolean
run_header (const guint8 *data, gsize size)
{
  g_auto (Stream) stream = { .header = plug_header_from_bytes (data, size, NULL) };

  if (stream.header == NULL)
    return FALSE;

  g_autoptr (PlugHeader) again =
      plug_header_from_bytes (DATA_AND_SIZE (plug_header_get_bytes (stream.header)), NULL);

  REQUIRE (again != NULL && plug_header_equal (again, stream.header));
  stream.clip = plug_clip_new (again->n_values);
  plug_clip_add_frame (stream.clip, 0, 0, again->defaults);
  export_everywhere (&stream);
  return TRUE;
}

static void
add_header_seeds (GPtrArray *seeds)
{
  g_autoptr (PlugHeader) header = fuzz_sample_header ();

  g_ptr_array_add (seeds, g_bytes_ref (plug_header_get_bytes (header)));
}

static gboolean
run_tables (const guint8 *data, gsize size)
{
  static const char *const names[] = { "markers", "inputs", "lsl:EEG" };
  gboolean is_sound = TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autoptr (PlugWriter) writer = plug_table_writer_new (names[i]);
    PlugCursor input = plug_cursor (data, size);

    plug_writer_start (writer, on_message, NULL);
    for (GBytes *sample; (sample = fuzz_take_piece (&input)) != NULL; g_bytes_unref (sample))
      is_sound &= writer->klass->write_sample (writer, 0, DATA_AND_SIZE (sample), NULL);
    is_sound &= plug_writer_finish (writer, NULL);
    REQUIRE (g_utf8_validate (writer->out->str, (gssize) writer->out->len, NULL));
  }
  return is_sound;
}

static void
add_table_seeds (GPtrArray *seeds)
{
  static const char *const samples[][3] = {
    { "/plume.sample.common.Marker", "label", "" },
    { "/plume.sample.unity.InputAction", "map/action", "<Mouse>/position" },
    { "/plume.sample.lsl.StreamOpen", "1",
        "<info><name>EEG</name><desc><channels><channel><label>Cz</label></channel></channels>"
        "</desc></info>" },
    { "/plume.sample.lsl.StreamSample", "1", "\x0a\x04pack" },
    { "/plume.sample.lsl.StreamClose", "1", "" },
  };
  GByteArray *input = g_byte_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autoptr (GByteArray) payload = g_byte_array_new ();

    plug_put_string (payload, 1, samples[i][1]);
    plug_put_string (payload, 2, samples[i][2]);

    g_autoptr (GBytes) sample = plug_plm_sample_new (i, samples[i][0], payload->data, payload->len);

    fuzz_append_piece (input, DATA_AND_SIZE (sample));
  }
  g_ptr_array_add (seeds, g_byte_array_free_to_bytes (input));
}

const FuzzTarget fuzz_bvh = { "bvh", run_bvh, NULL };
const FuzzTarget fuzz_csv = { "csv", run_csv, NULL };
const FuzzTarget fuzz_markers = { "markers", run_markers, NULL };
const FuzzTarget fuzz_fbx = { "fbx", run_fbx, NULL };
const FuzzTarget fuzz_json = { "json", run_json, NULL };
const FuzzTarget fuzz_gltf = { "gltf", run_gltf, NULL };
const FuzzTarget fuzz_header = { "header", run_header, add_header_seeds };
const FuzzTarget fuzz_tables = { "tables", run_tables, add_table_seeds };
