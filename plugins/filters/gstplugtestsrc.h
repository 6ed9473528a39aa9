#pragma once

#include <gst/base/gstpushsrc.h>

G_BEGIN_DECLS

#define GST_TYPE_PLUG_TEST_SRC (gst_plug_test_src_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugTestSrc, gst_plug_test_src, GST, PLUG_TEST_SRC, GstPushSrc)

GST_ELEMENT_REGISTER_DECLARE (plugtestsrc);

G_END_DECLS
