/* What reaches plugmerge: frames, events and seeks. */
#pragma once

#include "gstplugmergeoutput.h"

GstFlowReturn gst_plug_merge_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer);
gboolean gst_plug_merge_sink_event (GstPad *pad, GstObject *parent, GstEvent *event);
gboolean gst_plug_merge_src_event (GstPad *pad, GstObject *parent, GstEvent *event);

/* With the element's lock held. */
void gst_plug_merge_input_reset (GstPlugMergeInput *input);
