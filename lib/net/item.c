#include "net/item.h"

PlugNetSetup *
plug_net_setup_new (PlugNetEncoding encoding, PlugHeader *header)
{
  PlugNetSetup *setup = g_atomic_rc_box_new0 (PlugNetSetup);

  setup->encoding = encoding;
  setup->header = plug_header_ref (header);
  return setup;
}

PlugNetSetup *
plug_net_setup_new_for_player (PlugNetEncoding encoding, PlugHeader *header, guint player_id)
{
  if (header->player_id == player_id)
    return plug_net_setup_new (encoding, header);

  g_autoptr (PlugHeader) copy = plug_header_copy (header);

  /* This cannot fail: the original was sealed, and any id is valid. */
  copy->player_id = player_id;
  plug_header_seal (copy, NULL);
  return plug_net_setup_new (encoding, copy);
}

PlugNetSetup *
plug_net_setup_new_opus (GBytes *opus_head)
{
  PlugNetSetup *setup = g_atomic_rc_box_new0 (PlugNetSetup);

  setup->encoding = PLUG_NET_OPUS;
  setup->opus_head = g_bytes_ref (opus_head);
  return setup;
}

PlugNetSetup *
plug_net_setup_ref (PlugNetSetup *setup)
{
  return g_atomic_rc_box_acquire (setup);
}

static void
clear_setup (gpointer data)
{
  PlugNetSetup *setup = data;

  g_clear_pointer (&setup->header, plug_header_unref);
  g_bytes_unref (setup->opus_head);
}

void
plug_net_setup_unref (PlugNetSetup *setup)
{
  g_atomic_rc_box_release_full (setup, clear_setup);
}

PlugNetItem *
plug_net_item_new (PlugNetItemKind kind, guint player_id)
{
  return plug_net_item_new_like (&(PlugNetItem){ .player_id = player_id }, kind, 0, 0);
}

PlugNetItem *
plug_net_item_new_like (const PlugNetItem *model, PlugNetItemKind kind, guint64 start, guint64 end)
{
  PlugNetItem *item = g_new (PlugNetItem, 1);

  *item = (PlugNetItem){ .kind = kind,
    .player_id = model->player_id,
    .is_voice = model->is_voice,
    .setup = model->setup != NULL ? plug_net_setup_ref (model->setup) : NULL,
    .time = start,
    .duration = end - start };
  return item;
}

void
plug_net_item_free (PlugNetItem *item)
{
  g_clear_pointer (&item->setup, plug_net_setup_unref);
  g_bytes_unref (item->data);
  g_free (item);
}
