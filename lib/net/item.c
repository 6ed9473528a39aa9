#include "net/item.h"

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
    .packet = { .time = start, .duration = end - start } };
  if (model->packet.setup != NULL)
    item->packet.setup = plug_setup_ref (model->packet.setup);
  return item;
}

void
plug_net_item_free (PlugNetItem *item)
{
  g_clear_pointer (&item->packet.setup, plug_setup_unref);
  g_bytes_unref (item->packet.data);
  g_free (item);
}
