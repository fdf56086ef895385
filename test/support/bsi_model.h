/* The plain model that a bsi is tested against: pairs in order of id. */
#ifndef TEST_BSI_MODEL_H
#define TEST_BSI_MODEL_H

#include "core/bsi/bsi.h"
#include "support/model.h"

typedef struct MapModel
{
	Model ids;
	int64_t *values;
} MapModel;

/* Values of a random shape for the ids: narrow or wide, signed or not, skewed, tied or in order. */
extern MapModel map_random(Model ids, uint64_t *seed);
extern MapModel map_of(const BbSource *bsi);
extern BbBuffer map_bsi(const MapModel *map, uint32_t scale);

/* Whether the bytes are valid, and are those that building these pairs gives. It frees them. */
extern bool map_matches(const MapModel *map, uint32_t scale, BbBuffer bsi);

/* Ask every question, within some ids or NULL; gives the first that the model answers otherwise. */
extern const char *map_disagreement(const MapModel *map, const BbSource *source,
									const Model *within, uint64_t *seed);

#endif
