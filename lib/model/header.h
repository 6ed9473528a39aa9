/* The inside of a header. Fields may be read freely, and written until the header is sealed. */
#pragma once

#include <plug/header.h>

/* Limits on the error of a frame. Both 0 means that every bit is kept. */
typedef struct {
  double tolerance; /* of a scalar */
  double distance;  /* metres, in world space: see model/difference.h */
} PlugBound;

typedef struct {
  const char *name; /* may be empty, and need not be unique */
  const char *id;   /* identifies the node across headers; if NULL, the label does */
  int parent;       /* may come later in the header */
  PlugTransform rest;

  /* Set by sealing. */
  const char *label; /* unique: the name, NAME#2 for a second of that name, or else the id */
  /* The indices of its properties, or PLUG_NONE. The last two are the discrete properties `active`
   * and `parent`; the value of `parent` is a node's index in the same header, or -1. */
  int translation;
  int rotation;
  int scale;
  int active;
  int moving_parent;
} PlugNode;

typedef struct {
  const char *name; /* "translation", "rotation" or "scale" for those kinds */
  PlugKind kind;
  int node;
  float default_value; /* scalar and discrete kinds only */
  /* For a rotation about one or two axes only: those axes, outermost first, as "zx". Codecs add no
   * motion about any other. Empty for a free rotation. */
  char axes[3];

  /* Set by sealing. */
  const char *label; /* unique among the properties of its node: the name, or NAME#2 */
  guint offset;      /* of its first value in a frame */
} PlugProperty;

/* One of the alternatives in a group. */
typedef struct {
  const char *group;
  const char *name;
  GStrv properties; /* names, which need not be in the header */
} PlugSet;

struct _PlugHeader {
  const char *name;
  guint player_id; /* 0 if there is none */
  guint rate_n;    /* 0 if there is no nominal rate */
  guint rate_d;
  PlugBound bound;     /* how far frames may be from their source: the sum over every coding */
  gboolean is_master;  /* decoded from a lossless coding, so that edits should be lossless too */
  GBytes *codec_setup; /* owned, or NULL; set by an encoder for its decoder */

  /* These arrays are reallocated when they grow. */
  PlugNode *nodes;
  guint n_nodes;
  PlugProperty *properties;
  guint n_properties;
  PlugSet *sets; /* those of one group are adjacent */
  guint n_sets;
  GTree *metadata; /* strings by key */

  /* Set by sealing. */
  guint n_values;  /* in a frame */
  float *defaults; /* the frame in which nothing has moved */
  guint *order;    /* node indices, parents at rest before their children */
  gboolean has_moving_parents;
  gboolean was_z_up; /* the source had Z up: see model/up-axis.h */
  GBytes *bytes;

  /* Private. */
  gatomicrefcount references;
  GStringChunk *strings;
};

static inline guint
plug_kind_width (PlugKind kind)
{
  return kind == PLUG_KIND_ROTATION ? 4 : kind >= PLUG_KIND_TRANSLATION ? 3 : 1;
}

static inline gboolean
plug_kind_is_motion (PlugKind kind)
{
  return kind >= PLUG_KIND_TRANSLATION;
}

static inline gboolean
plug_bound_is_lossless (PlugBound bound)
{
  return bound.tolerance == 0 && bound.distance == 0;
}

/* The bound of frames that were within @a of their source, and are coded again within @b. */
static inline PlugBound
plug_bound_add (PlugBound a, PlugBound b)
{
  return (PlugBound){ a.tolerance + b.tolerance, a.distance + b.distance };
}

const char *plug_kind_name (PlugKind kind);

/* Returns a copy of @text, made valid UTF-8, that lives as long as @header. For setting `name` and
 * a node's `id`. */
const char *plug_header_keep_string (PlugHeader *header, const char *text);

void plug_header_add_set (
    PlugHeader *header, const char *group, const char *name, const char *const *properties);

/* These add a copy of an item of another header, under a parent or node of this one. */
int plug_header_add_node_like (PlugHeader *header, const PlugNode *model, int parent);
int plug_header_add_property_like (PlugHeader *header, const PlugProperty *model, int node);

/* Both return an unsealed header. The first has everything but the nodes and properties. */
PlugHeader *plug_header_copy_empty (const PlugHeader *header);
PlugHeader *plug_header_copy (const PlugHeader *header);

/* The rest need a sealed header. */

gboolean plug_header_equal (const PlugHeader *a, const PlugHeader *b);

/* Whether they have the same nodes in the same order, with the same parents and rest poses. */
gboolean plug_header_has_same_nodes (const PlugHeader *a, const PlugHeader *b);

/* The time between frames at the nominal rate in nanoseconds, or 0. */
guint64 plug_header_frame_duration (const PlugHeader *header);

/* The labels from the root down to @node, joined by "/". */
char *plug_header_dup_node_path (const PlugHeader *header, int node);

/* What users call a property: "JawOpen", or for one of a node "Hips.rotation". */
char *plug_header_dup_property_name (const PlugHeader *header, int property);

/* Fails if the header has properties from two sets of one group. Whatever codes, stores, sends or
 * exports a stream checks this; sources do not, so that a filter can choose between the sets. */
gboolean plug_header_check_groups (const PlugHeader *header, GError **error);

/* How many properties are of @kind, and how many are not the motion of a node. */
guint plug_header_count_kind (const PlugHeader *header, PlugKind kind);
#define plug_header_count_non_motion(header) \
  (plug_header_count_kind (header, PLUG_KIND_SCALAR) + \
      plug_header_count_kind (header, PLUG_KIND_DISCRETE))

/* FALSE for "rotation", "active" and the like, which any node may have. */
gboolean plug_header_has_own_name (const PlugHeader *header, int index);
