/* Preloaded, this stands in for a stuck element or disk. While there is a file called stall-NAME,
 * an element of that factory blocks when it pushes a buffer. So does fsync() for stall-fsync. */
#include <dlfcn.h>
#include <gst/gst.h>
#include <stdio.h>
#include <unistd.h>

static void
stall_if_asked (const char *name)
{
  char path[256];

  snprintf (path, sizeof path, "stall-%s", name);
  while (access (path, F_OK) == 0)
    usleep (10000);
}

int
fsync (int fd)
{
  int (*next) (int) = dlsym (RTLD_NEXT, "fsync");

  stall_if_asked ("fsync");
  return next (fd);
}

GstFlowReturn
gst_pad_push (GstPad *pad, GstBuffer *buffer)
{
  GstFlowReturn (*next) (GstPad *, GstBuffer *) = dlsym (RTLD_NEXT, "gst_pad_push");
  GstElement *element = GST_PAD_PARENT (pad);

  if (GST_IS_ELEMENT (element) && gst_element_get_factory (element) != NULL)
    stall_if_asked (GST_OBJECT_NAME (gst_element_get_factory (element)));
  return next (pad, buffer);
}
