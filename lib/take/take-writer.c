#include "base/containers.h"
#include "base/error.h"
#include "base/units.h"
#include "codec/chunker.h"
#include "codec/curves.h"
#include "plume/recording.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <plug/take-writer.h>

#define CHUNK_DURATION PLUG_SECOND

/* If a chunk takes this long to fill, the frames are live, so it is written out at once. */
#define LIVE_FILL_TIME (250 * G_TIME_SPAN_MILLISECOND)

/* 146 years, so that a time and a duration never overflow together. */
#define MAX_TIME (G_MAXINT64 / 2)

typedef struct {
  PlugHeader *header;
  PlugBound bound;
  PlugPlmTrack *track;
  PlugChunker chunker;
  gint64 chunk_began; /* on the monotonic clock */
} Stream;

struct _PlugTakeWriter {
  char *name;
  FILE *file; /* NULL once it is closed */
  PlugPlmWriter *plm;
  GArray *streams;
};

static gboolean
fail_with_errno (const char *name, GError **error)
{
  int code = errno;

  g_set_error (
      error, G_FILE_ERROR, g_file_error_from_errno (code), "%s: %s", name, g_strerror (code));
  return FALSE;
}

static void
clear_stream (gpointer data)
{
  Stream *stream = data;

  plug_header_unref (stream->header);
  g_clear_pointer (&stream->chunker.clip, plug_clip_free);
}

PlugTakeWriter *
plug_take_writer_new (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autofree char *name = g_filename_display_name (path);
  FILE *file = g_fopen (path, "wbe");

  if (file == NULL) {
    fail_with_errno (name, error);
    return NULL;
  }

  PlugTakeWriter *writer = g_new (PlugTakeWriter, 1);

  writer->name = g_steal_pointer (&name);
  writer->file = file;
  writer->plm = plug_plume_writer_new (PLUG_PLM_LAYOUT_PLUG);
  writer->streams = plug_array_new (sizeof (Stream), clear_stream);
  plug_plm_writer_set_start_time (writer->plm, g_get_real_time ());
  return writer;
}

void
plug_take_writer_free (PlugTakeWriter *writer)
{
  g_return_if_fail (writer != NULL);

  if (writer->file != NULL)
    plug_take_writer_finish (writer, NULL);
  g_array_unref (writer->streams);
  plug_plm_writer_free (writer->plm);
  g_free (writer->name);
  g_free (writer);
}

static PlugSetup *
describe_coded (const PlugHeader *header, PlugBound bound, GError **error)
{
  g_autoptr (PlugHeader) coded = plug_header_copy (header);

  if (!(bound.tolerance >= 0 && bound.distance >= 0))
    return plug_fail_null (
        error, PLUG_ERROR_INVALID, "the error bound is negative or not a number");
  g_clear_pointer (&coded->codec_setup, g_bytes_unref);
  coded->bound = plug_bound_add (coded->bound, bound);
  return plug_header_seal (coded, error) ? plug_setup_new (PLUG_ENCODING_CURVES, coded) : NULL;
}

int
plug_take_writer_add_stream (
    PlugTakeWriter *writer, PlugHeader *header, double tolerance, double distance, GError **error)
{
  g_return_val_if_fail (writer != NULL && writer->file != NULL && header != NULL, PLUG_NONE);

  if (!plug_header_seal (header, error) || !plug_header_check_groups (header, error))
    return PLUG_NONE;

  Stream stream = { .bound = { tolerance, distance } };
  g_autoptr (PlugSetup) setup = describe_coded (header, stream.bound, error);

  if (setup == NULL)
    return PLUG_NONE;
  stream.track =
      plug_plm_writer_add_track (writer->plm, PLUG_STREAM_ANIMATION, writer->streams->len);
  if (!plug_plm_track_set_setup (stream.track, setup, error)) {
    plug_plm_track_end (stream.track);
    return PLUG_NONE;
  }
  stream.header = plug_header_ref (header);
  stream.chunker = plug_chunker_init (header, CHUNK_DURATION, PLUG_CHUNK_FRAMES);
  g_array_append_val (writer->streams, stream);
  return (int) writer->streams->len - 1;
}

static gboolean
store_ready_bytes (PlugTakeWriter *writer, GError **error)
{
  for (;;) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (GBytes) bytes = plug_plm_writer_pop (writer->plm, &failure);
    gsize size;

    if (failure != NULL) {
      g_propagate_prefixed_error (error, g_steal_pointer (&failure), "%s: ", writer->name);
      return FALSE;
    }
    if (bytes == NULL)
      return fflush (writer->file) == 0 || fail_with_errno (writer->name, error);

    const void *data = g_bytes_get_data (bytes, &size);

    if (fwrite (data, 1, size, writer->file) != size)
      return fail_with_errno (writer->name, error);
  }
}

static gboolean
end_chunk (Stream *stream, GError **error)
{
  g_autoptr (PlugClip) clip = plug_chunker_pop (&stream->chunker);

  if (clip == NULL)
    return TRUE;

  guint64 start = plug_clip_start (clip);
  GBytes *chunk = plug_curves_encode (stream->header, stream->bound, clip, NULL);

  return plug_plm_track_add (
      stream->track, plug_packet_new (NULL, start, clip->end - start, chunk), error);
}

/* Writes out what is waiting, even if a block is not full or a stream has stopped before @time. */
static gboolean
flush (PlugTakeWriter *writer, guint64 time, GError **error)
{
  PLUG_FOR_ELEMENTS (Stream, stream, writer->streams) {
    const PlugClip *clip = stream->chunker.clip;

    if (clip != NULL && clip->end + CHUNK_DURATION / 2 <= time && !end_chunk (stream, error))
      return FALSE;
  }
  plug_plm_writer_flush (writer->plm);
  return TRUE;
}

static gboolean
store_chunk (PlugTakeWriter *writer, Stream *stream, guint64 end, GError **error)
{
  gboolean is_live = g_get_monotonic_time () - stream->chunk_began >= LIVE_FILL_TIME;

  stream->chunker.clip->end = MIN (stream->chunker.clip->end, end);
  return end_chunk (stream, error) && (!is_live || flush (writer, end, error)) &&
      store_ready_bytes (writer, error);
}

/* @values is NULL for a gap. */
static gboolean
add_entry (PlugTakeWriter *writer, Stream *stream, gint64 time, guint64 duration,
    const float *values, GError **error)
{
  PlugChunker *chunker = &stream->chunker;

  if (time < 0 || time > MAX_TIME)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "%s: the time %" G_GINT64_FORMAT " ns is negative, or past the limit of 146 years",
        writer->name, time);
  if ((guint64) time < chunker->latest)
    return plug_fail (error, PLUG_ERROR_INVALID,
        "%s: the time %" G_GINT64_FORMAT " ns is before %" G_GUINT64_FORMAT
        " ns, which the stream has reached",
        writer->name, time, chunker->latest);

  if (plug_chunker_ends_before (chunker, (guint64) time) &&
      !store_chunk (writer, stream, (guint64) time, error))
    return FALSE;
  if (chunker->clip == NULL)
    stream->chunk_began = g_get_monotonic_time ();
  plug_chunker_add (chunker, (guint64) time, duration, values);
  return TRUE;
}

static Stream *
find_stream (const PlugTakeWriter *writer, int index)
{
  if (writer == NULL || writer->file == NULL || (guint) index >= writer->streams->len)
    return NULL;
  return &g_array_index (writer->streams, Stream, index);
}

gboolean
plug_take_writer_add_frame (
    PlugTakeWriter *writer, int stream, gint64 time, const float *values, GError **error)
{
  Stream *target = find_stream (writer, stream);

  g_return_val_if_fail (target != NULL && values != NULL, FALSE);

  return add_entry (
      writer, target, time, plug_header_frame_duration (target->header), values, error);
}

gboolean
plug_take_writer_add_gap (
    PlugTakeWriter *writer, int stream, gint64 time, gint64 duration, GError **error)
{
  Stream *target = find_stream (writer, stream);

  g_return_val_if_fail (target != NULL && duration >= 0 && duration <= MAX_TIME, FALSE);

  return add_entry (writer, target, time, (guint64) duration, NULL, error);
}

gboolean
plug_take_writer_finish (PlugTakeWriter *writer, GError **error)
{
  g_return_val_if_fail (writer != NULL && writer->file != NULL, FALSE);

  gboolean written = TRUE;

  for (guint i = 0; i < writer->streams->len && written; i++)
    written = end_chunk (&g_array_index (writer->streams, Stream, i), error);
  plug_plm_writer_finish (writer->plm);
  written = written && store_ready_bytes (writer, error);
  if (fclose (g_steal_pointer (&writer->file)) != 0 && written)
    return fail_with_errno (writer->name, error);
  return written;
}
