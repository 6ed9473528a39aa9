/* Holds one stream's items until they are due, and gives them out in the order of sending with
 * times on the local clock. Times are nanoseconds. */
#pragma once

#include "net/datagram.h"
#include "net/item.h"
#include "net/memory-budget.h"
#include "net/sequence.h"
#include "net/stamp-filter.h"
#include "sync/lag-compensation.h"

typedef struct {
  guint64 packets; /* datagrams, whatever became of them */
  guint64 bytes;
  guint64 frames; /* or chunks */
  guint64 lost;
  guint64 unchecked;  /* frames with no number or trusted stamp to show a loss */
  guint64 overflowed; /* datagrams that the system dropped, as they were not read in time */
  guint64 late;
  guint64 too_late;  /* those of the late that were dropped */
  guint64 no_header; /* frames that were dropped because their header never came */
  guint64 duplicate;
  guint64 rejected;
  guint64 over_limit; /* those of the rejected for which there was no memory */
  guint64 jitter;     /* the mean delay beyond that of the quickest packets */
} PlugNetStats;

/* A message that is waiting to be due. */
typedef struct {
  /* The order of sending: an extended sequence number, or else a key from net/stamp-filter.h. */
  gint64 sort_key;      /* of its first datagram */
  gint64 last_sort_key; /* of its last */
  PlugStamp stamp;
  gboolean follows_loss; /* even if neither numbers nor stamps show it */

  PlugMessageType type;
  GBytes *body;
  PlugSetup *setup; /* NULL while it has not come */
  guint generation;

  /* Set by the playout. */
  guint64 number;      /* in the order of arrival */
  gint64 sent;         /* as the sender gave it; @stamp has the lag compensation added */
  gboolean was_prompt; /* not late, by the estimate of the sender's clock when it arrived */
} PlugHeld;

/* Start from zeros, set the public fields, and call plug_playout_init(). */
typedef struct {
  guint64 latency;
  gboolean drop_late;
  const PlugSequence *numbers; /* NULL if sort keys are not consecutive */
  gint64 sort_key_step;        /* otherwise, how far apart those of neighbours usually are, or 0 */
  const PlugStampFilter *stamps; /* NULL unless it is stamps that show a loss */
  PlugMemoryBudget *budget;
  PlugNetStats *stats;

  /* Private. */
  GQueue held; /* by sort key */
  PlugSenderClock *clock;
  PlugLagCompensation compensation;
  guint64 n_added;
  gint64 released;      /* the last sort key given out */
  gboolean has_dropped; /* a message, since the last item */
  guint64 last_time;
  gint64 last_sent;
  guint64 last_span; /* the duration of the last item, if it has one of its own */
} PlugPlayout;

void plug_playout_init (PlugPlayout *playout);
void plug_playout_clear (PlugPlayout *playout);

/* Takes references of its own. */
void plug_playout_add (PlugPlayout *playout, const PlugHeld *message);

/* Gives the messages that are still held the order and the times of their arrival. Each must have
 * come in one datagram. */
void plug_playout_ignore_stamps (PlugPlayout *playout);

/* Gives @setup to the messages of @generation that lack one. */
void plug_playout_supply_setup (PlugPlayout *playout, guint generation, PlugSetup *setup);
void plug_playout_drop_without_setup (PlugPlayout *playout);

/* When the next message is due, or PLUG_NO_TIME. */
guint64 plug_playout_get_due (const PlugPlayout *playout);

/* The next item that is due by @now, or NULL. @sent gets its time on the sender's clock. Unless
 * late items are dropped, its packet's follows_loss says that something is known to be missing
 * before it. */
PlugNetItem *plug_playout_pop (PlugPlayout *playout, guint64 now, gint64 *sent);

/* How far behind the quickest packets one may be and not be late. */
guint64 plug_playout_get_allowance (const PlugPlayout *playout);
