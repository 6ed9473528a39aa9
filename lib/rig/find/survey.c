#include "rig/find/survey.h"

#include "model/pose.h"

/* A very large rig is measured in fewer poses. */
#define MAX_PLACES 500000
/* Farther than this, a place counts as not measured. */
#define MAX_COORDINATE 1e12
/* A node sits on its parent if it is nearer than this fraction of the parent's reach. */
#define SAME_PLACE 0.005
#define MAX_BRANCHES 12

static void
number_depth_first (PlugSurvey *survey, const PlugPose *pose)
{
  g_autofree int *sizes = g_new0 (int, survey->n_nodes + 1);
  g_autofree int *next_child = g_new (int, survey->n_nodes + 1);
  int next_root = 0;

  for (int i = survey->n_nodes; i-- > 0;) {
    guint node = pose->order[i];

    sizes[node]++;
    if (pose->parents[node] != PLUG_NONE)
      sizes[pose->parents[node]] += sizes[node];
  }
  for (int i = 0; i < survey->n_nodes; i++) {
    int node = (int) pose->order[i], parent = pose->parents[node];
    int *next = parent != PLUG_NONE ? &next_child[parent] : &next_root;
    int number = *next;

    *next += sizes[node];
    next_child[node] = number + 1;
    survey->from_header[node] = number;
    survey->nodes[number] = (PlugSurveyNode){
      .in_header = node,
      .parent = parent != PLUG_NONE ? survey->from_header[parent] : PLUG_NONE,
      .end = number + sizes[node],
      .depth = parent != PLUG_NONE ? survey->nodes[survey->from_header[parent]].depth + 1 : 0,
      .turns = survey->header->nodes[node].rotation != PLUG_NONE,
      .slides = survey->header->nodes[node].translation != PLUG_NONE,
    };
  }
}

static void
add_pose (PlugSurvey *survey, guint number, PlugPose *pose, const float *frame)
{
  plug_pose_update (pose, frame);
  for (int node = 0; node < survey->n_nodes; node++) {
    PlugVec place = pose->world[survey->nodes[node].in_header].origin;

    survey->places[(gsize) number * survey->n_nodes + node] =
        plug_vec_length (place) < MAX_COORDINATE ? place : (PlugVec){ 0, 0, 0 };
  }
}

static gboolean
sits_on_parent (const PlugSurvey *survey, int node)
{
  const PlugSurveyNode *self = &survey->nodes[node];

  if (self->parent == PLUG_NONE)
    return FALSE;

  const PlugSurveyNode *parent = &survey->nodes[self->parent];

  return self->length <= SAME_PLACE * parent->reach ||
      (self->end == node + 1 && self->length <= SAME_PLACE * parent->length);
}

static double
get_span (const PlugSurvey *survey, int node)
{
  return survey->nodes[node].length + survey->nodes[node].reach;
}

/* Three long branches of about one size, or four short ones, whatever else the hand holds. */
static gboolean
branches_as_a_hand (const PlugSurvey *survey, int node)
{
  int joints[MAX_BRANCHES];
  guint n_joints = plug_survey_list_joints (survey, node, joints, MAX_BRANCHES);

  for (guint first = 0; first < n_joints; first++) {
    guint n_short = 0, n_long = 0;

    for (guint i = first;
         i < n_joints && get_span (survey, joints[i]) > get_span (survey, joints[first]) / 2; i++) {
      n_short += survey->nodes[joints[i]].height > 0;
      n_long += survey->nodes[joints[i]].height > 1;
    }
    if (n_long >= 3 || n_short >= 4)
      return TRUE;
  }
  return FALSE;
}

static void
measure (PlugSurvey *survey)
{
  PlugSurveyNode *nodes = survey->nodes;

  for (int node = survey->n_nodes; node-- > 0;) {
    int parent = nodes[node].parent;

    if (parent != PLUG_NONE) {
      nodes[node].length = plug_survey_distance (survey, parent, node);
      nodes[parent].reach = MAX (nodes[parent].reach, nodes[node].length + nodes[node].reach);
    }
  }
  for (int node = 0; node < survey->n_nodes; node++)
    nodes[node].joint = sits_on_parent (survey, node) ? nodes[nodes[node].parent].joint : node;
  for (int node = survey->n_nodes; node-- > 0;) {
    PlugSurveyNode *self = &nodes[node];
    gboolean is_joint = self->joint == node;

    self->has_fingers = is_joint && branches_as_a_hand (survey, node);
    if (self->parent != PLUG_NONE)
      nodes[self->parent].height = MAX (nodes[self->parent].height, self->height + is_joint);
  }
}

PlugSurvey *
plug_survey_new (PlugHeader *header, const PlugClip *motion)
{
  PlugSurvey *survey = g_new0 (PlugSurvey, 1);
  g_autoptr (PlugPose) pose = plug_pose_new (header);
  g_autofree PlugNodeName *names = plug_node_names_read (header);
  guint n_frames = motion != NULL ? motion->n_frames : 0;
  guint most_poses = MIN (PLUG_SURVEY_MAX_POSES, MAX_PLACES / (header->n_nodes + 1));

  survey->header = header;
  survey->n_nodes = (int) header->n_nodes;
  survey->n_poses = MAX (1, MIN (n_frames, most_poses));
  survey->nodes = g_new0 (PlugSurveyNode, header->n_nodes + 1);
  survey->from_header = g_new (int, header->n_nodes + 1);
  survey->places = g_new (PlugVec, (gsize) (survey->n_poses + 1) * header->n_nodes + 1);

  if (n_frames > 0)
    plug_pose_update_hierarchy (pose, plug_clip_frame (motion, n_frames / 2));
  number_depth_first (survey, pose);
  for (int node = 0; node < survey->n_nodes; node++)
    survey->nodes[node].name = names[survey->nodes[node].in_header];
  for (guint i = 0; i < survey->n_poses; i++) {
    guint frame = (guint) ((i + 0.5) * n_frames / survey->n_poses);

    add_pose (survey, i, pose, n_frames > 0 ? plug_clip_frame (motion, frame) : header->defaults);
  }
  add_pose (survey, survey->n_poses, pose, header->defaults);
  measure (survey);
  return survey;
}

void
plug_survey_free (PlugSurvey *survey)
{
  g_free (survey->nodes);
  g_free (survey->from_header);
  g_free (survey->places);
  g_free (survey);
}

int
plug_survey_find_fork (const PlugSurvey *survey, int a, int b)
{
  while (a != PLUG_NONE && !plug_survey_carries (survey, a, b))
    a = survey->nodes[a].parent;
  return a;
}

guint
plug_survey_list_joints (const PlugSurvey *survey, int node, int *joints, guint max_joints)
{
  guint n_joints = 0;

  for (int below = node + 1; below < survey->nodes[node].end;) {
    if (survey->nodes[below].joint != below) {
      below++;
      continue;
    }

    guint at = n_joints;

    for (; at > 0 && get_span (survey, joints[at - 1]) < get_span (survey, below); at--) {
      if (at < max_joints)
        joints[at] = joints[at - 1];
    }
    if (at < max_joints)
      joints[at] = below;
    n_joints = MIN (n_joints + 1, max_joints);
    below = survey->nodes[below].end;
  }
  return n_joints;
}

PlugVec
plug_survey_direction (const PlugSurvey *survey, guint pose, int from, int to)
{
  return plug_vec_direction (
      plug_survey_place (survey, pose, from), plug_survey_place (survey, pose, to));
}

static void
sort_distances (const PlugSurvey *survey, int a, int b, int c, int d, double *sorted)
{
  for (guint pose = 0; pose < survey->n_poses; pose++) {
    const PlugVec *places = &survey->places[(gsize) pose * survey->n_nodes];
    PlugVec twice = plug_vec_subtract (
        plug_vec_add (places[a], places[b]), plug_vec_add (places[c], places[d]));
    double distance = plug_vec_length (twice) / 2;
    guint at = pose;

    for (; at > 0 && sorted[at - 1] > distance; at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = distance;
  }
}

double
plug_survey_distance_of_middles (const PlugSurvey *survey, int a, int b, int c, int d)
{
  double sorted[PLUG_SURVEY_MAX_POSES] = { 0 };

  sort_distances (survey, a, b, c, d, sorted);
  return sorted[survey->n_poses / 2];
}

double
plug_survey_distance (const PlugSurvey *survey, int a, int b)
{
  return plug_survey_distance_of_middles (survey, a, a, b, b);
}

double
plug_survey_stretch (const PlugSurvey *survey, int a, int b)
{
  double sorted[PLUG_SURVEY_MAX_POSES] = { 0 };
  guint n_outliers = survey->n_poses / 10;

  sort_distances (survey, a, a, b, b, sorted);

  double longest = sorted[survey->n_poses - 1 - n_outliers];

  return longest > 0 ? 1 - sorted[n_outliers] / longest : 0;
}
