/* Recovers a sender's clock from the packets that it stamps.
 *
 * Delay only ever adds, so the packets that were quickest show how the two clocks relate, and
 * jitter never reaches a timestamp. The constant part of the delay cannot be seen from one end.
 *
 * Observe each packet as it arrives, hold it until it is due, then map it. Times are nanoseconds.
 */
#pragma once

#include <glib.h>

#define PLUG_UNSTAMPED G_MININT64

/* Streams rise by at least this much from one mapped time to the next. */
#define PLUG_SENDER_CLOCK_MIN_STEP 50000

typedef struct {
  gint64 sent;        /* on the sender's clock, from any origin, unwrapped; or PLUG_UNSTAMPED */
  guint64 resolution; /* the step of @sent if that is coarse, as a large float32's is; or 0 */
  guint64 arrival;    /* on the local clock; it never falls from one observation to the next */
} PlugStamp;

typedef struct _PlugSenderClock PlugSenderClock;

PlugSenderClock *plug_sender_clock_new (void);
void plug_sender_clock_free (PlugSenderClock *clock);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSenderClock, plug_sender_clock_free)

/* Packets may be lost, reordered or held up, and the sender's clock may jump or start again. */
void plug_sender_clock_observe (PlugSenderClock *clock, PlugStamp stamp);

/* How far behind the quickest packets so far @stamp arrived: negative if it was quicker still, and
 * 0 if there is no telling. A jump of the sender's clock counts as delay. */
gint64 plug_sender_clock_get_lateness (const PlugSenderClock *clock, PlugStamp stamp);

/* The local time at which to map a packet that may wait @latency behind the quickest ones. It
 * changes with each observation. It is later for a packet far from its expected time, until those
 * that follow have shown whether the network stalled or the clock jumped. */
guint64 plug_sender_clock_get_due (const PlugSenderClock *clock, PlugStamp stamp, guint64 latency);

/* The local time of @stamp.sent, or of its arrival if it has no usable stamp. Corrections are
 * eased in, so call this in roughly the order of sending. Several streams may share a clock: each
 * passes the last time that it was given as @previous (at first PLUG_NO_TIME), and gets a later
 * one.
 */
guint64 plug_sender_clock_map (PlugSenderClock *clock, PlugStamp stamp, guint64 previous);

/* How much faster the sender's clock runs than the local one, in parts per million. */
double plug_sender_clock_get_drift (const PlugSenderClock *clock);

/* The mean delay of recent packets beyond that of the quickest. */
guint64 plug_sender_clock_get_jitter (const PlugSenderClock *clock);
