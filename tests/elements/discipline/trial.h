/* A subject's pipeline, and ways to wait for what it does. A hang fails by Check's own timeout. */
#pragma once

#include "../suite.h"
#include "subjects.h"

typedef struct {
  const Subject *subject;
  GstElement *pipeline;
  GstElement *element;
  GstElement *source;
  char *path;        /* of the input file, or NULL */
  GObject *own_port; /* a socket that holds the port to which a lone sender sends */

  GMutex lock;
  GCond changed;
  guint n_buffers; /* at "watch" */
  guint n_caps;    /* likewise */
  gsize n_bytes;   /* at the sink */
  gboolean ended;  /* by EOS or an error */
  char *error;     /* the first */
} Trial;

Trial *trial_new (const Subject *subject, gboolean with_sink);

/* Fails if the pipeline leaves anything behind. */
void trial_free (Trial *trial);

void trial_set_state (Trial *trial, GstState state);

/* Each returns early if the stream ends. */
void trial_wait_for_data (Trial *trial);
void trial_wait_for_caps (Trial *trial, guint n_caps);
void trial_wait_for_end (Trial *trial);

/* Ends the stream as an application would, and waits until it has ended. */
void trial_finish (Trial *trial);

/* Fails if there has been an error. */
void trial_assert_healthy (Trial *trial);
