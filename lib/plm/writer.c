#include "plm/writer.h"

#include "plm/fields.h"
#include "plm/messages.h"
#include "plm/record-writer.h"
#include "plm/scene/cast.h"
#include "plm/scene/joiner.h"
#include "plm/track.h"

struct _PlugPlmWriter {
  PlugPlmLayout layout;
  GPtrArray *tracks; /* by kind, then rank */
  GHashTable *taken_names;
  PlugPlmRecordWriter *records;
  guint n_setups;
  gint64 start_time;
  GQueue warnings;
  PlugPlmJoiner *joiner; /* for PLUME's layout only */

  gboolean has_begun;
  gboolean is_flushing;
  gboolean is_finishing;
  gboolean has_finished;
};

PlugPlmWriter *
plug_plm_writer_new (PlugPlmLayout layout)
{
  PlugPlmWriter *writer = g_new0 (PlugPlmWriter, 1);

  writer->layout = layout;
  writer->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_plm_track_free);
  writer->taken_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  writer->records = plug_plm_record_writer_new ();
  if (layout == PLUG_PLM_LAYOUT_PLUME)
    writer->joiner = plug_plm_joiner_new ();
  return writer;
}

void
plug_plm_writer_free (PlugPlmWriter *writer)
{
  g_ptr_array_unref (writer->tracks);
  g_hash_table_unref (writer->taken_names);
  plug_plm_record_writer_free (writer->records);
  g_clear_pointer (&writer->joiner, plug_plm_joiner_free);
  g_queue_clear_full (&writer->warnings, g_free);
  g_free (writer);
}

void
plug_plm_writer_set_start_time (PlugPlmWriter *writer, gint64 unix_time)
{
  writer->start_time = unix_time;
}

PlugPlmIndex *
plug_plm_writer_get_index (PlugPlmWriter *writer)
{
  return plug_plm_record_writer_get_index (writer->records);
}

static PlugPlmTrack *
get_track (const PlugPlmWriter *writer, guint place)
{
  return g_ptr_array_index (writer->tracks, place);
}

PlugPlmTrack *
plug_plm_writer_add_track (PlugPlmWriter *writer, PlugPlmKind kind, guint rank)
{
  PlugPlmTrack *track = plug_plm_track_new (kind, rank, writer->layout, writer->taken_names);
  guint place = 0;

  for (; place < writer->tracks->len; place++) {
    const PlugPlmTrack *other = get_track (writer, place);

    if (other->kind > kind || (other->kind == kind && other->rank > rank))
      break;
  }
  g_ptr_array_insert (writer->tracks, (int) place, track);

  /* Or else what the others still have queued would wait for it, and never be written. */
  if (writer->is_finishing)
    plug_plm_track_end (track);
  return track;
}

void
plug_plm_writer_flush (PlugPlmWriter *writer)
{
  for (guint i = 0; i < writer->tracks->len; i++)
    plug_plm_track_flush (get_track (writer, i));
  writer->is_flushing = TRUE;
}

void
plug_plm_writer_finish (PlugPlmWriter *writer)
{
  for (guint i = 0; i < writer->tracks->len; i++)
    plug_plm_track_end (get_track (writer, i));
  writer->is_finishing = TRUE;
}

/* Takes @record. */
static gboolean
write_record (PlugPlmWriter *writer, GBytes *record, GError **error)
{
  g_autoptr (GBytes) owned = record;

  return plug_plm_record_writer_add (writer->records, plug_cursor_from_bytes (owned), error);
}

static gboolean
is_scene (const PlugPlmSetup *setup)
{
  return setup != NULL && setup->header != NULL &&
      plug_header_get_metadata (setup->header, PLUG_PLM_SCENE_KEY) != NULL;
}

static gboolean
has_sample_track (const PlugPlmWriter *writer)
{
  guint n_tracks = writer->tracks->len;

  return n_tracks > 0 && get_track (writer, n_tracks - 1)->kind == PLUG_PLM_SAMPLES;
}

static gboolean
is_from_plume (const PlugPlmWriter *writer, const PlugPlmTrack *track)
{
  const PlugPlmQueued *first = plug_plm_track_peek (track);
  PlugPlmSample sample;

  if (track->kind != PLUG_PLM_SAMPLES || first == NULL)
    return is_scene (track->setup) && has_sample_track (writer);

  PlugCursor bytes = plug_cursor_from_bytes (first->packet->data);

  return plug_plm_sample_parse (bytes.at, plug_cursor_left (&bytes), &sample) &&
      (plug_plm_sample_is (&sample, PLUG_PLM_TYPE_METADATA) ||
          plug_plm_sample_is (&sample, PLUG_PLM_TYPE_FRAME));
}

/* PLUME's viewer insists on two samples at the top. A PLUME source keeps what it had there. */
static gboolean
begin_file (PlugPlmWriter *writer, GError **error)
{
  if (writer->has_begun)
    return TRUE;
  writer->has_begun = TRUE;
  for (guint i = 0; i < writer->tracks->len; i++) {
    if (is_from_plume (writer, get_track (writer, i)))
      return TRUE;
  }
  return write_record (writer, plug_plm_metadata_record_new (writer->start_time), error) &&
      write_record (writer, plug_plm_graphics_record_new (), error);
}

static gboolean
is_written_as_frames (const PlugPlmWriter *writer, const PlugPlmTrack *track)
{
  return writer->layout == PLUG_PLM_LAYOUT_PLUME && track->kind == PLUG_PLM_ANIMATION;
}

static gboolean
write_setup (PlugPlmWriter *writer, PlugPlmTrack *track, PlugPlmSetup *setup, GError **error)
{
  if (setup == track->written_setup)
    return TRUE;

  track->setup_number = writer->n_setups++;
  if (track->written_setup == NULL) {
    track->first_setup_number = track->setup_number;
    if (writer->layout == PLUG_PLM_LAYOUT_PLUME)
      g_queue_push_tail (&writer->warnings,
          g_strdup_printf (
              "the audio \"%s\" is in the file, but PLUME's tools will not see it", setup->name));
  }
  g_clear_pointer (&track->written_setup, plug_plm_setup_unref);
  track->written_setup = plug_plm_setup_ref (setup);
  return write_record (writer,
      plug_plm_setup_to_record (setup, track->setup_number, track->first_setup_number), error);
}

/* Streams are described as soon as they are known, so that a reader of a pipe learns of them early
 * and one that stays empty is in the file too. */
static gboolean
announce_streams (PlugPlmWriter *writer, GError **error)
{
  for (guint i = 0; i < writer->tracks->len; i++) {
    PlugPlmTrack *track = get_track (writer, i);
    const PlugPlmQueued *first = plug_plm_track_peek (track);

    if (track->setup != NULL && track->written_setup == NULL &&
        !is_written_as_frames (writer, track) &&
        !write_setup (writer, track, first != NULL ? first->packet->setup : track->setup, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_joined_frames (PlugPlmWriter *writer, GError **error)
{
  for (GBytes *frame; (frame = plug_plm_joiner_take (writer->joiner)) != NULL;) {
    if (!write_record (writer, frame, error))
      return FALSE;
  }
  return TRUE;
}

/* Takes @packet. A gap leaves no trace: in PLUME a pose holds until it changes. */
static gboolean
write_as_frame (PlugPlmWriter *writer, PlugPlmTrack *track, PlugPlmPacket *packet, GError **error)
{
  PlugPlmSetup *setup = packet->setup;

  if (track->written_setup == NULL) {
    track->written_setup = plug_plm_setup_ref (setup);
    if (plug_plm_cast_loses_names (setup->header))
      g_queue_push_tail (&writer->warnings,
          g_strdup_printf ("the values of \"%s\" become blend shapes, which PLUME numbers but "
                           "does not name",
              setup->name));
  }
  if (packet->data == NULL)
    plug_plm_packet_free (packet);
  else
    plug_plm_joiner_add_frame (
        writer->joiner, track, packet, is_scene (setup) && has_sample_track (writer));
  return write_joined_frames (writer, error);
}

static gboolean
write_sample (PlugPlmWriter *writer, const PlugPlmPacket *packet, GError **error)
{
  PlugCursor bytes = plug_cursor_from_bytes (packet->data);
  PlugPlmSample sample;

  if (writer->joiner == NULL)
    return write_record (writer, g_bytes_ref (packet->data), error);

  plug_plm_sample_parse (bytes.at, plug_cursor_left (&bytes), &sample);
  if (!plug_plm_sample_is (&sample, PLUG_PLM_TYPE_SCENE_FRAME)) {
    plug_plm_joiner_flush (writer->joiner, FALSE);
    return write_joined_frames (writer, error) &&
        write_record (writer, g_bytes_ref (packet->data), error);
  }

  gboolean lacked_history = plug_plm_joiner_lacks_history (writer->joiner);

  if (!plug_plm_joiner_add_rest (writer->joiner, &sample, error))
    return FALSE;
  if (!lacked_history && plug_plm_joiner_lacks_history (writer->joiner))
    g_queue_push_tail (&writer->warnings,
        g_strdup ("part of the scene's history is missing: its objects keep their names and "
                  "poses, but may lose their meshes and other components"));
  return write_joined_frames (writer, error);
}

static gboolean
write_next_packet (PlugPlmWriter *writer, PlugPlmTrack *track, GError **error)
{
  /* Samples that come before any time are a PLUME recording's own opening. */
  if (!begin_file (writer, error) ||
      (plug_plm_track_peek (track)->turn > 0 && !announce_streams (writer, error)))
    return FALSE;

  g_autoptr (PlugPlmPacket) packet = plug_plm_track_pop (track);

  if (is_written_as_frames (writer, track))
    return write_as_frame (writer, track, g_steal_pointer (&packet), error);
  if (track->kind == PLUG_PLM_SAMPLES)
    return write_sample (writer, packet, error);
  return write_setup (writer, track, packet->setup, error) &&
      write_record (writer, plug_plm_packet_to_record (packet, track->setup_number), error);
}

/* The track whose first packet can be written now, or NULL. */
static PlugPlmTrack *
choose_track (PlugPlmWriter *writer)
{
  PlugPlmTrack *chosen = NULL;
  gboolean has_due = FALSE;
  gboolean must_wait = FALSE;

  for (guint i = 0; i < writer->tracks->len; i++) {
    PlugPlmTrack *track = get_track (writer, i);
    const PlugPlmQueued *first = plug_plm_track_peek (track);

    has_due |= track->n_due > 0;
    if (first != NULL && (chosen == NULL || first->turn < plug_plm_track_peek (chosen)->turn))
      chosen = track;
  }
  for (guint i = 0; i < writer->tracks->len; i++) {
    PlugPlmTrack *track = get_track (writer, i);

    track->is_awaited =
        chosen != NULL && !has_due && track->next_turn <= plug_plm_track_peek (chosen)->turn;
    must_wait |= plug_plm_track_is_awaited (track);
  }
  return must_wait ? NULL : chosen;
}

static gboolean
close_output (PlugPlmWriter *writer, GError **error)
{
  if (!begin_file (writer, error) || !announce_streams (writer, error))
    return FALSE;
  if (writer->joiner != NULL) {
    plug_plm_joiner_flush (writer->joiner, writer->is_finishing);
    if (!write_joined_frames (writer, error))
      return FALSE;
  }
  if (writer->is_finishing)
    plug_plm_record_writer_finish (writer->records);
  else
    plug_plm_record_writer_close_block (writer->records);
  writer->has_finished = writer->is_finishing;
  writer->is_flushing = FALSE;
  return TRUE;
}

GBytes *
plug_plm_writer_take (PlugPlmWriter *writer, GError **error)
{
  GBytes *bytes = plug_plm_record_writer_take (writer->records);

  while (bytes == NULL && !writer->has_finished) {
    PlugPlmTrack *track = choose_track (writer);

    if (track == NULL && !writer->is_flushing && !writer->is_finishing)
      break;
    if (!(track != NULL ? write_next_packet (writer, track, error) : close_output (writer, error)))
      break;
    bytes = plug_plm_record_writer_take (writer->records);
  }
  return bytes;
}

char *
plug_plm_writer_take_warning (PlugPlmWriter *writer)
{
  return g_queue_pop_head (&writer->warnings);
}
