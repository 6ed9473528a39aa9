/* A rig, measured in a few poses. Its nodes are numbered depth first, so that those below a node
 * follow it. Only find.c and pins.c deal in the header's own numbers. */
#pragma once

#include "model/clip.h"
#include "model/space.h"
#include "rig/find/names.h"

#define PLUG_SURVEY_MAX_POSES 31

typedef struct {
  int in_header;
  int parent;
  int end; /* one past the last node below it */
  guint depth;
  PlugNodeName name;
  gboolean turns;    /* it has a rotation property */
  gboolean slides;   /* it has a translation property */
  gboolean is_taken; /* by a figure that was found before */

  double length; /* from its parent */
  double reach;  /* along the longest way down from it */
  /* Nodes that sit on their parent make one joint with it. This is the joint's first node. */
  int joint;
  guint height;         /* in joints, down to the farthest */
  gboolean has_fingers; /* kept in the first node of a joint */
} PlugSurveyNode;

typedef struct {
  const PlugHeader *header;
  PlugSurveyNode *nodes;
  int n_nodes;
  int *from_header; /* the number here of each of the header's nodes */
  guint n_poses;    /* at least 1. Pose number @n_poses is the rest pose. */
  PlugVec *places;  /* pose after pose */
} PlugSurvey;

/* @motion may be NULL. @header must outlive the result. */
PlugSurvey *plug_survey_new (PlugHeader *header, const PlugClip *motion);
void plug_survey_free (PlugSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugSurvey, plug_survey_free)

#define PLUG_FOR_CHILDREN(child, survey, node) \
  for (int child = (node) + 1; (child) < (survey)->nodes[node].end; \
       (child) = (survey)->nodes[child].end)

static inline PlugVec
plug_survey_place (const PlugSurvey *survey, guint pose, int node)
{
  return survey->places[(gsize) pose * survey->n_nodes + node];
}

/* Whether @node is @top or below it. FALSE if either is PLUG_NONE. */
static inline gboolean
plug_survey_carries (const PlugSurvey *survey, int top, int node)
{
  return top != PLUG_NONE && node >= top && node < survey->nodes[top].end;
}

static inline gboolean
plug_survey_in_line (const PlugSurvey *survey, int a, int b)
{
  return plug_survey_carries (survey, a, b) || plug_survey_carries (survey, b, a);
}

/* Whether nothing in its name speaks against @node being a bone. */
static inline gboolean
plug_survey_may_be_bone (const PlugSurvey *survey, int node)
{
  return !survey->nodes[node].is_taken &&
      !(survey->nodes[node].name.flags & (PLUG_NAME_HELPER | PLUG_NAME_ACCESSORY | PLUG_NAME_TIP));
}

static inline gboolean
plug_survey_is_named (const PlugSurvey *survey, int node, PlugPart part, int side)
{
  return survey->nodes[node].name.part == part && survey->nodes[node].name.side == side &&
      plug_survey_may_be_bone (survey, node);
}

static inline gboolean
plug_survey_deforms (const PlugSurvey *survey, int node)
{
  return (survey->nodes[node].name.flags & PLUG_NAME_DEFORMS) != 0;
}

static inline gboolean
plug_survey_has_fingers (const PlugSurvey *survey, int node)
{
  return survey->nodes[survey->nodes[node].joint].has_fingers;
}

static inline const char *
plug_survey_label (const PlugSurvey *survey, int node)
{
  return survey->header->nodes[survey->nodes[node].in_header].label;
}

/* The lowest node that carries both, or PLUG_NONE. */
int plug_survey_find_fork (const PlugSurvey *survey, int a, int b);

/* Fills @joints with the next joints below @node, the farthest reaching first. Returns how many. */
guint plug_survey_list_joints (const PlugSurvey *survey, int node, int *joints, guint max_joints);

/* A unit vector, or zero if the two are in one place. */
PlugVec plug_survey_direction (const PlugSurvey *survey, guint pose, int from, int to);

/* The median over the poses. The second is from the middle of @a and @b to that of @c and @d. */
double plug_survey_distance (const PlugSurvey *survey, int a, int b);
double plug_survey_distance_of_middles (const PlugSurvey *survey, int a, int b, int c, int d);

/* How much that distance varies, as a fraction of it. It is 0 along a bone. */
double plug_survey_stretch (const PlugSurvey *survey, int a, int b);
