/* The matchbench plugin ABI. SPDX-License-Identifier: Apache-2.0
 *
 * A plugin library exports one symbol, `matchbench_library`.
 *
 * - A struct whose first member is `size` only ever grows at its end; set `size` to its sizeof.
 *   Every other struct is frozen, because it travels in arrays or by value.
 * - The host takes a member that a plugin's struct is too small to hold as zero. A plugin asks MB_HAS
 *   before it touches a member marked "Added" in a struct of the host's. An addition starts with a member
 *   of 8 bytes, so that it never lies in an older struct's padding.
 * - Arrays and strings are borrowed for the call unless a comment says otherwise. No memory is freed
 *   across the boundary. Strings are UTF-8.
 * - No exception may leave a call. A call that does not return MB_OK explains why in `message`.
 * - NaN stands for a failed comparison among scores, and for "undefined" among figures. */
#ifndef MATCHBENCH_ABI_H
#define MATCHBENCH_ABI_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is also C11. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MB_ABI_VERSION 1
#define MB_EXPORT __attribute__((visibility("default")))
/* Whether the sized struct that `pointer` points to is recent enough to hold `member`. */
#define MB_HAS(pointer, member) \
  ((size_t)((const char*)&(pointer)->member - (const char*)(pointer)) < (pointer)->size)

/* ---- Every kind ---- */

typedef int32_t mb_status;
enum {
  MB_OK = 0,
  MB_REFUSED = 1, /* The input is at fault: an image with no face, a MAD of zero. */
  MB_FAILED = 2   /* The plugin is at fault. */
};

typedef struct mb_message {
  char text[1024]; /* Zero-terminated. */
} mb_message;

typedef struct mb_bytes {
  const void* data;
  size_t size;
} mb_bytes;

/* Hands bytes to the host, which copies them. Successive writes append. */
typedef struct mb_sink {
  void* context;
  void (*write)(void* context, const void* data, size_t size);
} mb_sink;

enum {
  MB_OPTION_TEXT = 0,
  MB_OPTION_NUMBER = 1,
  MB_OPTION_INTEGER = 2,
  MB_OPTION_FLAG = 3,    /* Arrives as "true" or "false". */
  MB_OPTION_RATE = 4,    /* An exact decimal from 0 to 1, such as "0.29" or "1e-4". */
  MB_OPTION_CHOICE = 5,  /* One of `choices`. */
  MB_OPTION_PATH = 6,    /* An existing file or folder. Arrives absolute; its content keys the cache. */
  MB_OPTION_NUMBERS = 7, /* A list. Arrives separated by commas. */
  MB_OPTION_FOLDER = 8   /* A place to work in, by default the experiment's. Its content keys nothing. */
};

typedef struct mb_option {
  const char* name;
  const char* help;
  const char* fallback; /* The default as text; NULL if required; "" if it may be left unset. */
  const char* choices;  /* Separated by '|', or NULL. */
  double min, max;      /* The inclusive range of a number, an integer or a list's items. */
  uint32_t type;
} mb_option;

/* An option's value, already checked against its declaration. Unset options are absent. */
typedef struct mb_setting {
  const char* name;
  const char* value;
} mb_setting;

enum { MB_LOG_DEBUG = 0, MB_LOG_INFO = 1, MB_LOG_WARNING = 2 };

/* A vector of numbers for each row of the sample table, such as its embedding. */
typedef struct mb_vectors {
  size_t size;
  size_t count, dimensions;
  uint64_t wide; /* Nonzero if they are stored with more precision than a float has. */
  void* context;
  /* Fills `dimensions` values. From many threads at once. */
  void (*read)(void* context, size_t index, double* values);
  /* Optional. The vector in place, as floats or, if `wide`, as doubles; NULL if it is not stored so. */
  const void* (*row)(void* context, size_t index);
} mb_vectors;

typedef struct mb_setup {
  size_t size;
  const mb_setting* settings;
  size_t setting_count;
  uint64_t seed;                                 /* The experiment's; 0 for a matcher that is cached. */
  void (*log)(uint32_t level, const char* text); /* Callable at any time, from any thread. */
  /* Added. Opens the files that path options name, in any format that the host reads, and lays their rows
   * out by sample. The result lives as long as the instance. If it is NULL, return from `create` with any
   * failure: the host tells the user why. The call itself is NULL in a worker process. */
  const mb_vectors* (*open_vectors)(void* host, const char* const* paths, size_t path_count);
  void* host;
} mb_setup;

enum { MB_KIND_MATCHER = 0, MB_KIND_FUSION = 1, MB_KIND_METRIC = 2, MB_KIND_DESIGN = 3 };

typedef struct mb_plugin {
  size_t size;
  uint32_t kind;
  const char* name;
  const char* version;
  const char* help;
  const mb_option* options;
  size_t option_count;
  mb_status (*create)(const mb_setup* setup, void** self, mb_message* message);
  void (*destroy)(void* self);
  const void* calls; /* The mb_matcher, mb_fusion, mb_metric or mb_design that `kind` names. */
} mb_plugin;

typedef struct mb_library {
  size_t size;
  uint32_t abi_version;
  const mb_plugin* const* plugins;
  size_t plugin_count;
} mb_library;

/* Everything reachable from the result lives as long as the process. */
MB_EXPORT const mb_library* matchbench_library(void);

/* ---- Matchers ---- */

enum { MB_ROLE_REFERENCE = 0, MB_ROLE_PROBE = 1 };

/* A matcher is told no id, path, subject or attribute: any of them could give the answer away. */
typedef struct mb_sample {
  size_t size;
  mb_bytes content; /* The sample's file; empty for a matcher that declares MB_MATCHER_BY_INDEX. */
  uint64_t index;   /* Its row in the sample table, from 0, for such a matcher; otherwise 0. */
  uint32_t role;
} mb_sample;

enum {
  MB_MATCHER_DISTANCE = 1,     /* Lower scores mean more alike. */
  MB_MATCHER_ONE_TEMPLATE = 2, /* A template is the same in either role. */
  MB_MATCHER_BY_INDEX = 4,     /* Samples are found by `index` in the matcher's own data. */
  MB_MATCHER_THREAD_SAFE = 8,  /* One instance takes calls from many threads at once. */
  MB_MATCHER_CHEAP = 16,       /* Scoring again gives the same bits, faster than a cache could. */
  MB_MATCHER_SIMULATED = 32,   /* Its scores are made up, and results say so. */
  MB_MATCHER_UNSCREENED = 64   /* With `measure`: the host computes every score in full. */
};

typedef struct mb_matcher_traits {
  size_t size;
  uint32_t flags;
  uint64_t sample_count; /* With MB_MATCHER_BY_INDEX, the samples its data holds; otherwise 0. */
  /* Added. "cosine", "dot" or "euclidean" if templates are arrays of floats, all of one length and the same
   * in either role. The host then compares them itself and never calls `compare`. Otherwise NULL. */
  const char* measure;
  uint64_t batch; /* The most samples for `extract_many`; 0 leaves that to the host. */
  /* Other files than those of path options whose content decides the scores, and so keys the cache. They
   * live as long as the instance, as `measure` does. */
  const char* const* files;
  size_t file_count;
  /* With `measure`, for a matcher that is by index, thread-safe and cheap: its templates, which the host
   * then reads in place of calling `extract`. They live as long as the instance. Otherwise NULL. */
  const mb_vectors* vectors;
} mb_matcher_traits;

/* One sample of a batch. `status` arrives as MB_OK. */
typedef struct mb_extraction {
  const mb_sample* sample;
  mb_sink out;
  mb_status status;
  mb_message message;
} mb_extraction;

typedef struct mb_hit {
  uint32_t probe, reference; /* Positions in the call's arrays. */
  double score;
} mb_hit;

/* Failed templates never reach a comparison, and the others start at multiples of 64 bytes. A score
 * must not depend on the rest of its block. */
typedef struct mb_matcher {
  size_t size;
  void (*traits)(void* self, mb_matcher_traits* traits);
  /* Writes a template, or returns MB_REFUSED for a failure to enrol. */
  mb_status (*extract)(void* self, const mb_sample* sample, const mb_sink* out, mb_message* message);
  /* Fills scores[probe * reference_count + reference]. */
  mb_status (*compare)(void* self, const mb_bytes* probes, size_t probe_count, const mb_bytes* references,
                       size_t reference_count, double* scores, mb_message* message);
  /* Optional. Fills scores[i] for probes[i] against references[i]. */
  mb_status (*compare_pairs)(void* self, const mb_bytes* probes, const mb_bytes* references, size_t count,
                             double* scores, mb_message* message);
  /* Optional. Writes an mb_hit, in any order, for each pair that fails or whose score from `compare`
   * would be accepted at threshold `floor`. It may write others too, each pair at most once. */
  mb_status (*compare_above)(void* self, const mb_bytes* probes, size_t probe_count,
                             const mb_bytes* references, size_t reference_count, double floor,
                             const mb_sink* hits, mb_message* message);
  uint32_t flags; /* Those of its traits that hold whatever the options; `traits` starts from them. */
  /* Added, and optional. `extract` for each item. If the call itself fails, each is tried alone. */
  mb_status (*extract_many)(void* self, mb_extraction* items, size_t count, mb_message* message);
} mb_matcher;

/* ---- Fusion rules ---- */

/* Scores of several systems on the same pairs. Distances arrive negated: higher is always more alike. */
typedef struct mb_columns {
  size_t size;
  const double* const* scores; /* scores[input][pair] */
  const char* const* names;    /* Of the inputs, for messages. */
  size_t input_count;
  size_t pair_count;
  const uint8_t* mated; /* Per pair, when fitting a rule that learns from labels; otherwise NULL. */
  /* Added. For a rule that has `summarize`, what that gave for each pair's probe and reference:
   * summaries[(2 * input + side) * summary_size + number][pair], where side 0 is the probe. */
  const double* const* summaries;
} mb_columns;

enum {
  MB_FUSION_LEARNS_FROM_LABELS = 1,
  MB_FUSION_READS_RANKS =
      2 /* In place of a score, it is given minus the pair's rank in its probe's search. */
};

typedef struct mb_fusion {
  size_t size;
  uint32_t flags;
  /* Writes a model as UTF-8 text, which every later version of the plugin must load. */
  mb_status (*fit)(void* self, const mb_columns* calibration, const mb_sink* model, mb_message* message);
  mb_status (*load)(void* self, mb_bytes model, mb_message* message);
  /* After `load`, from many threads at once. A fused score depends on its own pair alone. */
  mb_status (*apply)(const void* self, const mb_columns* columns, double* fused, mb_message* message);
  /* Added. Optional. Reduces one sample's scores against the background samples to `summary_size`
   * numbers. No failure is among them. Before `fit`, from many threads at once. It may
   * reorder `scores`. */
  mb_status (*summarize)(const void* self, double* scores, size_t count, double* summary,
                         mb_message* message);
  size_t summary_size;
  /* Added. Optional. After `load`: non-zero if a fused score never falls when an input's rises. The host may
   * then apply the rule to upper bounds, and pass over the pairs that cannot matter. */
  int32_t (*rises)(const void* self);
  /* Added. Optional. `summarize` is given only so many of the highest scores, which is faster. */
  size_t (*summary_depth)(const void* self);
} mb_fusion;

/* ---- Metrics ---- */

/* An exact fraction: in doubles, 0.29 x 100 floors to 28. */
typedef struct mb_rate {
  uint64_t numerator, denominator;
} mb_rate;

typedef struct mb_errors {
  uint64_t false_matches, false_non_matches;
} mb_errors;

/* A place where the ROC rises: a distinct mated score. */
typedef struct mb_step {
  double threshold;         /* The score, in the system's own units. */
  uint64_t mated;           /* Mated pairs with this score. */
  uint64_t non_mated_above; /* Non-mated pairs that are more alike. */
  uint64_t non_mated_tied;
} mb_step;

/* The errors of one system in one cohort, or of one bootstrap replicate of it, at any threshold.
 * Thresholds are in the system's own units, and NaN accepts nothing. Totals include failures. */
typedef struct mb_roc {
  size_t size;
  uint64_t mated, non_mated;
  uint64_t failed_mated, failed_non_mated;
  void* context;
  /* The lowest observed score accepted when floor(fmr x non_mated) false matches are allowed. */
  double (*threshold_for)(void* context, mb_rate fmr);
  mb_errors (*at)(void* context, double threshold);
  /* Most alike first, without failures. Needs MB_NEEDS_STEPS. A replicate of a large cohort merges
   * neighbouring steps that lie well within its sampling error. */
  const mb_step* (*steps)(void* context, size_t* count);
} mb_roc;

#define MB_RANK_NO_MATE 0U
#define MB_RANK_MISSED 0xFFFFFFFFU /* Past `max_rank`, or every comparison with the mate failed. */

/* One probe against the gallery. Scores are similarities (a distance is negated); NaN if all failed. */
typedef struct mb_search {
  double mate_score;     /* The mate's best reference. */
  double non_mate_score; /* The best of anyone else's; only for a search with no mate. */
  uint32_t rank;         /* Of the mate among subjects, from 1; a tie counts against it. */
  uint32_t weight;       /* How many searches this one counts as. */
} mb_search;

/* Searches with a mate first; then those without, by falling `non_mate_score`, NaN last. */
typedef struct mb_searches {
  const mb_search* items;
  size_t count;
} mb_searches;

/* Non-mated scores of seeded probes of the cohort against seeded references, one sample a subject. */
typedef struct mb_excerpt {
  size_t size;
  const double* scores; /* scores[probe * reference_count + reference]; NaN if mated, failed or absent. */
  size_t probe_count, reference_count;
  const uint32_t* reference_cohorts; /* Each reference's cohort in this grouping, numbered from 0. */
  const uint32_t* probe_weights;     /* How many probes each counts as. */
} mb_excerpt;

/* Where one search's mated references stand among all of its references, counted from 1 and rising. A tie
 * counts against the mate, and one whose comparison failed has MB_RANK_MISSED. */
typedef struct mb_ranking {
  const uint32_t* ranks;
  size_t count;
} mb_ranking;

/* The mated pairs of one quality, which is the lower of their two samples'; -infinity if one has none. */
typedef struct mb_quality_step {
  double quality;
  uint64_t mated;
  uint64_t false_non_matches; /* At the metric's threshold. */
} mb_quality_step;

/* By rising quality. A replicate merges neighbours, at the same qualities in every cohort. */
typedef struct mb_quality_steps {
  const mb_quality_step* items;
  size_t count;
} mb_quality_steps;

typedef struct mb_evidence {
  size_t size;
  const mb_roc* roc;
  const mb_roc* threshold_source; /* Where the experiment says that thresholds are set. */
  double sign;                    /* Similarity = sign x score: -1 for distances, else 1. */
  double decision_threshold;      /* The system's own, as for ratings; NaN if it has none. */
  const mb_roc* const* siblings;  /* With MB_NEEDS_SIBLINGS: the cohorts of one grouping; `roc` is all. */
  size_t sibling_count;
  mb_searches searches, threshold_searches; /* With MB_NEEDS_SEARCHES. */
  const mb_excerpt* excerpt;                /* With MB_NEEDS_EXCERPT. */
  /* Records named points for the report to draw. NULL in a replicate. */
  void (*series)(void* context, const char* name, const double* x, const double* y, size_t count);
  void* series_context;
  /* Added. With MB_NEEDS_MEANS: the means of what `transform` makes of each kind of pair's scores. */
  double mated_mean, non_mated_mean;
  const mb_ranking* rankings; /* With MB_NEEDS_RANKINGS: beside `searches`, with rivals counted as drawn. */
  mb_quality_steps qualities, threshold_qualities; /* With MB_NEEDS_QUALITY. */
} mb_evidence;

/* What an output is decides its interval. */
enum {
  MB_OUTPUT_COUNT = 0,    /* None. */
  MB_OUTPUT_NUMBER = 1,   /* Normal. */
  MB_OUTPUT_RATIO = 2,    /* Positive; normal on the log scale. */
  MB_OUTPUT_OF_MATED = 3, /* The rest are proportions, with a beta interval. */
  MB_OUTPUT_OF_NON_MATED = 4,
  MB_OUTPUT_OF_CURVE = 5, /* Of both kinds of pair, as AUC and EER are. */
  MB_OUTPUT_OF_MATED_SEARCHES = 6,
  MB_OUTPUT_OF_NON_MATED_SEARCHES = 7
};

typedef struct mb_output {
  const char* name;
  uint32_t type;
  int32_t better;  /* 1 if higher is better, -1 if lower, 0 if systems are not ranked by it. */
  double min, max; /* Its possible range, to which an interval is cut. */
} mb_output;

enum {
  MB_NEEDS_STEPS = 1,
  MB_NEEDS_SIBLINGS = 2, /* It is evaluated once for each grouping, not for each cohort. */
  MB_NEEDS_SEARCHES = 4,
  MB_NEEDS_EXCERPT = 8,
  MB_NEEDS_DECISION_THRESHOLD = 16,
  MB_NEEDS_MEANS = 32,    /* It has a `transform`. */
  MB_NEEDS_RANKINGS = 64, /* It brings MB_NEEDS_SEARCHES with it. */
  MB_NEEDS_QUALITY = 128  /* It declares one threshold, and the experiment names a `quality` for it. */
};

/* Arrays live as long as the instance. Reading an undeclared FMR or threshold is right but slower. */
typedef struct mb_needs {
  size_t size;
  uint32_t flags;
  uint32_t max_rank; /* The deepest rank that it tells apart. */
  const mb_output* outputs;
  size_t output_count;
  const mb_rate* fmrs;
  size_t fmr_count;
  const double* thresholds;
  size_t threshold_count;
} mb_needs;

typedef struct mb_figure {
  double value;
  const char* note; /* NULL, or text that lives as long as the instance. Required for NaN. */
} mb_figure;

enum {
  MB_OUTPUT_ROLE_OTHER = 0,
  MB_OUTPUT_ROLE_ERROR_RATE = 1,   /* The share of the trials that its type names which went wrong. */
  MB_OUTPUT_ROLE_SUCCESS_RATE = 2, /* The share that went right. */
  MB_OUTPUT_ROLE_THRESHOLD = 3     /* Where the metric's rates were read, in the system's own units. */
};

/* By its type, a proportion of pairs or of searches is shown in per cent, and anything else is plain. */
enum { MB_UNIT_BY_TYPE = 0, MB_UNIT_PLAIN = 1, MB_UNIT_PERCENT = 2 };

enum { MB_OUTPUT_BY_RANK = 1 /* A search can go wrong by its mate's rank alone. */ };

/* Any text but `name` may be NULL. Labels are written as they would stand inside a sentence. */
typedef struct mb_output_description {
  size_t size;
  const char* name;
  const char* label;      /* "FNMR" */
  const char* long_label; /* "false non-match rate" */
  const char* meaning;    /* "how often two samples of the same person are rejected" */
  const char* events;     /* The output that counts what a rate is the share of. */
  const char* trials;     /* The output that counts its trials, unless those are the cohort's pairs. */
  uint32_t role, unit, flags;
} mb_output_description;

enum { MB_SCALE_LINEAR = 0, MB_SCALE_LOG = 1 };

typedef struct mb_axis {
  const char* label;
  uint32_t scale, unit;
} mb_axis;

enum {
  MB_MARK_LINE = 0,            /* Cohorts or systems share a chart, with a line each. */
  MB_MARK_SCATTER = 1,         /* Each has a chart of its own. */
  MB_MARK_AGAINST_DIAGONAL = 2 /* Lines, beside the one on which y equals x. */
};

/* Any text but `name` may be NULL. */
typedef struct mb_series_description {
  size_t size;
  const char* name;
  const char* title;       /* Of a chart. */
  const char* heading;     /* Over the charts; series with the same one stand together. */
  const char* explanation; /* A few sentences on how to read them. */
  mb_axis x, y;
  uint32_t mark;
} mb_series_description;

/* Takes a metric's words, which the host copies. */
typedef struct mb_describer {
  size_t size;
  void* context;
  /* `title` heads a table of its outputs. `condition`, such as "at FPIR 1%", may be NULL; the host itself
   * words the one FMR or threshold that a metric needs. */
  void (*heading)(void* context, const char* title, const char* condition);
  void (*output)(void* context, const mb_output_description* description);
  void (*series)(void* context, const mb_series_description* description);
} mb_describer;

/* One cohort's rates at a metric's threshold. A rate is NaN if the cohort has no such pairs. */
typedef struct mb_error_rates {
  double fmr, fnmr;
} mb_error_rates;

typedef struct mb_metric {
  size_t size;
  void (*needs)(const void* self, mb_needs* needs);
  /* Fills one figure for each output. From many threads at once, and perhaps again on the same
   * evidence, so it keeps no state. */
  mb_status (*evaluate)(const void* self, const mb_evidence* evidence, mb_figure* figures,
                        mb_message* message);
  /* Added. Optional. What it leaves out is called by its name. */
  void (*describe)(const void* self, const mb_describer* describer);
  /* With MB_NEEDS_MEANS. Replaces each score, which is in the system's own units or NaN, by a term that
   * depends on nothing but it and `mated`. From many threads at once. */
  void (*transform)(const void* self, uint32_t mated, double* scores, size_t count);
  /* Optional, for a metric that declares one FMR or threshold. Fills the figures that follow from the rates
   * there and from nothing else, and leaves the rest NaN. `cohorts` are its siblings, or else its one cohort.
   * An interval then spans the figure's values over the rates' own intervals, which holds where replicates
   * mislead: for gaps between cohorts, and with few errors. From many threads at once. */
  void (*from_rates)(const void* self, const mb_error_rates* cohorts, size_t count, mb_figure* figures);
} mb_metric;

/* ---- Sampling designs ---- */

/* Part of a population. Whatever is not known is NaN. */
typedef struct mb_stratum {
  const char* name;
  double share;
  double size;           /* Its units: infinite if the population is, and not always whole. */
  double mean, variance; /* Of the outcome across its units; p(1-p) for a rate. */
  double pair_variance;  /* Of an FMR, else 0: n subjects give variance/n + pair_variance/(n(n-1)). */
  double cost;           /* Of one unit. */
  double clusters;       /* Its first-stage clusters. */
} mb_stratum;

/* A list of units, such as subjects or pairs: a frame to draw from, or a sample that was collected.
 * Each array has `count` items. */
typedef struct mb_units {
  size_t size;
  size_t count;
  const uint32_t* strata; /* Positions among the population's strata. */
  const double* values;   /* The outcome, or NULL. */
  /* clusters[stage][unit], numbered from 0. In a survey the stages are nested, outermost first, and
   * there is at least one. Pairs have two that are not nested: the subjects on either side. */
  const uint32_t* const* clusters;
  size_t stage_count;
  /* The rest are for a collected sample, and otherwise NULL. */
  const double* weights;
  const double* const* drawn_from; /* [stage][unit]: how many its cluster was one of; may be infinite. */
  const uint8_t* domain;           /* Which units the estimate is about; NULL for all. */
} mb_units;

enum {
  MB_POPULATION_RATE = 1, /* The outcome lies from 0 to 1. */
  /* The strata's sizes count a list, such as of volunteers, that stands for a larger population. They
   * limit the sample, but give no finite-population correction. */
  MB_POPULATION_LISTED = 2,
  /* The units are pairs to pick trials from. A value is the share of the judges that decide the pair
   * rightly, a weight is how many pairs it stands for, and the third cluster is its block. */
  MB_POPULATION_TRIALS = 4
};

typedef struct mb_population {
  size_t size;
  uint32_t flags;
  const mb_stratum* strata;
  size_t stratum_count;
  const mb_units* units; /* The frame or the collected sample; NULL in a plan that has no frame. */
  const mb_units* pilot; /* Units with known outcomes, to learn from; or NULL. */
} mb_population;

#define MB_STRATUM_ALL 0xFFFFFFFFU

enum {
  MB_DESIGN_UNIT_PLAIN = 0,
  MB_DESIGN_UNIT_COUNT = 1,
  MB_DESIGN_UNIT_PERCENT = 2,
  MB_DESIGN_UNIT_OUTCOME = 3,   /* As the outcome is: in per cent if that is a rate. */
  MB_DESIGN_UNIT_DIFFERENCE = 4 /* Between two outcomes: in points if they are rates. */
};

typedef struct mb_design_output {
  const char* name;
  const char* label; /* As it would stand inside a sentence. */
  uint32_t unit;
  uint32_t headline; /* Nonzero if it belongs in a summary of the design. */
} mb_design_output;

typedef struct mb_chart_line {
  const char* column;
  const char* label;
} mb_chart_line;

/* Columns of one of a design's tables, drawn against another. */
typedef struct mb_design_chart {
  size_t size;
  const char* name; /* Distinct within the design; part of the chart's file name. */
  const char* title;
  const char* table;
  const char* x_column;
  const mb_chart_line* lines;
  size_t line_count;
  mb_axis x, y;
} mb_design_chart;

/* Where a design writes its results. The host copies them. */
typedef struct mb_findings {
  size_t size;
  void* context;
  /* A row of designs.csv. `note` may be NULL unless `value` is NaN. */
  void (*figure)(void* context, uint32_t stratum, const char* output, double value, const char* note);
  /* A column of a small table for the report. */
  void (*column)(void* context, const char* table, const char* name, const double* values, size_t count);
  /* Added, as are the rest. */
  void (*chart)(void* context, const mb_design_chart* chart);
  /* What the plan is for, to follow the word "To": "know the overall rate within 1 point". */
  void (*aim)(void* context, const char* text);
  /* A sentence that the user must see. */
  void (*warn)(void* context, const char* text);
} mb_findings;

typedef struct mb_pick {
  uint32_t unit;
  uint32_t list, block; /* For a design that lays out several lists, or blocks in a list; otherwise 0. */
  double weight;        /* How many units of the frame it stands for. */
} mb_pick;

typedef struct mb_estimate {
  double value, standard_error, degrees_of_freedom; /* The host makes the interval. */
} mb_estimate;

enum {
  MB_DESIGN_STRATIFIED = 1, /* It draws in each stratum apart. */
  /* It draws clusters, then units within them. Where a frame's first-stage clusters differ greatly in size,
   * classes of like size arrive as strata: an interval cannot allow for large ones that a sample missed. */
  MB_DESIGN_STAGED = 2,
  MB_DESIGN_PER_STRATUM = 4 /* It plans for each stratum alone, so their shares may be unknown. */
};

/* Any of the calls may be NULL. */
typedef struct mb_design {
  size_t size;
  uint32_t flags;
  /* Plans a sample, and keeps the plan for `select`. Its outputs include `size` and, for the whole
   * sample, `bound` if it promises one. */
  mb_status (*allocate)(void* self, const mb_population* population, const mb_findings* findings,
                        mb_message* message);
  /* Writes an mb_pick for each unit that it draws, in order. After `allocate`, if there is one, on the
   * same population; from many threads at once. The same seed gives the same picks. */
  mb_status (*select)(const void* self, const mb_population* population, uint64_t seed, const mb_sink* picks,
                      mb_message* message);
  /* Estimates the population's mean. From many threads at once. */
  mb_status (*estimate)(const void* self, const mb_population* collected, mb_estimate* estimate,
                        const mb_findings* findings, mb_message* message);
  /* Added. The host describes `size` and `bound`, and calls any other output that is not here by its name. */
  const mb_design_output* outputs;
  size_t output_count;
} mb_design;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
