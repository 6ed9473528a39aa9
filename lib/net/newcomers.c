#include "net/newcomers.h"

#include "base/limits.h"
#include "base/units.h"

#define MIN_PATIENCE (250 * PLUG_MILLISECOND)

/* A sender that has lately been heard beside its rival keeps its place through a longer stall. */
#define PATIENCE_WITH_RIVAL (1000 * PLUG_MILLISECOND)
#define RIVALRY_MEMORY (2000 * PLUG_MILLISECOND)

/* A GQueue of these, all of one origin, is a newcomer. */
typedef struct {
  PlugIncoming incoming;
  guint8 data[];
} Copy;

static void
free_newcomer (PlugNewcomers *newcomers, GQueue *newcomer)
{
  for (GList *link = newcomer->head; link != NULL; link = link->next)
    plug_budget_give_back (&newcomers->budget, ((Copy *) link->data)->incoming.size);
  g_queue_free_full (newcomer, g_free);
}

void
plug_newcomers_clear (PlugNewcomers *newcomers)
{
  while (newcomers->waiting.head != NULL)
    free_newcomer (newcomers, g_queue_pop_head (&newcomers->waiting));
}

static const PlugIncoming *
get_first (const GQueue *newcomer)
{
  return &((Copy *) newcomer->head->data)->incoming;
}

static GQueue *
find_newcomer (const PlugNewcomers *newcomers, const PlugIncoming *incoming)
{
  for (GList *link = newcomers->waiting.head; link != NULL; link = link->next) {
    const PlugIncoming *first = get_first (link->data);

    if (plug_origin_equal (&first->origin, &incoming->origin) &&
        first->identity.player_id == incoming->identity.player_id &&
        first->envelope.is_voice == incoming->envelope.is_voice)
      return link->data;
  }
  return NULL;
}

gboolean
plug_newcomers_add (PlugNewcomers *newcomers, const PlugIncoming *incoming)
{
  GQueue *newcomer = find_newcomer (newcomers, incoming);

  if ((newcomer == NULL && newcomers->waiting.length >= 2 * PLUG_MAX_SENDERS) ||
      !plug_budget_take (&newcomers->budget, incoming->size))
    return FALSE;
  if (newcomer == NULL) {
    newcomer = g_queue_new ();
    g_queue_push_tail (&newcomers->waiting, newcomer);
  }

  Copy *copy = g_malloc (sizeof *copy + incoming->size);

  copy->incoming = *incoming;
  copy->incoming.data = memcpy (copy->data, incoming->data, incoming->size);
  if (incoming->envelope.body != NULL)
    copy->incoming.envelope.body = copy->data + (incoming->envelope.body - incoming->data);
  g_queue_push_tail (newcomer, copy);
  return TRUE;
}

/* The stream of @player that @incoming could be the continuation of, or NULL. */
static PlugPlayerStream *
find_forerunner (const PlugPlayer *player, const PlugIncoming *incoming)
{
  PlugPlayerStream *stream = incoming->envelope.is_voice ? player->voice : player->motion;

  if (incoming->identity.player_id != 0)
    return player->id == incoming->identity.player_id ? stream : NULL;
  if (player->id < PLUG_FIRST_ASSIGNED_ID || player->device != NULL ||
      stream->origin.protocol != incoming->origin.protocol)
    return NULL;

  const PlugAddress *known = &stream->origin.address;

  return memcmp (known->host, incoming->origin.address.host, sizeof known->host) == 0 ? stream
                                                                                      : NULL;
}

static guint64
get_silent_time (const PlugPlayerStream *stream)
{
  guint64 patience = MIN_PATIENCE;

  /* Some programs open a new socket for every message. */
  if (stream->was_taken_over && stream->n_from_origin == 1)
    return stream->last_arrival;
  if (stream->stats.frames > 1)
    patience = plug_timeline_get_patience (&stream->timeline);
  if (stream->last_challenge != 0 && stream->last_challenge + RIVALRY_MEMORY > stream->last_arrival)
    patience = MAX (patience, PATIENCE_WITH_RIVAL);
  return stream->last_arrival + patience;
}

/* Returns when the verdict on @first is due. If that is by @now, @player is the verdict: of those
 * that have fallen silent, the last to do so. */
static guint64
judge (const PlugNewcomers *newcomers, const PlugIncoming *first, guint64 now, PlugPlayer **player)
{
  const PlugPlayerStream *latest = NULL;

  *player = NULL;
  for (guint i = 0; i < newcomers->players->len; i++) {
    PlugPlayer *candidate = newcomers->players->pdata[i];
    PlugPlayerStream *stream = find_forerunner (candidate, first);

    if (stream == NULL)
      continue;
    if (stream->last_arrival > first->arrival) {
      stream->last_challenge = stream->last_arrival;
    } else if (latest == NULL || stream->last_arrival > latest->last_arrival) {
      latest = stream;
      *player = candidate;
    }
  }

  guint64 due = latest != NULL ? get_silent_time (latest) : 0;

  if (due > now)
    find_forerunner (*player, first)->is_contested = TRUE;
  return due;
}

static void
end_contests (const PlugNewcomers *newcomers)
{
  for (guint i = 0; i < newcomers->players->len; i++) {
    PlugPlayer *player = newcomers->players->pdata[i];

    if (player->motion != NULL)
      player->motion->is_contested = FALSE;
    if (player->voice != NULL)
      player->voice->is_contested = FALSE;
  }
}

guint64
plug_newcomers_decide (PlugNewcomers *newcomers, guint64 now)
{
  guint64 deadline = PLUG_NEVER;

  end_contests (newcomers);
  for (GList *link = newcomers->waiting.head, *next; link != NULL; link = next) {
    GQueue *newcomer = link->data;
    PlugPlayer *player;
    guint64 due = judge (newcomers, get_first (newcomer), now, &player);

    next = link->next;
    if (due > now) {
      deadline = MIN (deadline, due);
      continue;
    }
    g_queue_delete_link (&newcomers->waiting, link);
    for (GList *held = newcomer->head; held != NULL; held = held->next)
      newcomers->decided (player, &((Copy *) held->data)->incoming, newcomers->user_data);
    free_newcomer (newcomers, newcomer);
  }
  return deadline;
}
