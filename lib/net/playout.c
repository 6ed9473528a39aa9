#include "net/playout.h"

#include "base/units.h"
#include "net/message.h"

/* Even with a latency of 0, this much is allowed for the jitter of the sender's own scheduler. */
#define MIN_ALLOWANCE (20 * PLUG_MILLISECOND)

/* Long enough for the setup to have been repeated twice. */
#define SETUP_WAIT (3000 * PLUG_MILLISECOND)

/* When late packets are kept, this is how much longer those behind a missing one wait for it. */
#define HOLE_WAIT (500 * PLUG_MILLISECOND)

/* Less than the time between any two frames, and more than two clocks drift apart in a chunk. */
#define MAX_OVERLAP (3 * PLUG_MILLISECOND)

void
plug_playout_init (PlugPlayout *playout)
{
  playout->clock = plug_sender_clock_new ();
  playout->released = G_MININT64;
  playout->last_time = PLUG_NO_TIME;
}

static void
drop_held (PlugPlayout *playout, GList *link)
{
  PlugHeld *held = link->data;

  g_queue_delete_link (&playout->held, link);
  plug_memory_budget_release (playout->budget, g_bytes_get_size (held->body));
  g_clear_pointer (&held->setup, plug_setup_unref);
  g_bytes_unref (held->body);
  g_free (held);
}

void
plug_playout_clear (PlugPlayout *playout)
{
  while (playout->held.head != NULL)
    drop_held (playout, playout->held.head);
  plug_sender_clock_free (playout->clock);
}

/* A recording needs no lag compensation, since it keeps late packets at their true times. */
static void
observe (PlugPlayout *playout, PlugHeld *held)
{
  guint64 allowance = plug_playout_get_allowance (playout);

  held->sent = held->stamp.sent;
  if (playout->drop_late)
    held->stamp = plug_lag_compensation_apply (
        &playout->compensation, playout->clock, held->stamp, allowance);
  held->was_prompt =
      plug_sender_clock_get_lateness (playout->clock, held->stamp) <= (gint64) allowance;
  plug_sender_clock_observe (playout->clock, held->stamp);
  playout->stats->jitter = plug_sender_clock_get_jitter (playout->clock);
}

void
plug_playout_add (PlugPlayout *playout, const PlugHeld *message)
{
  if (message->sort_key <= playout->released) {
    playout->stats->late++;
    playout->stats->too_late++;
    return;
  }
  if (!plug_memory_budget_reserve (playout->budget, g_bytes_get_size (message->body))) {
    playout->stats->rejected++;
    playout->stats->over_limit++;
    return;
  }

  PlugHeld *held = g_memdup2 (message, sizeof *message);
  GList *before = playout->held.tail;

  held->number = playout->n_added++;
  g_bytes_ref (held->body);
  if (held->setup != NULL)
    plug_setup_ref (held->setup);
  while (before != NULL && ((PlugHeld *) before->data)->sort_key > held->sort_key)
    before = before->prev;
  g_queue_insert_after (&playout->held, before, held);

  observe (playout, held);
}

static int
compare_arrivals (gconstpointer a, gconstpointer b, gpointer unused)
{
  return ((const PlugHeld *) a)->number < ((const PlugHeld *) b)->number ? -1 : 1;
}

void
plug_playout_ignore_stamps (PlugPlayout *playout)
{
  if (playout->held.head == NULL)
    return;

  gint64 sort_key = ((PlugHeld *) playout->held.head->data)->sort_key;

  g_queue_sort (&playout->held, compare_arrivals, NULL);
  for (GList *link = playout->held.head; link != NULL; link = link->next) {
    PlugHeld *held = link->data;

    held->sort_key = held->last_sort_key = sort_key++;
    held->stamp.sent = PLUG_UNSTAMPED;
  }
}

void
plug_playout_supply_setup (PlugPlayout *playout, guint generation, PlugSetup *setup)
{
  for (GList *link = playout->held.head; link != NULL; link = link->next) {
    PlugHeld *held = link->data;

    if (held->setup == NULL && held->generation == generation)
      held->setup = plug_setup_ref (setup);
  }
}

void
plug_playout_drop_without_setup (PlugPlayout *playout)
{
  for (GList *link = playout->held.head, *next; link != NULL; link = next) {
    next = link->next;
    if (((PlugHeld *) link->data)->setup == NULL) {
      playout->stats->no_header++;
      drop_held (playout, link);
    }
  }
}

guint64
plug_playout_get_allowance (const PlugPlayout *playout)
{
  return MAX (playout->latency, MIN_ALLOWANCE);
}

static gboolean
follows_hole (const PlugPlayout *playout, const PlugHeld *held)
{
  if (playout->numbers != NULL)
    return plug_sequence_has_hole (playout->numbers, playout->released, held->sort_key);

  guint64 step = (guint64) held->sort_key - (guint64) playout->released;

  /* Sort keys are times here, and a longer hole is a pause. */
  return playout->sort_key_step > 0 && step > (guint64) playout->sort_key_step * 3 / 2 &&
      step <= PLUG_SECOND;
}

guint64
plug_playout_get_due (const PlugPlayout *playout)
{
  if (playout->held.head == NULL)
    return PLUG_NO_TIME;

  const PlugHeld *held = playout->held.head->data;

  /* Wait for a missing setup, unless a later one has come: the old one will not be repeated. */
  if (held->setup == NULL && ((PlugHeld *) playout->held.tail->data)->setup == NULL)
    return held->stamp.arrival + playout->latency + SETUP_WAIT;

  if (!playout->drop_late && playout->stamps != NULL &&
      plug_stamp_filter_is_undecided (playout->stamps))
    return held->stamp.arrival + playout->latency + HOLE_WAIT;

  guint64 due = plug_sender_clock_get_due (playout->clock, held->stamp, playout->latency);

  return due + (!playout->drop_late && follows_hole (playout, held) ? HOLE_WAIT : 0);
}

/* Spans that were back to back at the sender must not overlap here, even if they arrive in a burst.
 */
static guint64
find_earliest (const PlugPlayout *playout, PlugStamp stamp)
{
  guint64 since_last = (guint64) stamp.sent - (guint64) playout->last_sent;

  if (playout->last_span <= MAX_OVERLAP || since_last + MAX_OVERLAP < playout->last_span ||
      since_last > playout->last_span + MAX_OVERLAP)
    return playout->last_time;
  return playout->last_time + playout->last_span - MAX_OVERLAP;
}

static PlugNetItem *
release (PlugPlayout *playout, const PlugHeld *held)
{
  if (held->setup == NULL) {
    playout->stats->no_header++;
    return NULL;
  }

  g_autoptr (PlugNetItem) item = plug_message_unpack_item (held->type, held->body, held->setup);

  if (item == NULL) {
    playout->stats->rejected++;
    return NULL;
  }

  item->packet.time =
      plug_sender_clock_map (playout->clock, held->stamp, find_earliest (playout, held->stamp));
  playout->last_time = item->packet.time;
  playout->last_sent = held->stamp.sent;
  playout->last_span = held->type == PLUG_MESSAGE_SPAN && item->packet.duration != PLUG_NO_TIME
      ? item->packet.duration
      : 0;
  if (!held->was_prompt &&
      held->stamp.arrival > item->packet.time + plug_playout_get_allowance (playout)) {
    playout->stats->late++;
    item->is_late = playout->drop_late;
    playout->stats->too_late += item->is_late;
  }
  if (item->is_late &&
      (item->kind != PLUG_NET_DATA || item->packet.setup->encoding != PLUG_ENCODING_DELTA))
    return NULL;
  playout->stats->frames += item->kind == PLUG_NET_DATA && !item->is_late;
  return g_steal_pointer (&item);
}

static gboolean
follows_loss (const PlugPlayout *playout, const PlugHeld *held)
{
  if (held->follows_loss)
    return TRUE;
  if (playout->numbers != NULL)
    return playout->has_dropped || follows_hole (playout, held);
  return playout->stamps != NULL &&
      plug_stamp_filter_follows_loss (playout->stamps, held->sort_key);
}

PlugNetItem *
plug_playout_pop (PlugPlayout *playout, guint64 now, gint64 *sent)
{
  PlugNetItem *item = NULL;

  while (item == NULL && playout->held.head != NULL && plug_playout_get_due (playout) <= now) {
    const PlugHeld *held = playout->held.head->data;

    item = release (playout, held);
    /* A live receiver conceals a short loss instead. */
    if (item != NULL && !playout->drop_late)
      item->packet.follows_loss = follows_loss (playout, held);
    playout->has_dropped = item == NULL;
    *sent = held->sent;
    playout->released = held->last_sort_key;
    drop_held (playout, playout->held.head);
  }
  return item;
}
