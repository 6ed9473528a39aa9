/* One entry of an archive, and what restoring it gives. */
#pragma once

#include "base/containers.h"
#include "common/tree.h"
#include "convert/format.h"
#include "formats/markers/variant.h"

typedef enum {
  CLI_ITEM_FOLDER,
  CLI_ITEM_COPY,  /* a file that is not a .plm, or a link */
  CLI_ITEM_EXACT, /* a .plm that stores a file */
  CLI_ITEM_TAKE,  /* any other .plm */
} CliItemKind;

/* A file that an item gives. Only @path and @remark are for all kinds of item. */
typedef struct {
  char *path;
  char *remark; /* how it falls short of the original, for a warning; or NULL */

  guint source;            /* its place among the take's sources */
  const CliFormat *format; /* NULL for a copy of the .plm itself */
  char *variant;           /* as in a PlugTrace */
  GStrv streams;           /* their names */
  gboolean is_edited;
  const PlugMarkerVariant *markers; /* if it is a marker table, and not in @format */
} CliProduct;

typedef struct {
  CliTreeEntry *entry;
  CliItemKind kind;
  char *folder;        /* in which its products go */
  GPtrArray *products; /* of CliProduct */
  char *fault;         /* why it cannot be restored, or NULL */
  char *clash;         /* if that is a name that something else has too: a clause that says so */
} CliItem;

/* What became of some files. */
typedef struct {
  guint n_exact;
  guint n_lossy;
  guint n_copied;
  guint n_skipped;
  guint n_failed;
} CliTally;

CliItem *cli_item_new (CliTreeEntry *entry, const char *folder);
void cli_item_free (CliItem *item);

/* @name has no folder. */
CliProduct *cli_item_add_product (CliItem *item, const char *name);

/* Adds a clause to its remark. */
void cli_product_remark (CliProduct *product, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Whether a name that a .plm stores can only mean a file in the folder that it is put in. @name may
 * be NULL. A backslash separates folders on Windows and its network shares. */
gboolean cli_name_is_safe (const char *name);

/* The item's own name without ".plm", which is never empty, "." or "..". */
char *cli_item_dup_stem (const CliItem *item);

/* Prints @message, unless the command was interrupted, and counts it. */
void cli_item_fail (const CliItem *item, const char *message, CliTally *tally);

/* Sets the error for an item that has lost data, and returns FALSE. @faults are strings. If it has
 * frames or audio left, the error gives the command that salvages them. */
gboolean cli_item_fail_as_damaged (
    const CliItem *item, const GPtrArray *faults, const char *lost, GError **error);
