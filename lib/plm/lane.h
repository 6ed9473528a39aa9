/* The packets of one stream that a reader has read ahead. A lane leaves out what a seek does not
 * need, and puts a gap where packets are lost. */
#pragma once

#include "plm/index.h"

/* A span of a stream that damage has taken. */
typedef struct {
  const PlugPlmStream *stream;
  guint64 start;
  guint64 end;      /* PLUG_NO_TIME if the stream's end is lost, or may be */
  guint64 previous; /* the start of the packet before it, or PLUG_NO_TIME */
  PlugSetup *setup; /* of the reader's gap packet, or NULL if there is none */
} PlugPlmLoss;

typedef struct {
  const PlugPlmStream *stream;
  GQueue packets;
  GArray *losses; /* if this is set, it gets a PlugPlmLoss for each loss */

  /* Kept by the demuxer and the reader. */
  gboolean is_wanted;
  gboolean is_loading; /* from the block that is being read */
  guint next_point;
  guint64 last_time; /* of the last packet that left */

  /* Private. */
  guint64 start;
  guint64 stop;
  PlugSetup *setup; /* these three are of the last packet that came in */
  guint64 previous; /* its start, or PLUG_NO_TIME */
  guint64 end;
  gboolean is_after_gap;
  guint64 lost_from; /* PLUG_NO_TIME unless packets may have been lost since */
} PlugPlmLane;

/* @start and @stop are as for plug_plm_reader_seek(). */
void plug_plm_lane_init (
    PlugPlmLane *lane, const PlugPlmStream *stream, guint64 start, guint64 stop);
void plug_plm_lane_clear (PlugPlmLane *lane);

static inline gboolean
plug_plm_lane_has_begun (const PlugPlmLane *lane)
{
  return lane->previous != PLUG_NO_TIME;
}

/* Takes @packet. */
void plug_plm_lane_add (PlugPlmLane *lane, PlugPacket *packet);

/* Adds a gap under the setup of the last packet. */
void plug_plm_lane_add_gap (PlugPlmLane *lane, guint64 time, guint64 duration);

/* Says that packets may be lost, from @time at the earliest. The loss becomes a gap if the next
 * packet does not start where the last one ended. */
void plug_plm_lane_suspect_loss (PlugPlmLane *lane, guint64 time);

/* Where the gap would begin if such a loss turns out to be real, or PLUG_NO_TIME. */
guint64 plug_plm_lane_get_loss_start (const PlugPlmLane *lane);

/* Ends a suspected loss at @time, when the stream goes on or ends. @time is PLUG_NO_TIME at the end
 * of a stream whose true end is not known. */
void plug_plm_lane_end_loss (PlugPlmLane *lane, guint64 time);
