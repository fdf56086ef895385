/* A bsi's binary form: as input, which is validated, and as a damaged stored value. */
#include "core/bsi/iterator.h"
#include "core/bsi/sum.h"
#include "fuzz/bitmap_use.h"
#include "support/bsi_model.h"

typedef struct Use
{
	BbSource source;
	uint64_t seed;
} Use;

/* Some have a whole stripe, which fits an input only if its slices are sparse or runs. */
BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	Model ids = variant % 4 == 0 ? (Model){0} : small_model(INT64_MIN, INT64_MAX, seed);

	for (int64_t id = 0; variant % 4 == 0 && id < BB_STRIPE_POSITIONS + variant; id++)
		model_add(&ids, id);

	MapModel map = map_random(ids, seed);

	return map_bsi(&map, variant % 3);
}

static void
validate(void *argument)
{
	const FuzzInput *input = argument;

	bb_bsi_validate(input->bytes, input->size);
}

static uint64_t
count_of(const BbSource *source)
{
	BbBsi bsi;

	bb_bsi_open(&bsi, source);
	return bsi.count;
}

/* A damaged value may fail or answer wrongly, but must not crash or hang. */
static void
use_damaged(void *argument)
{
	Use *use = argument;
	Model part = small_model(-BB_CHUNK_IDS, 2 * BB_CHUNK_IDS, &use->seed);
	BbBuffer part_bytes = model_bitmap(&part);
	BbSource part_source = bb_buffer_source(&part_bytes);
	uint64_t count;
	int64_t value;
	BbReader within;
	BbBsi bsi;

	if (count_of(&use->source) > MOST_MODELLED)
		return;
	bb_bsi_open(&bsi, &use->source);
	bb_reader_open(&within, use->seed % 2 ? &part_source : &bsi.ids.source);
	bb_bsi_get(&bsi, 70, &value);
	bb_bsi_total(&bsi, &within, &count);
	bb_bsi_where(&bsi, &within, -3, 77);
	bb_bsi_best(&bsi, &within, use->seed % 3000, true);
	bb_bsi_restrict(&bsi, &within);
	bb_bsi_hash(&use->source, 0);
	bb_bsi_combine(&use->source, &use->source, true);
}

void
fuzz_test(const FuzzInput *input)
{
	Use use = {fuzz_sealed_source(input, BB_BSI_LETTER), input->variant};

	if (input->damaged)
		fuzz_attempt(use_damaged, &use);
	else if (!fuzz_attempt(validate, (void *) input))
		REQUIRE(test_host.fault == BB_BAD_BYTES);
	else if (count_of(&use.source) <= MOST_MODELLED)
	{
		MapModel map = map_of(&use.source);
		Model part = small_model(-BB_CHUNK_IDS, 2 * BB_CHUNK_IDS, &use.seed);

		REQUIRE(map_disagreement(&map, &use.source, input->variant % 2 ? &part : NULL, &use.seed) ==
				NULL);
	}
}
