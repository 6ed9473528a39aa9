#include "net/timeline.h"

#include "base/units.h"
#include "net/protocol.h"

/* A hole shorter than both of these is a few lost frames, which may be interpolated. */
#define MIN_SILENCE (250 * PLUG_MILLISECOND)
#define SILENT_INTERVALS 3

/* Until a sender has shown its rate, it may be as slow as one frame a second. */
#define FIRST_PATIENCE (1250 * PLUG_MILLISECOND)
#define MAX_INTERVAL (2000 * PLUG_MILLISECOND)

/* The shortest Opus packet. A decoder that is told of a hole can conceal it. */
#define MIN_VOICE_HOLE (5 * PLUG_MILLISECOND / 2)

#define GAP_STEP (100 * PLUG_MILLISECOND)

void
plug_timeline_clear (PlugTimeline *timeline)
{
  g_clear_pointer (&timeline->last.setup, plug_net_setup_unref);
}

guint64
plug_timeline_get_busy_until (const PlugTimeline *timeline)
{
  const PlugNetItem *last = &timeline->last;

  if (last->setup == NULL || !plug_net_is_span (last->setup->encoding) ||
      last->duration == PLUG_NO_DURATION)
    return 0;
  return last->time + last->duration;
}

guint64
plug_timeline_get_patience (const PlugTimeline *timeline)
{
  guint64 busy_until = plug_timeline_get_busy_until (timeline);
  guint64 interval = timeline->interval;

  if (busy_until > 0)
    return busy_until - timeline->last.time + MIN_SILENCE;
  return interval > 0 ? MAX (MIN_SILENCE, SILENT_INTERVALS * interval) : FIRST_PATIENCE;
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
is_after_hole (const PlugTimeline *timeline, guint64 time)
{
  if (timeline->last.is_voice && plug_timeline_get_busy_until (timeline) > 0)
    return time >= timeline->position + MIN_VOICE_HOLE;
  return time > timeline->last.time + plug_timeline_get_patience (timeline);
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
  timeline->last.data = NULL;
  plug_net_setup_ref (item->setup);
}

/* The pace of frames counts for more than a nominal rate, which senders need not keep to. */
static guint64
find_end (const PlugTimeline *timeline, const PlugNetItem *item)
{
  if (item->duration != PLUG_NO_DURATION && plug_net_is_span (item->setup->encoding))
    return item->time + item->duration;
  if (item->duration != PLUG_NO_DURATION && timeline->interval == 0)
    return item->time + MIN (item->duration, MAX_INTERVAL);
  return item->time + MAX (timeline->interval, 1);
}

void
plug_timeline_add (PlugTimeline *timeline, PlugNetItem *item)
{
  if (item->is_late) {
    item->time = MAX (timeline->in_gap ? timeline->position : 0, timeline->last.time);
    item->duration = 0;
    g_queue_push_tail (timeline->out, item);
    return;
  }

  if (timeline->last.setup != NULL) {
    item->time = MAX (item->time, timeline->in_gap ? timeline->position : timeline->last.time + 1);
    if (timeline->in_gap || is_after_hole (timeline, item->time))
      extend_gap (timeline, item->time);
    learn_interval (timeline, item->time - timeline->last.time);
  }

  if (item->kind == PLUG_NET_GAP)
    item->duration = PLUG_NO_DURATION;
  remember (timeline, item);
  item->follows_gap = timeline->in_gap;
  timeline->in_gap = item->kind == PLUG_NET_GAP;
  if (timeline->in_gap) {
    timeline->position = item->time;
    plug_net_item_free (item);
    return;
  }

  timeline->position = find_end (timeline, item);
  g_queue_push_tail (timeline->out, item);
}

guint64
plug_timeline_get_deadline (const PlugTimeline *timeline)
{
  if (timeline->last.setup == NULL)
    return PLUG_NEVER;
  return MAX (timeline->last.time + plug_timeline_get_patience (timeline),
      MAX (timeline->position, timeline->filled) + GAP_STEP);
}

void
plug_timeline_pass (PlugTimeline *timeline, guint64 horizon)
{
  if (horizon < plug_timeline_get_deadline (timeline))
    return;

  if (horizon >= timeline->last.time + plug_timeline_get_patience (timeline) + timeline->doubt)
    extend_gap (timeline, horizon - timeline->doubt);
  if (timeline->position < horizon)
    emit_span (timeline, PLUG_NET_FILLER, MAX (timeline->position, timeline->filled), horizon);
  timeline->filled = horizon;
}

void
plug_timeline_finish (PlugTimeline *timeline)
{
  if (timeline->last.setup != NULL && timeline->last.kind == PLUG_NET_GAP)
    extend_gap (timeline, timeline->last.time + MAX (timeline->interval, 1));
}
