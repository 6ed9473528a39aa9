#include "takes.h"

Take
take_begin (PlugPlmLayout layout)
{
  return (Take){ plug_plume_writer_new (layout), g_byte_array_new () };
}

void
set_scalars (PlugPlmTrack *track, const char *name, PlugEncoding encoding, guint n_values)
{
  g_autoptr (PlugHeader) header = plug_header_new (name);

  for (guint i = 0; i < n_values; i++)
    plug_header_add_value (header, "value", PLUG_KIND_SCALAR, PLUG_NONE, 0);

  g_autoptr (PlugSetup) setup = plug_setup_new (encoding, sealed (header));

  ck_assert (plug_plm_track_set_setup (track, setup, NULL));
}

PlugPlmTrack *
take_add_animation (Take *take, const char *name, PlugEncoding encoding, guint n_values)
{
  PlugPlmTrack *track = plug_plm_writer_add_track (take->writer, PLUG_STREAM_ANIMATION, 0);

  set_scalars (track, name, encoding, n_values);
  return track;
}

PlugPlmTrack *
take_add_audio (Take *take, PlugEncoding encoding)
{
  PlugPlmTrack *track = plug_plm_writer_add_track (take->writer, PLUG_STREAM_AUDIO, 0);
  g_autoptr (PlugSetup) setup = plug_setup_new (encoding, NULL);

  setup->rate = 1000;
  setup->channels = 1;
  setup->sample_format = encoding == PLUG_ENCODING_PCM ? g_strdup ("S16LE") : NULL;
  ck_assert (plug_plm_track_set_setup (track, setup, NULL));
  return track;
}

static gboolean
append (GBytes *bytes, gpointer out, GError **error)
{
  g_byte_array_append (out, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  return TRUE;
}

static void
drain (Take *take)
{
  GError *error = NULL;

  for (GBytes *bytes; (bytes = plug_plm_writer_pop (take->writer, &error)) != NULL;) {
    append (bytes, take->bytes, NULL);
    g_bytes_unref (bytes);
  }
  ck_assert_ptr_null (error);
}

void
take_flush (Take *take)
{
  plug_plm_writer_flush (take->writer);
  drain (take);
}

GBytes *
take_end (Take *take)
{
  plug_plm_writer_finish (take->writer);
  drain (take);
  plug_plm_writer_free (take->writer);
  return g_byte_array_free_to_bytes (take->bytes);
}

GBytes *
noise (guint32 seed, gsize size)
{
  guint8 *data = g_malloc (size);
  guint64 state = seed;

  for (gsize i = 0; i < size; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    data[i] = (guint8) (state >> 56);
  }
  return g_bytes_new_take (data, size);
}

void
add (PlugPlmTrack *track, guint64 time, guint64 duration, GBytes *data)
{
  ck_assert (plug_plm_track_add (track, plug_packet_new (NULL, time, duration, data), NULL));
}

static Reading *
read_span (GBytes *bytes, gboolean is_seekable, guint64 start, guint64 stop)
{
  Reading *reading = g_new0 (Reading, 1);
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);
  if (!is_seekable)
    input.size = PLUG_PLM_UNSEEKABLE;
  reading->packets = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_packet_free);
  reading->warnings = g_string_new (NULL);
  reading->file = plug_plume_open (&input, &reading->error);
  if (reading->file == NULL)
    return reading;

  g_autoptr (PlugPlmReader) reader = plug_plm_reader_new (reading->file, PLUG_PLM_ALL_STREAMS);

  if (is_seekable)
    plug_plm_reader_seek (reader, start, stop);
  for (PlugPacket *packet; (packet = plug_plm_reader_next (reader, &reading->error)) != NULL;)
    g_ptr_array_add (reading->packets, packet);
  for (char *text; (text = plug_plm_reader_pop_warning (reader)) != NULL; g_free (text))
    g_string_append_printf (reading->warnings, "%s\n", text);
  return reading;
}

Reading *
read_all (GBytes *bytes, gboolean is_seekable)
{
  return read_span (bytes, is_seekable, 0, PLUG_NO_TIME);
}

Reading *
read_from (GBytes *bytes, guint64 start, guint64 stop)
{
  return read_span (bytes, TRUE, start, stop);
}

void
reading_free (Reading *reading)
{
  g_ptr_array_unref (reading->packets);
  g_string_free (reading->warnings, TRUE);
  g_clear_pointer (&reading->file, plug_plm_file_free);
  g_clear_error (&reading->error);
  g_free (reading);
}

GPtrArray *
packets_of (const Reading *reading, PlugStreamKind kind)
{
  GPtrArray *found = g_ptr_array_new ();

  for (guint i = 0; i < reading->packets->len; i++) {
    PlugPacket *packet = g_ptr_array_index (reading->packets, i);

    if (plug_plm_index_stream (reading->file->index, packet->stream)->kind == kind)
      g_ptr_array_add (found, packet);
  }
  return found;
}

GBytes *
copy_file (GBytes *bytes)
{
  g_autoptr (PlugPlmFile) file = plug_plume_open_bytes (bytes, NULL);
  GByteArray *out = g_byte_array_new ();

  ck_assert_ptr_nonnull (file);
  ck_assert (plug_plm_file_copy (file, append, out, NULL));
  return g_byte_array_free_to_bytes (out);
}
