#include "net/intake-private.h"

void
plug_intake_add (PlugIntake *intake, const guint8 *data, gsize size, const PlugDatagram *datagram,
    guint64 arrival)
{
  PlugNetStats *stats = intake->playout->stats;
  guint32 print = plug_sequence_print (data, size);

  stats->packets++;
  stats->bytes += size;
  if (intake->protocol != NULL ? !plug_intake_add_other (intake, data, size, print, arrival)
                               : !plug_intake_add_own (intake, datagram, print, arrival))
    stats->rejected++;
}

PlugIntake *
plug_intake_new (PlugProtocolId protocol, const PlugProtocolOptions *options, guint player_id,
    PlugPlayout *playout)
{
  PlugIntake *intake = g_new0 (PlugIntake, 1);

  intake->player_id = player_id;
  intake->playout = playout;
  intake->data_pieces.budget = intake->setup_pieces.budget = playout->budget;
  intake->protocol = plug_protocol_get (protocol);
  if (intake->protocol != NULL)
    plug_intake_open_reader (intake, options);
  if (intake->protocol == NULL || intake->protocol->order == PLUG_ORDER_SEQUENCE)
    playout->numbers = &intake->sequence;
  return intake;
}

void
plug_intake_free (PlugIntake *intake)
{
  plug_intake_forget_run (intake);
  intake->playout->numbers = NULL;
  if (intake->protocol != NULL)
    plug_intake_close_reader (intake);
  g_free (intake);
}

void
plug_intake_restart (PlugIntake *intake)
{
  plug_sequence_restart (&intake->sequence);
}
