#include "plm/scene-reader.h"

void
plug_plm_scene_reader_add_gap (PlugPlmSceneReader *reader, const PlugPlmSample *gap)
{
  reader->follows_loss |= plug_plm_scene_gap_is_loss (gap);
}

static PlugPlmBreak
find_break (PlugPlmSceneReader *reader, const PlugPlmRecord *record)
{
  const PlugPlmStream *samples = reader->index->samples;
  gboolean is_loss = reader->follows_loss || record->n_losses != reader->n_losses;
  gboolean is_skip = FALSE;

  reader->follows_loss = FALSE;
  reader->n_losses = record->n_losses;
  for (; reader->next_point < samples->points->len; reader->next_point++) {
    const PlugPlmPoint *point = plug_plm_stream_point (samples, reader->next_point);

    if (point->offset > record->block)
      break;
    if (reader->has_stored_index)
      is_loss |= point->lost_from != PLUG_NO_TIME;
    else
      is_skip |= point->hole_from != PLUG_NO_TIME && reader->status->is_plug_framing;
  }
  return is_loss ? PLUG_PLM_BREAK_LOSS : is_skip ? PLUG_PLM_BREAK_SKIP : PLUG_PLM_BREAK_NONE;
}

gboolean
plug_plm_scene_reader_add_frame (
    PlugPlmSceneReader *reader, const PlugPlmRecord *record, GBytes **rest, GError **error)
{
  const PlugPlmStream *scene = reader->index->scene;

  if (record->sample.time != PLUG_NO_TIME)
    reader->time = MAX (reader->time, record->sample.time);
  if (reader->builds_index)
    plug_plm_index_add_frame (reader->index, record, reader->time,
        (scene == NULL || scene->n_frames == 0) && !reader->follows_loss &&
            reader->decoder->needs_history (&record->sample));
  return reader->decoder->apply (
             reader->state, &record->sample, find_break (reader, record), rest, error) ||
      plug_plm_record_fail (record, error);
}
