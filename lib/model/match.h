/* Finding nodes and properties by the globs and choices that users type. */
#pragma once

#include "model/header.h"

typedef enum {
  PLUG_WANT_NOTHING,
  PLUG_WANT_OWNER, /* only as the owner of some properties */
  PLUG_WANT_POSE,
} PlugWant;

/* Which parts of a header are wanted. */
typedef struct {
  PlugHeader *header;
  PlugWant *nodes;
  gboolean *properties;
} PlugMatch;

/* Selects nothing, or everything. */
PlugMatch *plug_match_new (PlugHeader *header, gboolean everything);
void plug_match_free (PlugMatch *match);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugMatch, plug_match_free)

/* The items of a list that is separated by commas, without blanks. @list may be NULL. */
GStrv plug_split_list (const char *list);

/* Adds what @glob matches, and returns whether it matches anything. A glob has `*` and `?`, and
 * ignores letter case. It is tried on the labels of nodes and of values, on NODE.PROPERTY if it
 * holds a dot, and on the paths of nodes if it holds a slash. A node brings all its properties and
 * its end site, which is a child NODE_End that never moves. A property brings its node. */
gboolean plug_match_add_glob (PlugMatch *match, const char *glob);

/* Takes GROUP=SET, and removes the properties that only the group's other sets have. */
gboolean plug_match_choose (PlugMatch *match, const char *choice, GError **error);

/* The same selection under another header of the stream. */
PlugMatch *plug_match_carry (const PlugMatch *match, PlugHeader *header);

/* Applies a list of globs, or none for everything, and a list of choices. If @strict, a glob that
 * matches nothing or a choice that is not on offer is an error. Two sets of one group always are.
 */
PlugMatch *plug_match_parse (
    PlugHeader *header, const char *globs, const char *choices, gboolean strict, GError **error);
