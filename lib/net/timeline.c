#include "net/timeline.h"

/* A hole shorter than both of these is no gap, unless a packet is known to be missing from it. */
#define MIN_SILENCE (250 * PLUG_MILLISECOND)
#define SILENT_INTERVALS 3

/* Until a sender has shown its rate, it may be as slow as one frame a second. */
#define FIRST_TIMEOUT (1250 * PLUG_MILLISECOND)
#define MAX_INTERVAL (2000 * PLUG_MILLISECOND)

/* The shortest Opus packet. A decoder that is told of a hole can conceal it. */
#define MIN_SPAN_HOLE (5 * PLUG_MILLISECOND / 2)

#define GAP_STEP (100 * PLUG_MILLISECOND)

void
plug_timeline_clear (PlugTimeline *timeline)
{
  g_clear_pointer (&timeline->last.packet.setup, plug_setup_unref);
}

guint64
plug_timeline_get_busy_until (const PlugTimeline *timeline)
{
  const PlugPacket *last = &timeline->last.packet;

  if (last->setup == NULL || !plug_net_is_span (last->setup->encoding) ||
      last->duration == PLUG_NO_TIME)
    return 0;
  return last->time + last->duration;
}

guint64
plug_timeline_get_timeout (const PlugTimeline *timeline)
{
  guint64 busy_until = plug_timeline_get_busy_until (timeline);
  guint64 interval = timeline->interval;

  if (busy_until > 0)
    return busy_until - timeline->last.packet.time + MIN_SILENCE;
  return interval > 0 ? MAX (MIN_SILENCE, SILENT_INTERVALS * interval) : FIRST_TIMEOUT;
}

static void
emit_span (PlugTimeline *timeline, PlugNetItemKind kind, guint64 start, guint64 end)
{
  g_queue_push_tail (timeline->out, plug_net_item_new_like (&timeline->last, kind, start, end));
}

static void
extend_gap (PlugTimeline *timeline, guint64 end)
{
  if (end <= timeline->position)
    return;
  emit_span (timeline, PLUG_NET_GAP, timeline->position, end);
  timeline->position = end;
  timeline->in_gap = TRUE;
}

static gboolean
is_after_hole (const PlugTimeline *timeline, const PlugPacket *packet)
{
  if (plug_timeline_get_busy_until (timeline) > 0 &&
      (timeline->last.is_voice || packet->follows_loss))
    return packet->time >= timeline->position + MIN_SPAN_HOLE;
  /* If there is no room for a frame, what was lost was a header. */
  if (packet->follows_loss &&
      packet->time > timeline->position + (timeline->position - timeline->last.packet.time) / 2)
    return TRUE;
  return packet->time > timeline->last.packet.time + plug_timeline_get_timeout (timeline);
}

/* A silence moves the estimate only a little, but a sender that has slowed down is soon followed.
 */
static void
learn_interval (PlugTimeline *timeline, guint64 step)
{
  guint64 interval = timeline->interval;

  step = MIN (step, interval > 0 ? 4 * interval : MAX_INTERVAL);
  timeline->interval = MIN (interval > 0 ? (7 * interval + step) / 8 : step, MAX_INTERVAL);
}

static void
remember (PlugTimeline *timeline, const PlugNetItem *item)
{
  plug_timeline_clear (timeline);
  timeline->last = *item;
  timeline->last.packet.data = NULL;
  plug_setup_ref (item->packet.setup);
}

/* The measured interval between frames is preferred to the nominal rate, which senders need not
 * keep to. */
static guint64
find_end (const PlugTimeline *timeline, const PlugNetItem *item)
{
  if (item->packet.duration != PLUG_NO_TIME && plug_net_is_span (item->packet.setup->encoding))
    return item->packet.time + item->packet.duration;
  if (item->packet.duration != PLUG_NO_TIME && timeline->interval == 0)
    return item->packet.time + MIN (item->packet.duration, MAX_INTERVAL);
  return item->packet.time + MAX (timeline->interval, 1);
}

void
plug_timeline_add (PlugTimeline *timeline, PlugNetItem *item)
{
  if (item->is_late) {
    item->packet.time = MAX (timeline->in_gap ? timeline->position : 0, timeline->last.packet.time);
    item->packet.duration = 0;
    g_queue_push_tail (timeline->out, item);
    return;
  }

  if (timeline->last.packet.setup != NULL) {
    item->packet.time = MAX (
        item->packet.time, timeline->in_gap ? timeline->position : timeline->last.packet.time + 1);
    if (timeline->in_gap || is_after_hole (timeline, &item->packet))
      extend_gap (timeline, item->packet.time);
    if (!item->packet.follows_loss)
      learn_interval (timeline, item->packet.time - timeline->last.packet.time);
  }

  if (item->kind == PLUG_NET_GAP)
    item->packet.duration = PLUG_NO_TIME;
  remember (timeline, item);
  item->packet.follows_loss = timeline->in_gap;
  timeline->in_gap = item->kind == PLUG_NET_GAP;
  if (timeline->in_gap) {
    timeline->position = item->packet.time;
    plug_net_item_free (item);
    return;
  }

  timeline->position = find_end (timeline, item);
  g_queue_push_tail (timeline->out, item);
}

guint64
plug_timeline_get_deadline (const PlugTimeline *timeline)
{
  if (timeline->last.packet.setup == NULL)
    return PLUG_NO_TIME;
  return MAX (timeline->last.packet.time + plug_timeline_get_timeout (timeline),
      MAX (timeline->position, timeline->filled) + GAP_STEP);
}

void
plug_timeline_pass (PlugTimeline *timeline, guint64 horizon)
{
  if (horizon < plug_timeline_get_deadline (timeline))
    return;

  if (horizon >=
      timeline->last.packet.time + plug_timeline_get_timeout (timeline) + timeline->gap_delay)
    extend_gap (timeline, horizon - timeline->gap_delay);
  if (timeline->position < horizon)
    emit_span (timeline, PLUG_NET_FILLER, MAX (timeline->position, timeline->filled), horizon);
  timeline->filled = horizon;
}

void
plug_timeline_finish (PlugTimeline *timeline)
{
  if (timeline->last.packet.setup != NULL && timeline->last.kind == PLUG_NET_GAP)
    extend_gap (timeline, timeline->last.packet.time + MAX (timeline->interval, 1));
}

void
plug_timeline_confirm_silence (PlugTimeline *timeline)
{
  if (timeline->last.packet.setup != NULL && timeline->filled > timeline->last.packet.time)
    extend_gap (timeline, timeline->filled);
}
