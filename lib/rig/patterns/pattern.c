#include "rig/patterns/pattern.h"

#include "rig/patterns/parts.h"

struct _PlugPattern {
  PlugPatternKind kind;
  PlugHeader *header;
  PlugDrifters *drifters;
};

PlugPattern *
plug_pattern_new (PlugPatternKind kind, guint n_objects, guint rate_n, guint rate_d)
{
  static const char *const names[] = { "avatar", "face", "objects" };
  PlugPattern *pattern = g_new0 (PlugPattern, 1);

  pattern->kind = kind;
  pattern->header = plug_header_new (names[kind]);
  plug_header_set_rate (pattern->header, rate_n, rate_d);
  if (kind == PLUG_PATTERN_AVATAR)
    plug_walk_describe (pattern->header);
  else if (kind == PLUG_PATTERN_FACE)
    plug_talk_describe (pattern->header);
  else
    pattern->drifters = plug_drift_describe (pattern->header, n_objects);
  if (!plug_header_seal (pattern->header, NULL))
    g_warn_if_reached ();
  return pattern;
}

void
plug_pattern_free (PlugPattern *pattern)
{
  plug_header_unref (pattern->header);
  g_free (pattern->drifters);
  g_free (pattern);
}

PlugHeader *
plug_pattern_get_header (const PlugPattern *pattern)
{
  return pattern->header;
}

void
plug_pattern_fill (const PlugPattern *pattern, double seconds, float *frame)
{
  if (pattern->kind == PLUG_PATTERN_AVATAR)
    plug_walk_fill (pattern->header, seconds, frame);
  else if (pattern->kind == PLUG_PATTERN_FACE)
    plug_talk_fill (seconds, frame);
  else
    plug_drift_dsp ()->fill (pattern->drifters, pattern->header->n_nodes, seconds, frame);
}
