/* Finding the files of a batch. */
#pragma once

#include "convert/settings.h"

typedef struct {
  char *input;
  char *output;        /* under --out-dir, at the path that the input has under its folder */
  char *fault;         /* why it cannot be converted, or NULL */
  gboolean is_foreign; /* another program's JSON, which is passed over */
} CliEntry;

/* Returns this shard's CliEntry items, in an order that is the same on every machine. */
GPtrArray *cli_list_archive (const CliSettings *settings, const CliFormat *format, GError **error);
