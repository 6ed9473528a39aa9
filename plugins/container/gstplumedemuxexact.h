/* What plumedemux does with `exact`. It gives back the file that an exact .plm stores, and gives
 * any other .plm as the samples that would store it. */
#pragma once

#include "gstplumedemuxtask.h"

void gst_plume_demux_class_add_exact_template (GstElementClass *klass);

/* In place of gst_plume_demux_loop(). It does all the work, and then pauses the task. */
void gst_plume_demux_run_exact (GstPlumeDemux *self);
