#include "plm/writer.h"

#include "base/unique-name.h"
#include "plm/messages.h"
#include "plm/record-writer.h"

struct _PlugPlmWriter {
  GPtrArray *tracks; /* by kind, then order */
  GHashTable *taken_names;
  PlugPlmRecordWriter *records;
  guint n_setups;
  gint64 start_time;

  const PlugPlmSceneEncoder *scene_encoder; /* or NULL */
  gpointer scene;                           /* its state */
  PlugPlmSceneOutput output;

  gboolean has_begun;
  gboolean is_flushing;
  gboolean is_finishing;
  gboolean has_finished;
};

PlugPlmWriter *
plug_plm_writer_new (const PlugPlmSceneEncoder *scene_encoder)
{
  PlugPlmWriter *writer = g_new0 (PlugPlmWriter, 1);

  writer->scene_encoder = scene_encoder;
  writer->tracks = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_plm_track_free);
  writer->taken_names = plug_name_set_new ();
  writer->records = plug_plm_record_writer_new ();
  if (scene_encoder != NULL)
    writer->scene = scene_encoder->create (&writer->output);
  return writer;
}

void
plug_plm_writer_free (PlugPlmWriter *writer)
{
  g_ptr_array_unref (writer->tracks);
  g_hash_table_unref (writer->taken_names);
  plug_plm_record_writer_free (writer->records);
  if (writer->scene != NULL)
    writer->scene_encoder->free (writer->scene);
  g_queue_clear_full (&writer->output.records, (GDestroyNotify) g_bytes_unref);
  g_queue_clear_full (&writer->output.warnings, g_free);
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
plug_plm_writer_add_track (PlugPlmWriter *writer, PlugStreamKind kind, guint order)
{
  PlugPlmTrack *track =
      plug_plm_track_new (kind, order, writer->scene != NULL, writer->taken_names);
  guint place = 0;

  for (; place < writer->tracks->len; place++) {
    const PlugPlmTrack *other = get_track (writer, place);

    if (other->kind > kind || (other->kind == kind && other->order > order))
      break;
  }
  g_ptr_array_insert (writer->tracks, (int) place, track);
  writer->output.n_tracks[kind]++;

  /* A track that is added this late would hold up the packets that the others have queued. */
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

static gboolean
is_from_plume (const PlugPlmWriter *writer, const PlugPlmTrack *track)
{
  const PlugPlmQueued *first = plug_plm_track_peek (track);
  PlugPlmSample sample;

  if (track->kind != PLUG_STREAM_SAMPLES || first == NULL)
    return track->setup != NULL && track->setup->header != NULL &&
        plug_plm_header_is_scene (track->setup->header) &&
        writer->output.n_tracks[PLUG_STREAM_SAMPLES] > 0;
  return plug_plm_sample_parse_bytes (first->packet->data, &sample) &&
      (plug_plm_sample_is (&sample, PLUG_PLM_TYPE_METADATA) ||
          plug_plm_sample_is (&sample, PLUG_PLM_TYPE_FRAME));
}

/* PLUME's viewer needs two samples at the top. A converted PLUME recording brings its own. */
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
  return plug_plm_record_writer_add_preamble (writer->records, writer->start_time, error);
}

/* Makes @setup the current one of @track. */
static void
use_setup (PlugPlmWriter *writer, PlugPlmTrack *track, PlugSetup *setup)
{
  if (track->written_setup != NULL)
    plug_setup_unref (track->written_setup);
  else if (writer->scene != NULL)
    writer->scene_encoder->begin_stream (writer->scene, setup);
  track->written_setup = plug_setup_ref (setup);
}

static gboolean
write_setup (PlugPlmWriter *writer, PlugPlmTrack *track, PlugSetup *setup, GError **error)
{
  if (setup == track->written_setup)
    return TRUE;

  track->setup_number = writer->n_setups++;
  if (track->written_setup == NULL)
    track->first_setup_number = track->setup_number;
  use_setup (writer, track, setup);
  return plug_plm_record_writer_adopt (writer->records,
      plug_plm_setup_to_record (setup, track->setup_number, track->first_setup_number), error);
}

/* Setups are written as soon as they are known, so that a reader of a pipe learns of them early and
 * an empty stream is in the file too. */
static gboolean
announce_streams (PlugPlmWriter *writer, GError **error)
{
  for (guint i = 0; i < writer->tracks->len; i++) {
    PlugPlmTrack *track = get_track (writer, i);
    const PlugPlmQueued *first = plug_plm_track_peek (track);

    if (track->setup != NULL && track->written_setup == NULL &&
        !plug_plm_track_feeds_scene (track) &&
        !write_setup (writer, track, first != NULL ? first->packet->setup : track->setup, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_scene_records (PlugPlmWriter *writer, GError **error)
{
  for (GBytes *record; (record = g_queue_pop_head (&writer->output.records)) != NULL;) {
    if (!plug_plm_record_writer_adopt (writer->records, record, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_sample (PlugPlmWriter *writer, const PlugPacket *packet, GError **error)
{
  PlugPlmSample sample;

  plug_plm_sample_parse_bytes (packet->data, &sample);
  if (plug_plm_sample_is (&sample, PLUG_PLM_TYPE_METADATA) && writer->start_time != 0 &&
      writer->start_time != plug_plm_metadata_get_start_time (&sample) &&
      packet->time == PLUG_NO_TIME)
    return plug_plm_record_writer_adopt (
        writer->records, plug_plm_metadata_with_start_time (&sample, writer->start_time), error);
  if (writer->scene == NULL)
    return plug_plm_record_writer_adopt (writer->records, g_bytes_ref (packet->data), error);
  return writer->scene_encoder->add_sample (writer->scene, &sample, packet->data, error) &&
      write_scene_records (writer, error);
}

static gboolean
write_next_packet (PlugPlmWriter *writer, PlugPlmTrack *track, GError **error)
{
  /* Untimed samples at the start open a PLUME recording, so no setup may go before them. */
  if (!begin_file (writer, error) ||
      (plug_plm_track_peek (track)->turn > 0 && !announce_streams (writer, error)))
    return FALSE;

  g_autoptr (PlugPacket) packet = plug_plm_track_pop (track);

  if (plug_plm_track_feeds_scene (track)) {
    use_setup (writer, track, packet->setup);
    writer->scene_encoder->add_frame (writer->scene, track, g_steal_pointer (&packet));
    return write_scene_records (writer, error);
  }
  if (track->kind == PLUG_STREAM_SAMPLES)
    return write_sample (writer, packet, error);
  return write_setup (writer, track, packet->setup, error) &&
      plug_plm_record_writer_adopt (
          writer->records, plug_plm_packet_to_record (packet, track->setup_number), error);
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
  if (writer->scene != NULL) {
    writer->scene_encoder->flush (writer->scene, writer->is_finishing);
    if (!write_scene_records (writer, error))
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
plug_plm_writer_pop (PlugPlmWriter *writer, GError **error)
{
  GBytes *bytes = plug_plm_record_writer_pop (writer->records);

  while (bytes == NULL && !writer->has_finished) {
    PlugPlmTrack *track = choose_track (writer);

    if (track == NULL && !writer->is_flushing && !writer->is_finishing)
      break;
    if (!(track != NULL ? write_next_packet (writer, track, error) : close_output (writer, error)))
      break;
    bytes = plug_plm_record_writer_pop (writer->records);
  }
  return bytes;
}

char *
plug_plm_writer_pop_warning (PlugPlmWriter *writer)
{
  return g_queue_pop_head (&writer->output.warnings);
}
