#include "net/restart-detector.h"

#include "base/limits.h"
#include "base/units.h"

#define MIN_TIMEOUT (250 * PLUG_MILLISECOND)

/* If two senders have lately used one id at the same time, the first keeps it through a longer
 * stall. */
#define TIMEOUT_WITH_RIVAL (1000 * PLUG_MILLISECOND)
#define RIVALRY_MEMORY (2000 * PLUG_MILLISECOND)

/* How long to wait for a datagram with an uptime, which may be the last of a frame. */
#define UPTIME_WAIT (100 * PLUG_MILLISECOND)

/* A restarted program's uptime is at most the length of its silence plus UPTIME_MARGIN, and at most
 * MAX_START_UP. */
#define UPTIME_MARGIN (2 * PLUG_SECOND)
#define MAX_START_UP (10 * PLUG_SECOND)

/* Uptimes from one clock keep pace with their arrival times to within this. */
#define MAX_UPTIME_ERROR (100 * PLUG_MILLISECOND)

/* A held datagram. Each undecided sender has a GQueue of these, called @held below. */
typedef struct {
  PlugIncoming incoming;
  guint8 data[];
} Copy;

static void
free_held (PlugRestartDetector *detector, GQueue *held)
{
  for (GList *link = held->head; link != NULL; link = link->next)
    plug_memory_budget_release (&detector->budget, ((Copy *) link->data)->incoming.size);
  g_queue_free_full (held, g_free);
}

void
plug_restart_detector_clear (PlugRestartDetector *detector)
{
  while (detector->waiting.head != NULL)
    free_held (detector, g_queue_pop_head (&detector->waiting));
}

static const PlugIncoming *
get_first (const GQueue *held)
{
  return &((Copy *) held->head->data)->incoming;
}

static gboolean
is_same_identity (const PlugIdentity *a, const PlugIdentity *b)
{
  return a->player_id == b->player_id && a->device_size == b->device_size &&
      (a->device_size == 0 || memcmp (a->device, b->device, a->device_size) == 0);
}

static GQueue *
find_held (const PlugRestartDetector *detector, const PlugIncoming *incoming)
{
  for (GList *link = detector->waiting.head; link != NULL; link = link->next) {
    const PlugIncoming *first = get_first (link->data);

    if (plug_origin_equal (&first->origin, &incoming->origin) &&
        is_same_identity (&first->identity, &incoming->identity) &&
        first->envelope.is_voice == incoming->envelope.is_voice)
      return link->data;
  }
  return NULL;
}

gboolean
plug_restart_detector_add (PlugRestartDetector *detector, const PlugIncoming *incoming)
{
  GQueue *held = find_held (detector, incoming);

  if ((held == NULL && detector->waiting.length >= 2 * PLUG_MAX_SENDERS) ||
      !plug_memory_budget_reserve (&detector->budget, incoming->size))
    return FALSE;
  if (held == NULL) {
    held = g_queue_new ();
    g_queue_push_tail (&detector->waiting, held);
  }

  Copy *copy = g_malloc (sizeof *copy + incoming->size);

  copy->incoming = *incoming;
  copy->incoming.data = memcpy (copy->data, incoming->data, incoming->size);
  if (incoming->envelope.body != NULL)
    copy->incoming.envelope.body = copy->data + (incoming->envelope.body - incoming->data);
  if (incoming->identity.device != NULL)
    copy->incoming.identity.device = copy->data + (incoming->identity.device - incoming->data);
  g_queue_push_tail (held, copy);
  return TRUE;
}

/* The stream of @player that @incoming could be the continuation of, or NULL. */
static PlugPlayerStream *
find_predecessor (const PlugPlayer *player, const PlugIncoming *incoming)
{
  PlugPlayerStream *stream = incoming->envelope.is_voice ? player->voice : player->motion;

  if (incoming->identity.player_id != 0)
    return player->id == incoming->identity.player_id ? stream : NULL;
  if (player->id < PLUG_FIRST_ASSIGNED_ID || player->claimed_id != 0 ||
      !plug_player_has_device (player, &incoming->identity) ||
      stream->origin.protocol != incoming->origin.protocol)
    return NULL;
  return plug_address_has_same_host (&stream->origin.address, &incoming->origin.address) ? stream
                                                                                         : NULL;
}

static guint64
get_silent_time (const PlugPlayerStream *stream)
{
  guint64 timeout = MIN_TIMEOUT;

  /* Some programs open a new socket for every message. */
  if (stream->was_taken_over && stream->n_from_origin == 1)
    return stream->last_arrival;
  if (stream->stats.frames > 1)
    timeout = plug_timeline_get_timeout (&stream->timeline);
  if (stream->last_challenge != 0 && stream->last_challenge + RIVALRY_MEMORY > stream->last_arrival)
    timeout = MAX (timeout, TIMEOUT_WITH_RIVAL);
  return stream->last_arrival + timeout;
}

/* The first datagram of @held that gives an uptime within UPTIME_WAIT, or NULL. */
static const PlugIncoming *
find_uptime (const GQueue *held)
{
  for (GList *link = held->head; link != NULL; link = link->next) {
    const PlugIncoming *incoming = &((Copy *) link->data)->incoming;

    if (incoming->identity.has_uptime)
      return incoming;
    if (incoming->arrival > get_first (held)->arrival + UPTIME_WAIT)
      break;
  }
  return NULL;
}

/* Whether the uptime in @timed, or the lack of one, could be that of the sender of @stream. */
static gboolean
fits_uptime (const PlugPlayerStream *stream, const PlugIncoming *timed)
{
  gboolean changes_sockets = stream->n_from_origin == 1;

  if (timed == NULL)
    return changes_sockets || stream->uptime_arrival == 0;

  double silence = (double) timed->arrival - (double) stream->last_arrival;
  double uptime = (double) timed->identity.uptime;
  double expected =
      (double) stream->uptime + (double) timed->arrival - (double) stream->uptime_arrival;

  if (changes_sockets && silence < MIN_TIMEOUT)
    return TRUE;
  if (stream->uptime_arrival == 0)
    return FALSE;
  if (fabs (uptime - expected) < MAX_UPTIME_ERROR && (changes_sockets || silence < MIN_TIMEOUT))
    return TRUE;
  return fabs (uptime) <= MIN (silence + UPTIME_MARGIN, MAX_START_UP);
}

/* Returns when @held can be decided. If that is by @now, @player is the one that it continues, or
 * NULL: of the players that fit and have fallen silent, the last to do so. */
static guint64
judge (const PlugRestartDetector *detector, const GQueue *held, guint64 now, PlugPlayer **player)
{
  const PlugIncoming *first = get_first (held), *timed = find_uptime (held);
  gboolean awaits_uptime =
      first->origin.protocol->sends_uptime && timed == NULL && now < first->arrival + UPTIME_WAIT;
  const PlugPlayerStream *latest = NULL;
  guint n_present = detector->players->len;

  *player = NULL;
  for (guint i = 0; i < n_present + detector->departed->len; i++) {
    PlugPlayer *candidate =
        i < n_present ? detector->players->pdata[i] : detector->departed->pdata[i - n_present];
    PlugPlayerStream *stream = find_predecessor (candidate, first);

    if (stream == NULL)
      continue;
    if (stream->last_arrival > first->arrival) {
      stream->last_challenge = stream->last_arrival;
    } else if ((awaits_uptime || fits_uptime (stream, timed)) &&
        (latest == NULL || stream->last_arrival > latest->last_arrival)) {
      latest = stream;
      *player = candidate;
    }
  }

  guint64 due = latest != NULL ? get_silent_time (latest) : 0;

  if (latest != NULL && awaits_uptime && latest->n_from_origin > 1)
    due = MAX (due, first->arrival + UPTIME_WAIT);
  if (due > now)
    find_predecessor (*player, first)->is_contested = TRUE;
  return due;
}

guint64
plug_restart_detector_decide (PlugRestartDetector *detector, guint64 now)
{
  guint64 deadline = PLUG_NO_TIME;

  for (guint i = 0; i < detector->players->len; i++) {
    PLUG_FOR_STREAMS (stream, (PlugPlayer *) detector->players->pdata[i])
      stream->is_contested = FALSE;
  }
  for (GList *link = detector->waiting.head, *next; link != NULL; link = next) {
    GQueue *held = link->data;
    PlugPlayer *player;
    guint64 due = judge (detector, held, now, &player);

    next = link->next;
    if (due > now) {
      deadline = MIN (deadline, due);
      continue;
    }
    g_queue_delete_link (&detector->waiting, link);
    for (GList *each = held->head; each != NULL; each = each->next)
      detector->decided (player, &((Copy *) each->data)->incoming, detector->user_data);
    free_held (detector, held);
  }
  return deadline;
}
