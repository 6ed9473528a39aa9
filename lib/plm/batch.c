#include "plm/batch.h"

#include "base/deflate.h"
#include "base/error.h"
#include "base/limits.h"
#include "plm/fields.h"
#include "plm/messages.h"

/* Field numbers in plug.proto. */
enum {
  BATCH_DURATION = 1,
  BATCH_N_FRAMES,
  BATCH_CONTENT
};
enum {
  CONTENT_TIME_STEPS = 1,
  CONTENT_SAMPLES_BEFORE,
  CONTENT_FRAMES
};

gboolean
plug_plm_batch_accepts (const PlugPlmSample *sample)
{
  return sample->time != PLUG_NO_TIME && plug_plm_sample_is (sample, PLUG_PLM_TYPE_SCENE_FRAME);
}

static PlugPacket *
wrap_content (GByteArray *content, guint64 start, guint64 end, guint n_frames)
{
  g_autoptr (GBytes) deflated = plug_deflate (content->data, content->len, NULL);
  g_autoptr (GByteArray) message = g_byte_array_new ();

  plug_put_varint (message, BATCH_DURATION, end - start);
  plug_put_varint (message, BATCH_N_FRAMES, n_frames);
  plug_put_bytes (message, BATCH_CONTENT, plug_cursor_from_bytes (deflated));
  return plug_packet_new (NULL, start, end - start,
      plug_plm_sample_new (start, PLUG_PLM_URL (PLUG_PLM_TYPE_BATCH), message->data, message->len));
}

void
plug_plm_batch_pack (GQueue *samples, GQueue *out)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();
  g_autoptr (GByteArray) time_steps = g_byte_array_new ();
  g_autoptr (GByteArray) counts = g_byte_array_new ();
  guint64 start = ((PlugPacket *) samples->head->data)->time;
  guint64 time = start;
  guint64 end = start;
  guint place = out->length;
  guint n_frames = 0;
  guint n_others = 0;
  PlugPacket *packet;
  PlugPlmSample sample;

  while ((packet = g_queue_pop_head (samples)) != NULL) {
    if (!plug_plm_sample_parse_bytes (packet->data, &sample) || !plug_plm_batch_accepts (&sample)) {
      g_queue_push_tail (out, packet);
      n_others++;
      continue;
    }
    plug_append_varint (time_steps, plug_zigzag ((gint64) (sample.time - time)));
    plug_append_varint (counts, n_others);
    plug_put_bytes (content, CONTENT_FRAMES, sample.payload);
    time = sample.time;
    end = MAX (end, time);
    n_frames++;
    n_others = 0;
    plug_packet_free (packet);
  }
  plug_put_bytes (content, CONTENT_SAMPLES_BEFORE, plug_cursor_from_array (counts));
  plug_put_bytes (content, CONTENT_TIME_STEPS, plug_cursor_from_array (time_steps));
  g_queue_push_nth (out, wrap_content (content, start, end, n_frames), (int) place);
}

void
plug_plm_batch_peek (const PlugPlmSample *batch, guint64 *duration, guint *n_frames)
{
  guint64 stated = plug_find_varint (batch->payload, BATCH_DURATION);

  *duration = MIN (stated, PLUG_MAX_TIME / 2);
  *n_frames = (guint) plug_find_varint (batch->payload, BATCH_N_FRAMES);
}

gboolean
plug_plm_batch_unpack (const PlugPlmSample *batch, GQueue *out, GError **error)
{
  PlugCursor deflated = plug_find_field (batch->payload, BATCH_CONTENT);
  g_autoptr (GBytes) plain =
      plug_inflate (deflated.at, plug_cursor_left (&deflated), NULL, PLUG_MAX_RECORD_SIZE, error);

  if (plain == NULL)
    return FALSE;

  PlugCursor content = plug_cursor_from_bytes (plain);
  PlugCursor time_steps = plug_find_field (content, CONTENT_TIME_STEPS);
  PlugCursor counts = plug_find_field (content, CONTENT_SAMPLES_BEFORE);
  guint64 time = batch->time;
  guint64 room = PLUG_PLM_MAX_BATCH_LENGTH;

  for (PlugField field; plug_cursor_field (&content, &field);) {
    if (!plug_field_is (&field, CONTENT_FRAMES, PLUG_WIRE_BYTES))
      continue;

    guint64 n_others = plug_cursor_varint (&counts);

    time += (guint64) plug_unzigzag (plug_cursor_varint (&time_steps));
    if (counts.failed || time_steps.failed || time > PLUG_MAX_TIME || n_others >= room)
      return plug_fail (error, PLUG_ERROR_INVALID, "a batch of frames is malformed");
    for (room -= n_others + 1; n_others > 0; n_others--)
      g_queue_push_tail (out, NULL);
    g_queue_push_tail (out,
        plug_packet_new (NULL, time, PLUG_NO_TIME,
            plug_plm_sample_new (time, PLUG_PLM_URL (PLUG_PLM_TYPE_SCENE_FRAME), field.content.at,
                plug_cursor_left (&field.content))));
  }
  return !content.failed || plug_fail (error, PLUG_ERROR_INVALID, "a batch of frames is malformed");
}
