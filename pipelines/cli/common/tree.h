/* Listing all that a folder holds, hidden or not, without following links. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

typedef enum {
  CLI_TREE_FILE,
  CLI_TREE_FOLDER,
  CLI_TREE_LINK,
  CLI_TREE_SPECIAL,    /* a pipe, socket or device */
  CLI_TREE_UNREADABLE, /* what cannot be examined, or a folder that cannot be listed */
} CliTreeKind;

typedef struct _CliTreeEntry CliTreeEntry;

struct _CliTreeEntry {
  CliTreeKind kind;
  char *path;
  char *relative; /* to the root. That is "" for the root itself or, unless a folder, its name. */
  const CliTreeEntry *parent; /* NULL for the root */
  struct stat status;
  int fault;            /* the errno of one that is unreadable */
  gboolean is_followed; /* a link under the root, listed as the folder that it leads to */
  gboolean is_mirrored; /* a folder whose counterpart gets its time and mode: see mirror.h */
};

/* Returns a CliTreeEntry for @root, which is followed if it is a link, and for all that is under
 * it. A folder comes before what it holds, and that is in the order of the names' bytes. The folder
 * @skipped, which may be NULL, is left out if it is under @root. An interruption cuts it short. */
GPtrArray *cli_tree_list (const char *root, const char *skipped);

/* The same, but it follows each link to a folder whose relative path is in the set @followed. */
GPtrArray *cli_tree_list_following (const char *root, GHashTable *followed);

/* Whether two entries are one file, under whatever names. */
gboolean cli_tree_entry_is_same (const CliTreeEntry *a, const CliTreeEntry *b);

/* A table whose keys are entries, and are equal if they are one file. It owns nothing. */
GHashTable *cli_tree_table_new (void);

/* Fails for a special or unreadable entry. The error does not name it. */
gboolean cli_tree_entry_check (const CliTreeEntry *entry, GError **error);

/* Fails if it is no longer as it was listed. The error does not name it. */
gboolean cli_tree_entry_check_unchanged (const CliTreeEntry *entry, GError **error);

/* Whether two paths lead to one folder. */
gboolean cli_is_same_folder (const char *a, const char *b);
