#include "network.h"

static void
clear_flight (gpointer flight)
{
  g_bytes_unref (((Flight *) flight)->data);
}

Network *
network_new (PlugReceiverSettings settings)
{
  Network *network = g_new0 (Network, 1);

  if (settings.latency == 0)
    settings.latency = LATENCY;
  network->receiver = plug_receiver_new (&settings, NULL);
  network->flights = g_array_new (FALSE, FALSE, sizeof (Flight));
  g_array_set_clear_func (network->flights, clear_flight);
  network->items = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_net_item_free);
  return network;
}

void
network_free (Network *network)
{
  plug_receiver_free (network->receiver);
  g_array_unref (network->flights);
  g_ptr_array_unref (network->items);
  g_free (network);
}

void
network_add (Network *network, const void *data, gsize size, guint16 port, guint64 arrival)
{
  Flight flight = { g_bytes_new (data, size), port, arrival };

  g_array_append_val (network->flights, flight);
}

static int
compare_arrivals (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Flight *) a)->arrival;
  guint64 second = ((const Flight *) b)->arrival;

  return (first > second) - (first < second);
}

static void
wait_until (Network *network, guint64 time)
{
  for (guint64 deadline; (deadline = plug_receiver_get_deadline (network->receiver)) <= time;) {
    network->now = MAX (network->now, deadline);
    plug_receiver_advance (network->receiver, network->now);
    if (plug_receiver_get_deadline (network->receiver) <= network->now)
      ck_abort_msg ("the receiver would spin at %" G_GUINT64_FORMAT, network->now);
  }
  network->now = time;
  for (PlugNetItem *item; (item = plug_receiver_pop (network->receiver)) != NULL;)
    g_ptr_array_add (network->items, item);
}

void
network_run (Network *network, guint64 time)
{
  guint n_arrived = 0;

  g_array_sort (network->flights, compare_arrivals);
  for (; n_arrived < network->flights->len; n_arrived++) {
    const Flight *flight = &g_array_index (network->flights, Flight, n_arrived);

    if (flight->arrival > time)
      break;
    wait_until (network, flight->arrival);
    plug_receiver_add (network->receiver, g_bytes_get_data (flight->data, NULL),
        g_bytes_get_size (flight->data), &(PlugAddress){ .port = flight->port }, flight->arrival);
  }
  g_array_remove_range (network->flights, 0, n_arrived);
  wait_until (network, time);
}

static gboolean
is_motion_of (const PlugNetItem *item, guint player_id)
{
  return !item->is_voice && (player_id == 0 || item->player_id == player_id);
}

GPtrArray *
network_get_items (const Network *network, guint player_id, PlugNetItemKind kind)
{
  GPtrArray *items = g_ptr_array_new ();

  for (guint i = 0; i < network->items->len; i++) {
    PlugNetItem *item = network->items->pdata[i];

    if (item->kind == kind && is_motion_of (item, player_id))
      g_ptr_array_add (items, item);
  }
  return items;
}

float
first_value (const PlugNetItem *item)
{
  const PlugHeader *header = item->packet.setup->header;
  const float *values = g_bytes_get_data (item->packet.data, NULL);

  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (g_str_equal (property->name, "JawOpen") || g_str_equal (property->name, "shape0"))
      return values[property->offset];
  }
  ck_abort_msg ("the frame has no such value");
  return 0;
}

void
assert_counts (const Network *network, guint player_id, guint first, guint last)
{
  g_autoptr (GPtrArray) frames = network_get_items (network, player_id, PLUG_NET_DATA);

  ck_assert_uint_eq (frames->len, last - first + 1);
  for (guint i = 0; i < frames->len; i++)
    ck_assert_float_eq (first_value (frames->pdata[i]), (float) (first + i));
  check_timeline (network, player_id);
}

guint64
check_timeline (const Network *network, guint player_id)
{
  guint64 position = 0;
  guint64 in_gaps = 0;

  for (guint i = 0; i < network->items->len; i++) {
    const PlugNetItem *item = network->items->pdata[i];

    if (!is_motion_of (item, player_id) || item->kind > PLUG_NET_GAP || item->is_late)
      continue;
    ck_assert_uint_ge (item->packet.time, position);
    position = item->packet.time + (item->kind == PLUG_NET_GAP ? item->packet.duration : 1);
    in_gaps += item->kind == PLUG_NET_GAP ? item->packet.duration : 0;
  }
  return in_gaps;
}

static void
launch (const guint8 *data, gsize size, gpointer user_data)
{
  Peer *peer = user_data;

  ck_assert_uint_le (size, 1200);
  for (guint i = 0; i < peer->n_copies; i++)
    network_add (peer->network, data, size, peer->port, peer->now + peer->delay);
}

PlugHeader *
scalars_header (guint n_scalars)
{
  PlugHeader *header = plug_header_new ("test");

  plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  for (guint i = 1; i < n_scalars; i++) {
    g_autofree char *name = g_compute_checksum_for_data (G_CHECKSUM_MD5, (guchar *) &i, sizeof i);

    plug_header_add_value (header, name, PLUG_KIND_SCALAR, PLUG_NONE, 0);
  }
  return sealed (header);
}

Peer *
peer_new (Network *network, PlugSenderSettings settings, guint16 port)
{
  g_autoptr (PlugHeader) header = scalars_header (1);
  Peer *peer = g_new (Peer, 1);

  *peer = (Peer){ .network = network, .port = port, .n_copies = 1 };
  peer->sender = plug_sender_new (&settings, launch, peer, NULL);
  peer_set_header (peer, PLUG_ENCODING_RAW, header);
  return peer;
}

void
peer_free (Peer *peer)
{
  plug_sender_free (peer->sender);
  plug_setup_unref (peer->setup);
  g_free (peer);
}

void
peer_set_header (Peer *peer, PlugEncoding encoding, PlugHeader *header)
{
  g_clear_pointer (&peer->setup, plug_setup_unref);
  peer->setup = plug_setup_new (encoding, header);
  ck_assert (plug_sender_set_setup (peer->sender, peer->setup, NULL));
}

void
peer_send_values (Peer *peer, guint64 time, const float *values)
{
  g_autoptr (GBytes) data =
      values != NULL ? g_bytes_new (values, peer->setup->header->n_values * sizeof (float)) : NULL;
  PlugPacket item = { .time = time + peer->clock_offset, .data = data };

  peer->now = time;
  ck_assert (plug_sender_send (peer->sender, &item, NULL));
}

void
peer_count (Peer *peer, guint first, guint last)
{
  guint n_values = peer->setup->header->n_values;
  g_autofree float *values = g_new (float, n_values);

  for (guint number = first; number <= last; number++) {
    for (guint i = 0; i < n_values; i++)
      values[i] = (float) number;
    peer_send_values (peer, number * STEP, values);
  }
}
