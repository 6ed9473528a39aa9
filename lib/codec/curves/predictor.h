/* Per-frame prediction, for noisy channels. The change in each frame is predicted from the
 * channel's own last changes, and from what other channels did around that frame. */
#pragma once

#include "codec/curves/error-model.h"

#define PLUG_MAX_REFERENCES 16

/* Weights are smaller in size than this. */
#define PLUG_WEIGHT_LIMIT 4096
#define PLUG_MAX_COARSENESS 3

#define PLUG_MAX_FIRST_ERROR 31

/* The orders of the codes for a first value, and for the distance of a reference. */
#define PLUG_VALUE_ORDER 5
#define PLUG_DISTANCE_ORDER 2

/* What a reference takes from the other channel's trace. Version 1 has the first three. */
typedef enum {
  PLUG_RESIDUAL_NOW,
  PLUG_RESIDUAL_BEFORE,
  PLUG_RESIDUAL_AFTER,
  PLUG_CHANGE_NOW,
  PLUG_CHANGE_BEFORE,
  PLUG_CHANGE_TWO_BEFORE,
  PLUG_N_REFERENCE_KINDS,
} PlugReferenceKind;

typedef struct {
  guint distance; /* in channels */
  PlugReferenceKind kind;
  gint32 weight;
} PlugReference;

/* A channel of a joint has more terms. The first are the changes of its earlier channels in the
 * same frame, and the rest follow its guides. See joint.h. */
#define PLUG_N_SIBLING_TERMS 2
#define PLUG_N_GUIDE_TERMS 16
#define PLUG_N_JOINT_TERMS (PLUG_N_SIBLING_TERMS + PLUG_N_GUIDE_TERMS)

typedef struct {
  gint32 taps[PLUG_N_TAPS]; /* for the changes 1, 2... frames ago */
  guint n_references;
  PlugReference references[PLUG_MAX_REFERENCES];
  gint32 joint_terms[PLUG_N_JOINT_TERMS];
  guint coarseness;   /* every weight is a multiple of 2 to this power */
  guint first_error;  /* log2 of the size of error expected at the start, in 128ths */
  gboolean has_floor; /* no value is negative */
} PlugPredictor;

/* How many frames back a reference looks. */
static inline int
plug_reference_lag (PlugReferenceKind kind)
{
  static const int lags[PLUG_N_REFERENCE_KINDS] = { 0, 1, -1, 0, 1, 2 };

  return lags[kind];
}

/* What a reference gives in each frame. */
static inline const gint16 *
plug_reference_series (PlugTrace trace, PlugReferenceKind kind)
{
  return (kind < PLUG_CHANGE_NOW ? trace.residuals : trace.changes) - plug_reference_lag (kind);
}

void plug_predictor_write_parameters (
    PlugBitWriter *bits, const PlugPredictor *predictor, gboolean is_in_joint);

PlugPredictor plug_predictor_read_parameters (PlugChunkReader *reader, gboolean is_in_joint);

/* Adds to @pulls, which are by frame and padded to lanes, the change in 1024ths that the references
 * suggest. */
void plug_predictor_add_pulls (
    const PlugPredictor *predictor, const PlugTraces *traces, gint32 *pulls);

/* Each takes a value for every frame. The first value is the caller's to store, and to supply. */
void plug_predictor_write (
    PlugChunkWriter *writer, const PlugPredictor *predictor, const gint32 *values);
void plug_predictor_read (PlugChunkReader *reader, gint32 *values);
