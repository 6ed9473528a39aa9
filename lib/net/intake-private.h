#pragma once

#include "net/intake.h"

typedef struct {
  GBytes *body;
  PlugNetSetup *setup;
} PlugGeneration;

struct _PlugIntake {
  guint player_id;
  PlugPlayout *playout;
  PlugSequence sequence;
  PlugStamp last_stamp;

  /* For Plug's own protocol. */
  PlugPieces data_pieces;
  PlugPieces setup_pieces;
  PlugGeneration generations[PLUG_DATAGRAM_N_GENERATIONS];
  guint newest_generation;

  /* For the others. */
  const PlugProtocol *protocol;
  gpointer reader;
  PlugHeader *reader_header;
  PlugNetSetup *setup; /* made from that */
  guint32 print;       /* of the last datagram */
  guint64 arrival;
  gint64 newest_rank;
  gboolean has_running_clock;
  gint64 interval; /* between the times of frames, or 0 */

  gint64 origin;
  PlugNetSetup *undated; /* the last setup to have been given the origin, or NULL */
  PlugNetSetup *dated;   /* what became of it */
};

/* Both of these return FALSE for a datagram that they reject. */
gboolean plug_intake_add_own (
    PlugIntake *intake, const PlugDatagram *datagram, guint32 print, guint64 arrival);
gboolean plug_intake_add_other (
    PlugIntake *intake, const guint8 *data, gsize size, guint32 print, guint64 arrival);

void plug_intake_forget_run (PlugIntake *intake);

void plug_intake_open_reader (PlugIntake *intake, const PlugProtocolOptions *options);
void plug_intake_close_reader (PlugIntake *intake);
