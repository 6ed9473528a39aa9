/* A hash table that holds indices in place of pointers, so that it is quick to copy. */
#include "codec/header/followers.h"

#include <string.h>

#define BUCKET_BITS 15
#define FIRST_ROOM (1 << 15)

typedef struct {
  guint32 context;
  guint32 next;  /* in its bucket. List 0 is not used, and ends the chain. */
  guint32 start; /* among the items. It has room up to the next power of two. */
  guint16 n_items;
  guint16 total;
} List;

struct _PlugFollowerTable {
  guint32 buckets[1 << BUCKET_BITS];
  List *lists;
  PlugFollower *items;
  guint n_lists, list_room;
  guint n_items, item_room;
};

PlugFollowerTable *
plug_follower_table_new (void)
{
  PlugFollowerTable *table = g_new0 (PlugFollowerTable, 1);

  table->list_room = table->item_room = FIRST_ROOM;
  table->lists = g_new0 (List, table->list_room);
  table->items = g_new (PlugFollower, table->item_room);
  table->n_lists = 1;
  return table;
}

PlugFollowerTable *
plug_follower_table_copy (const PlugFollowerTable *table)
{
  PlugFollowerTable *copy = g_memdup2 (table, sizeof *table);

  copy->lists = g_new (List, table->list_room);
  copy->items = g_new (PlugFollower, table->item_room);
  memcpy (copy->lists, table->lists, table->n_lists * sizeof (List));
  memcpy (copy->items, table->items, table->n_items * sizeof (PlugFollower));
  return copy;
}

void
plug_follower_table_free (PlugFollowerTable *table)
{
  g_free (table->lists);
  g_free (table->items);
  g_free (table);
}

PlugFollowers
plug_follower_table_find (PlugFollowerTable *table, guint32 context)
{
  guint32 *bucket = &table->buckets[context >> (32 - BUCKET_BITS)];
  guint32 index = *bucket;

  while (index != 0 && table->lists[index].context != context)
    index = table->lists[index].next;
  if (index == 0) {
    if (table->n_lists == table->list_room)
      table->lists = g_renew (List, table->lists, table->list_room *= 2);
    index = table->n_lists++;
    table->lists[index] = (List){ .context = context, .next = *bucket };
    *bucket = index;
  }

  const List *list = &table->lists[index];

  return (PlugFollowers){ table->items + list->start, list->n_items, list->total, index };
}

/* Moves a full list to where it has twice the room. */
static void
grow (PlugFollowerTable *table, List *list)
{
  guint start = table->n_items;

  table->n_items += MAX (2U * list->n_items, 1);
  if (table->n_items > table->item_room)
    table->items = g_renew (PlugFollower, table->items, table->item_room *= 2);
  for (guint i = 0; i < list->n_items; i++)
    table->items[start + i] = table->items[list->start + i];
  list->start = start;
}

void
plug_follower_table_add (PlugFollowerTable *table, const PlugFollowers *followers, guint8 byte)
{
  List *list = &table->lists[followers->list];
  PlugFollower *items = table->items + list->start;
  PlugFollower moving = { byte, 1 };

  /* It goes to the front, and each one that was ahead of it moves back. */
  list->total++;
  for (guint i = 0; i < list->n_items; i++) {
    PlugFollower next = items[i];

    items[i] = moving;
    if (next.byte == byte) {
      items[0].count += next.count;
      return;
    }
    moving = next;
  }
  if ((list->n_items & (list->n_items - 1)) == 0)
    grow (table, list);
  table->items[list->start + list->n_items++] = moving;
}
