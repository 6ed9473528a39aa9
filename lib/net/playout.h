/* Holds one stream's items until they are due, and gives them out in the order of sending with
 * times on the local clock. Times are nanoseconds. */
#pragma once

#include "net/budget.h"
#include "net/datagram.h"
#include "net/item.h"
#include "net/sequence.h"
#include "sync/slack.h"

typedef struct {
  guint64 packets; /* datagrams, whatever became of them */
  guint64 bytes;
  guint64 frames; /* or chunks */
  guint64 lost;
  guint64 late;
  guint64 duplicate;
  guint64 rejected;
  guint64 jitter; /* the mean delay beyond that of the quickest packets */
} PlugNetStats;

/* A message that waits. */
typedef struct {
  gint64 rank;      /* of its first datagram */
  gint64 last_rank; /* of its last */
  PlugStamp stamp;

  PlugMessageType type;
  GBytes *body;
  PlugNetSetup *setup; /* NULL while it has not come */
  guint generation;

  /* Set by the playout. */
  gint64 sent;         /* as the sender gave it; @stamp gains the slack */
  gboolean was_prompt; /* by what was known of the sender's clock when it came */
} PlugHeld;

/* Start from zeros, set the public fields, and call plug_playout_init(). */
typedef struct {
  guint64 latency;
  gboolean drop_late;
  const PlugSequence *numbers; /* NULL if ranks are not consecutive */
  PlugBudget *budget;
  PlugNetStats *stats;

  /* Private. */
  GQueue held; /* by rank */
  PlugSenderClock *clock;
  PlugSlack slack;
  gint64 released; /* the last rank given out */
  guint64 last_time;
  gint64 last_sent;
  guint64 last_span; /* the duration of the last item, if it has one of its own */
} PlugPlayout;

void plug_playout_init (PlugPlayout *playout);
void plug_playout_clear (PlugPlayout *playout);

/* Takes references of its own. */
void plug_playout_add (PlugPlayout *playout, const PlugHeld *message);

/* Gives @setup to the messages of @generation that lack one. */
void plug_playout_supply_setup (PlugPlayout *playout, guint generation, PlugNetSetup *setup);
void plug_playout_drop_without_setup (PlugPlayout *playout);

/* When the next message is due, or PLUG_NEVER. */
guint64 plug_playout_get_due (const PlugPlayout *playout);

/* The next item that is due by @now, or NULL. @sent gets its time on the sender's clock. */
PlugNetItem *plug_playout_pop (PlugPlayout *playout, guint64 now, gint64 *sent);

/* How far behind the quickest packets one may be and not be late. */
guint64 plug_playout_get_allowance (const PlugPlayout *playout);
