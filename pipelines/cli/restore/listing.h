/* Finding what some archives hold, and where each thing goes. */
#pragma once

#include "common/workers.h"
#include "restore/item.h"

typedef struct {
  GPtrArray *items; /* of CliItem, in the same order for every shard: a folder before its own */
  GPtrArray *trees; /* the listing of each input */
} CliListing;

/* Finds the products of @items, or their faults. This reads the top or the index of every .plm, so
 * that all shards see the same clashes. */
gboolean cli_items_examine (const GPtrArray *items, const CliShare *share, GError **error);

/* Lists and examines the items of @inputs. */
gboolean cli_listing_init (
    CliListing *listing, GStrv inputs, const char *out_dir, const CliShare *share, GError **error);
void cli_listing_clear (CliListing *listing);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliListing, cli_listing_clear)
