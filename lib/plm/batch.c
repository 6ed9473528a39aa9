#include "plm/batch.h"

#include "base/error.h"
#include "plm/compressed.h"
#include "plm/fields.h"
#include "plm/messages.h"

/* Field numbers in plug.proto. */
enum {
  BATCH_DURATION = 1,
  BATCH_N_FRAMES,
  BATCH_CONTENT,
  BATCH_CONTENT_COLUMNS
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
  g_autoptr (GByteArray) message = g_byte_array_new ();

  plug_put_varint (message, BATCH_DURATION, end - start);
  plug_put_varint (message, BATCH_N_FRAMES, n_frames);
  plug_plm_put_compressed (
      message, BATCH_CONTENT, BATCH_CONTENT_COLUMNS, plug_cursor_from_array (content));
  return plug_packet_new (NULL, start, end - start,
      plug_plm_sample_new (start, PLUG_PLM_URL (PLUG_PLM_TYPE_BATCH), message->data, message->len));
}

void
plug_plm_batch_pack (GQueue *samples, GQueue *out)
{
  g_autoptr (GByteArray) content = g_byte_array_new ();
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
    /* These are not packed, so that each is a column of numbers. */
    plug_put_varint (content, CONTENT_TIME_STEPS, plug_zigzag ((gint64) (sample.time - time)));
    plug_put_varint (content, CONTENT_SAMPLES_BEFORE, n_others);
    plug_put_bytes (content, CONTENT_FRAMES, sample.payload);
    time = sample.time;
    end = MAX (end, time);
    n_frames++;
    n_others = 0;
    plug_packet_free (packet);
  }
  g_queue_push_nth (out, wrap_content (content, start, end, n_frames), (int) place);
}

void
plug_plm_batch_peek (const PlugPlmSample *batch, guint64 *duration, guint *n_frames)
{
  guint64 stated = plug_find_varint (batch->payload, BATCH_DURATION);

  *duration = MIN (stated, PLUG_MAX_TIME / 2);
  *n_frames = (guint) plug_find_varint (batch->payload, BATCH_N_FRAMES);
}

/* The values of a repeated field, which may be packed or not. */
typedef struct {
  guint number;
  PlugCursor message;
  PlugCursor packed; /* has failed if there were too few */
} Numbers;

static guint64
next_number (Numbers *numbers)
{
  PlugField field;

  while (
      numbers->packed.at == numbers->packed.end && plug_cursor_field (&numbers->message, &field)) {
    if (plug_field_is (&field, numbers->number, PLUG_WIRE_VARINT))
      return field.varint;
    if (plug_field_is (&field, numbers->number, PLUG_WIRE_BYTES))
      numbers->packed = field.content;
  }
  return plug_cursor_varint (&numbers->packed);
}

gboolean
plug_plm_batch_unpack (const PlugPlmSample *batch, GQueue *out, GError **error)
{
  g_autoptr (GBytes) plain =
      plug_plm_find_compressed (batch->payload, BATCH_CONTENT, BATCH_CONTENT_COLUMNS, error);

  if (plain == NULL)
    return FALSE;

  PlugCursor content = plug_cursor_from_bytes (plain);
  Numbers time_steps = { CONTENT_TIME_STEPS, .message = content };
  Numbers counts = { CONTENT_SAMPLES_BEFORE, .message = content };
  guint64 time = batch->time;
  guint64 room = PLUG_PLM_MAX_BATCH_LENGTH;

  for (PlugField field; plug_cursor_field (&content, &field);) {
    if (!plug_field_is (&field, CONTENT_FRAMES, PLUG_WIRE_BYTES))
      continue;

    guint64 n_others = next_number (&counts);

    time += (guint64) plug_unzigzag (next_number (&time_steps));
    if (counts.packed.failed || time_steps.packed.failed || time > PLUG_MAX_TIME ||
        n_others >= room)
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
