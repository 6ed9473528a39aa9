/* The programs whose marker tables Plug knows. Each has a file that reads and writes its headings.
 */
#pragma once

#include "formats/markers/section.h"
#include "formats/markers/table.h"

typedef struct {
  const char *title;
  /* Whether a line with these first two cells shows that a file is in this dialect. */
  gboolean (*is_signature) (const char *first, const char *second);
  /* @signature is the index of the first such record. */
  gboolean (*read_headings) (PlugMarkerFile *file, guint signature, GError **error);
  gboolean is_z_up;   /* if the positions do not show otherwise */
  gboolean up_varies; /* many programs write it, each with its own axes */
  PlugMarkerLayout layout;
} PlugMarkerDialect;

extern const PlugMarkerDialect plug_motive_dialect;
extern const PlugMarkerDialect plug_trc_dialect;
extern const PlugMarkerDialect plug_vicon_dialect;

/* Whether @header has something that only Motive's tables give. */
gboolean plug_motive_left_marks (const PlugHeader *header);
