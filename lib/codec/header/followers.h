/* Which bytes have followed each context, how often, and how lately. */
#pragma once

#include <glib.h>

typedef struct {
  guint8 byte;
  guint16 count;
} PlugFollower;

/* Those of one context. @items lasts until the table is added to. */
typedef struct {
  const PlugFollower *items; /* the latest first */
  guint n_items;
  guint total;  /* of their counts */
  guint32 list; /* where they are in the table */
} PlugFollowers;

typedef struct _PlugFollowerTable PlugFollowerTable;

PlugFollowerTable *plug_follower_table_new (void);
PlugFollowerTable *plug_follower_table_copy (const PlugFollowerTable *table);
void plug_follower_table_free (PlugFollowerTable *table);

PlugFollowers plug_follower_table_find (PlugFollowerTable *table, guint32 context);

/* Counts @byte once more among @followers. */
void plug_follower_table_add (
    PlugFollowerTable *table, const PlugFollowers *followers, guint8 byte);

static inline guint
plug_followers_count (const PlugFollowers *followers, guint8 byte)
{
  for (guint i = 0; i < followers->n_items; i++) {
    if (followers->items[i].byte == byte)
      return followers->items[i].count;
  }
  return 0;
}
