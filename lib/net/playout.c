#include "net/playout.h"

#include "base/units.h"
#include "net/message.h"
#include "net/protocol.h"

/* Even with no latency, the unevenness of the sender's own scheduler makes nothing late. */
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
  playout->last_time = G_MAXUINT64;
}

static void
drop_held (PlugPlayout *playout, GList *link)
{
  PlugHeld *held = link->data;

  g_queue_delete_link (&playout->held, link);
  plug_budget_give_back (playout->budget, g_bytes_get_size (held->body));
  g_clear_pointer (&held->setup, plug_net_setup_unref);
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

/* A recording needs no slack, since it keeps late packets at their true times. */
static void
observe (PlugPlayout *playout, PlugHeld *held)
{
  guint64 allowance = plug_playout_get_allowance (playout);

  held->sent = held->stamp.sent;
  if (playout->drop_late)
    held->stamp = plug_slack_apply (&playout->slack, playout->clock, held->stamp, allowance);
  held->was_prompt =
      plug_sender_clock_get_lateness (playout->clock, held->stamp) <= (gint64) allowance;
  plug_sender_clock_observe (playout->clock, held->stamp);
  playout->stats->jitter = plug_sender_clock_get_jitter (playout->clock);
}

void
plug_playout_add (PlugPlayout *playout, const PlugHeld *message)
{
  if (message->rank <= playout->released) {
    playout->stats->late++;
    return;
  }
  if (!plug_budget_take (playout->budget, g_bytes_get_size (message->body))) {
    playout->stats->rejected++;
    return;
  }

  PlugHeld *held = g_memdup2 (message, sizeof *message);
  GList *before = playout->held.tail;

  g_bytes_ref (held->body);
  if (held->setup != NULL)
    plug_net_setup_ref (held->setup);
  while (before != NULL && ((PlugHeld *) before->data)->rank > held->rank)
    before = before->prev;
  g_queue_insert_after (&playout->held, before, held);

  observe (playout, held);
}

void
plug_playout_supply_setup (PlugPlayout *playout, guint generation, PlugNetSetup *setup)
{
  for (GList *link = playout->held.head; link != NULL; link = link->next) {
    PlugHeld *held = link->data;

    if (held->setup == NULL && held->generation == generation)
      held->setup = plug_net_setup_ref (setup);
  }
}

void
plug_playout_drop_without_setup (PlugPlayout *playout)
{
  for (GList *link = playout->held.head, *next; link != NULL; link = next) {
    next = link->next;
    if (((PlugHeld *) link->data)->setup == NULL)
      drop_held (playout, link);
  }
}

guint64
plug_playout_get_allowance (const PlugPlayout *playout)
{
  return MAX (playout->latency, MIN_ALLOWANCE);
}

guint64
plug_playout_get_due (const PlugPlayout *playout)
{
  if (playout->held.head == NULL)
    return PLUG_NEVER;

  const PlugHeld *held = playout->held.head->data;

  /* A setup is only repeated until the next change, so a later one ends the wait. */
  if (held->setup == NULL && ((PlugHeld *) playout->held.tail->data)->setup == NULL)
    return held->stamp.arrival + playout->latency + SETUP_WAIT;

  guint64 due = plug_sender_clock_get_due (playout->clock, held->stamp, playout->latency);
  gboolean waits = !playout->drop_late && playout->numbers != NULL &&
      plug_sequence_has_hole (playout->numbers, playout->released, held->rank);

  return due + (waits ? HOLE_WAIT : 0);
}

/* Spans that meet at the sender must not run into each other here, however fast they come. */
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
  if (held->setup == NULL)
    return NULL;

  g_autoptr (PlugNetItem) item = plug_message_unpack_item (held->type, held->body, held->setup);

  if (item == NULL) {
    playout->stats->rejected++;
    return NULL;
  }

  item->time =
      plug_sender_clock_map (playout->clock, held->stamp, find_earliest (playout, held->stamp));
  playout->last_time = item->time;
  playout->last_sent = held->stamp.sent;
  playout->last_span =
      held->type == PLUG_MESSAGE_SPAN && item->duration != PLUG_NO_DURATION ? item->duration : 0;
  if (!held->was_prompt &&
      held->stamp.arrival > item->time + plug_playout_get_allowance (playout)) {
    playout->stats->late++;
    item->is_late = playout->drop_late;
  }
  if (item->is_late && (item->kind != PLUG_NET_DATA || item->setup->encoding != PLUG_NET_DELTA))
    return NULL;
  playout->stats->frames += item->kind == PLUG_NET_DATA && !item->is_late;
  return g_steal_pointer (&item);
}

PlugNetItem *
plug_playout_pop (PlugPlayout *playout, guint64 now, gint64 *sent)
{
  PlugNetItem *item = NULL;

  while (item == NULL && playout->held.head != NULL && plug_playout_get_due (playout) <= now) {
    const PlugHeld *held = playout->held.head->data;

    item = release (playout, held);
    *sent = held->sent;
    playout->released = held->last_rank;
    drop_held (playout, playout->held.head);
  }
  return item;
}
