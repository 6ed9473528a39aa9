/* Made-up motion for tests and demonstrations. A frame depends on its time alone. */
#pragma once

#include "model/header.h"

typedef enum {
  PLUG_PATTERN_AVATAR,
  PLUG_PATTERN_FACE,
  PLUG_PATTERN_OBJECTS,
} PlugPatternKind;

typedef struct _PlugPattern PlugPattern;

/* @n_objects, which is at most PLUG_MAX_NODES, matters to PLUG_PATTERN_OBJECTS only. */
PlugPattern *plug_pattern_new (PlugPatternKind kind, guint n_objects, guint rate_n, guint rate_d);
void plug_pattern_free (PlugPattern *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugPattern, plug_pattern_free)

PlugHeader *plug_pattern_get_header (const PlugPattern *pattern);
void plug_pattern_fill (const PlugPattern *pattern, double seconds, float *frame);
