#include "plm/demuxer.h"

#include "base/containers.h"
#include "plm/batch.h"
#include "plm/fields.h"
#include "plm/index-records.h"

#define MAX_WARNINGS 100

static void
free_packet (gpointer packet)
{
  g_clear_pointer (&packet, plug_packet_free);
}

/* Takes @text. Each warning is given once, although the same damage can be read many times. */
static void
warn (PlugPlmDemuxer *demuxer, char *text)
{
  if (g_hash_table_size (demuxer->given_warnings) < MAX_WARNINGS &&
      g_hash_table_add (demuxer->given_warnings, g_strdup (text)))
    g_queue_push_tail (&demuxer->warnings, text);
  else
    g_free (text);
}

static void
warn_of_unknown (PlugPlmDemuxer *demuxer, const PlugSetup *setup)
{
  g_autofree char *text = plug_plm_setup_describe_unknown (setup);

  warn (demuxer, g_strconcat (text, "; it is not decoded", NULL));
}

static void
add_lanes (PlugPlmDemuxer *demuxer)
{
  for (guint i = demuxer->lanes->len; i < demuxer->file->index->streams->len; i++) {
    PlugPlmLane lane;

    plug_plm_lane_init (
        &lane, plug_plm_index_stream (demuxer->file->index, i), demuxer->start, demuxer->stop);
    lane.is_loading = lane.is_wanted =
        demuxer->wanted_stream < 0 || demuxer->wanted_stream == (int) i;
    lane.losses = demuxer->losses;
    if (lane.stream->unknown != NULL)
      warn_of_unknown (demuxer, lane.stream->unknown);
    g_array_append_val (demuxer->lanes, lane);
  }
}

void
plug_plm_demuxer_init (PlugPlmDemuxer *demuxer, PlugPlmFile *file, int stream)
{
  demuxer->file = file;
  demuxer->wanted_stream = stream;
  demuxer->records = plug_plm_file_read_records (file);
  demuxer->lanes = plug_array_new (sizeof (PlugPlmLane), (GDestroyNotify) plug_plm_lane_clear);
  demuxer->given_warnings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < file->faults->len; i++)
    warn (demuxer, g_strdup (file->faults->pdata[i]));
}

void
plug_plm_demuxer_clear (PlugPlmDemuxer *demuxer)
{
  plug_plm_record_reader_free (demuxer->records);
  g_array_unref (demuxer->lanes);
  g_queue_clear_full (&demuxer->batched, free_packet);
  g_clear_pointer (&demuxer->scene.state, demuxer->file->scene_decoder->free);
  g_queue_clear_full (&demuxer->warnings, g_free);
  g_hash_table_unref (demuxer->given_warnings);
}

void
plug_plm_demuxer_reset (PlugPlmDemuxer *demuxer, guint64 start, guint64 stop)
{
  demuxer->start = start;
  demuxer->stop = stop;
  g_queue_clear_full (&demuxer->batched, free_packet);
  g_clear_pointer (&demuxer->scene.state, demuxer->file->scene_decoder->free);
  demuxer->scene = (PlugPlmSceneReader){ .decoder = demuxer->file->scene_decoder,
    .index = demuxer->file->index,
    .status = &demuxer->records->status,
    .builds_index = !plug_plm_file_is_seekable (demuxer->file),
    .has_stored_index = demuxer->file->stored_index != NULL };
  demuxer->scene_gap_end = 0;
  plug_plm_record_reader_seek (demuxer->records, 0);
  g_array_set_size (demuxer->lanes, 0);
  add_lanes (demuxer);
}

static gboolean
is_loading (const PlugPlmDemuxer *demuxer, const PlugPlmStream *stream)
{
  return stream != NULL && plug_plm_demuxer_lane (demuxer, stream->place)->is_loading;
}

/* Takes @packet. */
static void
add_to_lane (PlugPlmDemuxer *demuxer, const PlugPlmStream *stream, PlugPacket *packet)
{
  plug_plm_lane_add (plug_plm_demuxer_lane (demuxer, stream->place), packet);
}

void
plug_plm_demuxer_release_batch (PlugPlmDemuxer *demuxer, gboolean all)
{
  while (demuxer->batched.length > 0 && (all || g_queue_peek_head (&demuxer->batched) != NULL)) {
    PlugPacket *packet = g_queue_pop_head (&demuxer->batched);

    if (packet != NULL)
      add_to_lane (demuxer, demuxer->file->index->samples, packet);
  }
}

static void
route_packet (PlugPlmDemuxer *demuxer, const PlugPlmRecord *record, const PlugPlmEntry *entry)
{
  const PlugPlmPacketView *view = &entry->packet;

  if (plug_encoding_kind (entry->setup->encoding) != entry->stream->kind) {
    warn_of_unknown (demuxer, entry->setup);
    plug_plm_lane_add_gap (
        plug_plm_demuxer_lane (demuxer, entry->stream->place), record->sample.time, view->duration);
    return;
  }

  PlugPacket *packet = plug_packet_new (entry->setup, record->sample.time, view->duration,
      view->is_gap ? NULL : plug_cursor_dup_bytes (view->data));

  packet->is_delta = view->is_delta;
  packet->clip_start = view->clip_start;
  packet->clip_end = view->clip_end;
  add_to_lane (demuxer, entry->stream, packet);
}

/* An unseekable input shows its streams one by one. One that turns up after a loss may have begun
 * in what was lost. */
static void
add_late_lanes (PlugPlmDemuxer *demuxer, const PlugPlmRecord *record, gboolean begins_stream)
{
  guint n_old = demuxer->lanes->len;

  add_lanes (demuxer);
  for (guint i = n_old; i < demuxer->lanes->len && record->n_losses > 0 && !begins_stream; i++)
    plug_plm_lane_suspect_loss (plug_plm_demuxer_lane (demuxer, i), record->intact_until);
}

/* For a file that is read from the top: whole blocks may be missing before @record, although none
 * was damaged. A scan has checked each hole against the stored index. A pipe has had no scan, so
 * there every hole counts as a loss. */
static void
look_for_missing_blocks (
    PlugPlmDemuxer *demuxer, const PlugPlmStream *stream, const PlugPlmRecord *record)
{
  const PlugPlmFile *file = demuxer->file;

  if (file->has_entry_points || !is_loading (demuxer, stream) ||
      !demuxer->records->status.is_plug_framing)
    return;

  PlugPlmLane *lane = plug_plm_demuxer_lane (demuxer, stream->place);
  GArray *points = (stream == file->index->scene ? file->index->samples : stream)->points;

  for (; lane->next_point < points->len; lane->next_point++) {
    const PlugPlmPoint *point = &g_array_index (points, PlugPlmPoint, lane->next_point);

    if (point->offset > record->block)
      break;
    plug_plm_lane_suspect_loss (
        lane, plug_plm_file_is_seekable (file) ? point->lost_from : point->hole_from);
  }
}

static gboolean
route_frame (PlugPlmDemuxer *demuxer, const PlugPlmRecord *record, GError **error)
{
  const PlugPlmSceneDecoder *decoder = demuxer->file->scene_decoder;
  PlugPlmIndex *index = demuxer->file->index;
  gboolean keeps_rest =
      is_loading (demuxer, index->samples) && record->sample.time >= demuxer->start;
  g_autoptr (GBytes) rest = NULL;
  PlugPlmSceneReader *scene = &demuxer->scene;

  if (scene->state == NULL)
    scene->state = decoder->create (demuxer->file->scanned_scene);
  if (!plug_plm_scene_reader_add_frame (scene, record, keeps_rest ? &rest : NULL, error))
    return FALSE;

  PlugSetup *setup = decoder->get_setup (scene->state, error);

  if (setup == NULL)
    return plug_plm_record_fail (record, error);
  /* An unseekable input was not scanned, so its index learns of the scene only now. */
  if (!plug_plm_file_is_seekable (demuxer->file)) {
    if (index->scene->setups->len == 0)
      g_ptr_array_add (index->scene->setups, plug_setup_ref (setup));
    add_late_lanes (demuxer, record, FALSE);
  }
  look_for_missing_blocks (demuxer, index->scene, record);
  look_for_missing_blocks (demuxer, index->samples, record);
  /* A Frame inside a gap has no measured poses, but its other items still count. */
  if (is_loading (demuxer, index->scene) &&
      scene->time + PLUG_PLM_JOIN_TOLERANCE >= demuxer->scene_gap_end) {
    PlugPlmLane *lane = plug_plm_demuxer_lane (demuxer, index->scene->place);

    if (decoder->is_waiting (scene->state))
      plug_plm_lane_suspect_loss (lane, scene->time);
    else
      plug_plm_lane_add (lane,
          plug_packet_new (setup, scene->time, PLUG_NO_TIME, decoder->dup_frame (scene->state)));
  }
  if (rest != NULL)
    add_to_lane (demuxer, index->samples,
        plug_packet_new (NULL, record->sample.time, PLUG_NO_TIME, g_steal_pointer (&rest)));
  return TRUE;
}

static void
route_scene_gap (PlugPlmDemuxer *demuxer, const PlugPlmSample *gap)
{
  const PlugPlmStream *scene = demuxer->file->index->scene;
  guint64 duration = plug_plm_scene_gap_get_duration (gap);

  plug_plm_scene_reader_add_gap (&demuxer->scene, gap);
  demuxer->scene_gap_end = gap->time + duration;
  if (is_loading (demuxer, scene))
    plug_plm_lane_add_gap (plug_plm_demuxer_lane (demuxer, scene->place), gap->time, duration);
}

static gboolean
route_record (PlugPlmDemuxer *demuxer, const PlugPlmRecord *record, GError **error)
{
  PlugPlmIndex *index = demuxer->file->index;
  PlugPlmEntry entry;

  if (!(plug_plm_file_is_seekable (demuxer->file)
              ? plug_plm_index_identify (index, record, &entry, error)
              : plug_plm_index_add (index, record, &entry, error)))
    return FALSE;
  add_late_lanes (
      demuxer, record, entry.role == PLUG_PLM_ROLE_SETUP && plug_plm_record_begins_stream (record));

  if (entry.role == PLUG_PLM_ROLE_FRAME)
    return route_frame (demuxer, record, error);
  if (entry.role == PLUG_PLM_ROLE_ORPHAN)
    warn (demuxer, g_strdup (PLUG_PLM_ORPHANS_TEXT));
  if (entry.role == PLUG_PLM_ROLE_SCENE_GAP)
    route_scene_gap (demuxer, &record->sample);
  if (!is_loading (demuxer, entry.stream))
    return TRUE;

  if (entry.role == PLUG_PLM_ROLE_PACKET) {
    look_for_missing_blocks (demuxer, entry.stream, record);
    route_packet (demuxer, record, &entry);
  } else if (entry.role == PLUG_PLM_ROLE_SAMPLE) {
    add_to_lane (demuxer, entry.stream,
        plug_packet_new (
            NULL, record->sample.time, PLUG_NO_TIME, plug_cursor_dup_bytes (record->bytes)));
    g_queue_pop_head (&demuxer->batched);
    plug_plm_demuxer_release_batch (demuxer, FALSE);
  } else if (entry.role == PLUG_PLM_ROLE_BATCH) {
    plug_plm_demuxer_release_batch (demuxer, TRUE);
    if (!plug_plm_batch_unpack (&record->sample, &demuxer->batched, error))
      return FALSE;
    plug_plm_demuxer_release_batch (demuxer, FALSE);
  }
  return TRUE;
}

PlugPlmRead
plug_plm_demuxer_read (
    PlugPlmDemuxer *demuxer, PlugPlmRecord *record, gboolean *is_loss, GError **error)
{
  g_autoptr (GError) problem = NULL;
  PlugPlmRead result = plug_plm_record_reader_next (demuxer->records, record, &problem);

  *is_loss = result == PLUG_PLM_READ_FAULT && problem->code != PLUG_PLM_FAULT_HARMLESS;
  if (result == PLUG_PLM_READ_OK)
    return route_record (demuxer, record, error) ? result : PLUG_PLM_READ_ERROR;
  if (result == PLUG_PLM_READ_ERROR)
    g_propagate_error (error, g_steal_pointer (&problem));
  if (result == PLUG_PLM_READ_FAULT)
    warn (demuxer, plug_plm_file_describe_fault (demuxer->file, problem));
  return result;
}
