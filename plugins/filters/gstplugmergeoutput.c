#include "gstplugmergeoutput.h"

#include "base/containers.h"
#include "edit/join.h"
#include "model/timecode.h"

gboolean
gst_plug_merge_read_flag (GstPlugMerge *self, const gboolean *flag)
{
  GST_OBJECT_LOCK (self);
  gboolean value = *flag;
  GST_OBJECT_UNLOCK (self);

  return value;
}

static void
cancel_timer (GstPlugMerge *self)
{
  if (self->timer != NULL)
    gst_clock_id_unschedule (self->timer);
  g_clear_pointer (&self->timer, gst_clock_id_unref);
}

void
gst_plug_merge_reset_output (GstPlugMerge *self)
{
  cancel_timer (self);
  plug_merger_restart (self->merger);
  self->flow = GST_FLOW_OK;
  self->has_segment = self->has_ended = FALSE;
}

void
gst_plug_merge_fail (GstPlugMerge *self, const GError *error)
{
  gst_plug_post_error (GST_ELEMENT (self), error);
  self->flow = GST_FLOW_ERROR;
}

/* The output keeps the first input's position, so that it reads true after a seek. */
static void
push_segment (GstPlugMerge *self)
{
  const GstPlugMergeInput *first = self->inputs->pdata[0];
  GstSegment segment;

  self->offset = 0;
  if (first->segment.rate == 1 && first->segment.time >= first->segment.base)
    self->offset = MIN (first->segment.time - first->segment.base, PLUG_CLOCK_MAX);
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = self->offset;

  GstEvent *event = gst_event_new_segment (&segment);

  if (self->seqnum != GST_SEQNUM_INVALID)
    gst_event_set_seqnum (event, self->seqnum);
  gst_pad_push_event (self->srcpad, event);
  self->has_segment = TRUE;
}

static void
warn_of_yielded_face (GstPlugMerge *self)
{
  if (self->has_warned || !plug_merger_has_yielded_face (self->merger))
    return;
  self->has_warned = TRUE;
  GST_ELEMENT_WARNING (self, STREAM, FORMAT,
      ("the body and the face have the same weights, so the body's are renamed to "
       "\"NAME" PLUG_JOIN_YIELDED_SUFFIX "\" and drive nothing; plugselect overrules this"),
      (NULL));
}

/* Pushes the events that must go ahead of data. @header may be NULL. */
static void
prepare_output (GstPlugMerge *self, PlugHeader *header)
{
  if (header != NULL && (self->header == NULL || !plug_header_equal (self->header, header))) {
    g_autoptr (GstCaps) caps = gst_plug_caps_new (GST_PLUG_RAW, header);

    g_clear_pointer (&self->header, plug_header_unref);
    self->header = plug_header_ref (header);
    gst_pad_push_event (self->srcpad, gst_event_new_caps (caps));
    warn_of_yielded_face (self);
  }
  /* Caps could not follow a segment. */
  if (self->header == NULL)
    return;
  if (!self->has_segment)
    push_segment (self);
  while (!g_queue_is_empty (&self->events))
    gst_pad_push_event (self->srcpad, g_queue_pop_head (&self->events));
}

static void
push_merged (GstPlugMerge *self, const PlugMerged *merged)
{
  gint64 start = MAX (merged->time, 0);
  gint64 duration = merged->time + merged->duration - start;

  /* What ends ahead of the segment was needed only to interpolate from. */
  if (merged->time < 0 && duration <= 0)
    return;
  prepare_output (self, merged->header);
  if (merged->values != NULL)
    self->flow = gst_pad_push (self->srcpad,
        gst_plug_frame_new (merged->header, merged->values, self->offset + start,
            duration > 0 ? (GstClockTime) duration : GST_CLOCK_TIME_NONE));
  else if (self->has_segment)
    gst_pad_push_event (self->srcpad, gst_event_new_gap (self->offset + start, duration));
}

/* An input's SEGMENT_DONE goes before another's EOS, since more is to follow it. */
static void
push_end (GstPlugMerge *self)
{
  g_autoptr (GError) error = NULL;
  GstEvent *end = NULL;

  PLUG_FOR_POINTERS (GstPlugMergeInput, input, self->inputs) {
    if (input->end == NULL)
      return;
    if (end == NULL || GST_EVENT_TYPE (end) == GST_EVENT_EOS)
      end = input->end;
  }
  if (end == NULL || self->has_ended)
    return;
  prepare_output (
      self, self->flow == GST_FLOW_OK ? plug_merger_get_header (self->merger, &error) : NULL);
  if (error != NULL)
    gst_plug_merge_fail (self, error);
  self->has_ended = TRUE;
  gst_pad_push_event (self->srcpad, gst_event_ref (end));
}

static void
push_due (GstElement *element, gpointer unused)
{
  GstPlugMerge *self = (GstPlugMerge *) element;

  g_mutex_lock (&self->lock);
  if (self->timer != NULL)
    gst_plug_merge_push (self);
  g_mutex_unlock (&self->lock);
}

/* The clock's thread must not block, so it hands the work on. */
static gboolean
on_timer (GstClock *clock, GstClockTime time, GstClockID id, gpointer element)
{
  gst_element_call_async (element, push_due, NULL, NULL);
  return TRUE;
}

GstClock *
gst_plug_merge_get_live_clock (GstPlugMerge *self, gint64 *zero)
{
  GstElement *element = GST_ELEMENT (self);
  GstClock *clock = NULL;

  GST_OBJECT_LOCK (self);
  if (GST_CLOCK_TIME_IS_VALID (self->upstream_latency) && element->clock != NULL &&
      (GST_STATE (self) == GST_STATE_PLAYING || GST_STATE_NEXT (self) == GST_STATE_PLAYING)) {
    clock = gst_object_ref (element->clock);
    *zero = element->base_time + (gint64) (self->upstream_latency + self->latency);
  }
  GST_OBJECT_UNLOCK (self);
  return clock;
}

void
gst_plug_merge_push (GstPlugMerge *self)
{
  gint64 zero = 0;
  g_autoptr (GstClock) clock = gst_plug_merge_get_live_clock (self, &zero);
  gint64 deadline =
      clock != NULL ? (gint64) gst_clock_get_time (clock) - zero : PLUG_MERGE_NO_DEADLINE;
  g_autoptr (GError) error = NULL;
  PlugMerged merged;

  cancel_timer (self);
  if (gst_plug_merge_read_flag (self, &self->is_flushing))
    return;
  while (self->flow == GST_FLOW_OK && plug_merger_next (self->merger, deadline, &merged, &error))
    push_merged (self, &merged);
  if (error != NULL)
    gst_plug_merge_fail (self, error);
  push_end (self);
  g_cond_broadcast (&self->progress);

  gint64 waiting = plug_merger_get_waiting_time (self->merger);

  if (clock != NULL && self->flow == GST_FLOW_OK && waiting != PLUG_MERGE_NEVER) {
    self->timer = gst_clock_new_single_shot_id (clock, MAX (zero + waiting, 0));
    gst_clock_id_wait_async (self->timer, on_timer, gst_object_ref (self), gst_object_unref);
  }
}

/* A filler goes on as far as nothing can come ahead of it, so that sinks need not wait. */
void
gst_plug_merge_pass_filler (GstPlugMerge *self)
{
  gint64 time = plug_merger_get_position (self->merger);

  if (self->flow != GST_FLOW_OK || gst_plug_merge_read_flag (self, &self->is_flushing))
    return;
  if (self->header == NULL && plug_merger_has_all_headers (self->merger))
    prepare_output (self, plug_merger_get_header (self->merger, NULL));
  prepare_output (self, NULL);
  if (self->has_segment)
    gst_pad_push_event (self->srcpad, gst_plug_event_new_filler (self->offset + MAX (time, 0), 0));
}

/* The output is in its first input's group, by which a muxer knows what shares a source. */
void
gst_plug_merge_start_stream (GstPlugMerge *self, GstEvent *model)
{
  g_autofree char *id = g_strdup_printf ("plugmerge-%08x", g_random_int ());
  GstEvent *start = gst_event_new_stream_start (id);
  guint group;

  if (gst_event_parse_group_id (model, &group))
    gst_event_set_group_id (start, group);
  self->has_started = TRUE;
  gst_pad_push_event (self->srcpad, start);
}
