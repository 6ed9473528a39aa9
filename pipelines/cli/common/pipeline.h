/* Building a pipeline from elements, and running it.
 *
 * A step of building that fails is reported by cli_pipeline_start(), and steps that are given its
 * NULL do nothing, so a builder needs no checks of its own.
 */
#pragma once

#include "common/signals.h"

#include <gst/gst.h>

#define CLI_MISSING_ELEMENT "GStreamer has no %s element: install its base and good plugins"

typedef struct _CliPipeline CliPipeline;

struct _CliPipeline {
  GstElement *bin;
  char *subject;       /* see cli_pipeline_set_subject() */
  GError *build_error; /* of the first step of building that failed */

  /* The rest is optional. Hooks are called in the thread that runs the pipeline. */
  gboolean is_quiet; /* print no warnings or notes */
  guint n_threads;   /* for each decoder; 0 for as many as there are cores */
  /* SIGINT and SIGTERM send EOS, where they would otherwise fail the run. A second one fails it if
   * it has not ended 2 s after the first. */
  gboolean finishes_on_signal;
  /* Sees each message first. TRUE means that it has been dealt with, even if it is an error. */
  gboolean (*on_message) (GstMessage *message, gpointer data);
  /* Called about five times a second. */
  void (*on_tick) (gpointer data);
  gpointer data;

  /* Private. */
  GHashTable *said;
  GHookList kept;
  gboolean is_prerolling;
  gboolean has_ended;
};

CliPipeline *cli_pipeline_new (void);

/* Stops it first. */
void cli_pipeline_free (CliPipeline *pipeline);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliPipeline, cli_pipeline_free)

/* Frees @data with the pipeline, once that has stopped. */
void cli_pipeline_keep (CliPipeline *pipeline, gpointer data, GDestroyNotify free_data);

/* Messages from the elements added after this begin with @subject, which is usually a file's name.
 */
void cli_pipeline_set_subject (CliPipeline *pipeline, const char *subject);

/* Does nothing if @element is NULL. */
void cli_element_add_probe (GstElement *element, const char *pad_name, GstPadProbeType type,
    GstPadProbeCallback callback, gpointer data);

/* Puts @preface, which is not copied, ahead of errors from @element or from inside it. */
void cli_element_preface_errors (GstElement *element, const char *preface);

/* Adds an element, with properties as for g_object_set(), and links it after @tail unless that is
 * NULL. The pipeline owns what is returned. */
GstElement *cli_pipeline_append (
    CliPipeline *pipeline, GstElement *tail, const char *factory, ...) G_GNUC_NULL_TERMINATED;

#define cli_pipeline_add(pipeline, ...) cli_pipeline_append (pipeline, NULL, __VA_ARGS__)

/* Adds @element, which is floating, and links it after @tail unless that is NULL. */
GstElement *cli_pipeline_adopt (CliPipeline *pipeline, GstElement *tail, GstElement *element);

/* Links @tail to the pad of @next that has the name or template @pad, or to any if that is NULL. */
void cli_pipeline_link (CliPipeline *pipeline, GstElement *tail, GstElement *next, const char *pad);

/* The same for a pad that has to be set up. Returns a reference to it, or NULL. */
GstPad *cli_pipeline_link_pad (
    CliPipeline *pipeline, GstElement *tail, GstElement *next, const char *pad);

/* Plays until EOS, printing warnings. The first error ends it. The pipeline is left as it is, so
 * that its elements can still be asked for statistics. */
gboolean cli_pipeline_run (CliPipeline *pipeline, GError **error);

/* For a caller that has a loop of its own. The second deals with the messages that are waiting. */
gboolean cli_pipeline_start (CliPipeline *pipeline, GError **error);
gboolean cli_pipeline_check (CliPipeline *pipeline, GError **error);
