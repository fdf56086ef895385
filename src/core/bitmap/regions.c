/*
 * A sweep over each chunk. An edge is where a run of a set starts, or has just ended. Between two
 * edges all ids are in the same sets, and a hash table gives the region for those. So the work
 * follows the runs of the input, and the memory follows the output.
 *
 * Which of the first 64 sets an id is in is one word. Further sets are listed, so that a region of
 * a few among thousands stays small.
 *
 * The caller's memory context frees what is left over.
 */
#include "core/bitmap/regions.h"
#include "core/base/heap.h"
#include "core/bitmap/reader.h"
#include "core/bitmap/writer.h"
#include "core/key/hash.h"

#define WORD_SETS 64
#define NONE UINT32_MAX

/* A chunk with more edges of further sets than this is swept in several ranges. */
#define MOST_OTHER_EDGES (4 * 1024 * 1024)

/* Pieces and lists are cut from blocks, which double up to this size. */
#define LARGEST_BLOCK ((size_t) 1024 * 1024)

/* A region's members in one chunk, encoded. */
typedef struct Piece
{
	struct Piece *next; /* in a ring */
	int64_t key;
	uint16_t count; /* less one */
	uint16_t size;
	uint16_t kind;
	uint8_t bytes[];
} Piece;

typedef struct Region
{
	uint64_t word;
	const uint32_t *others; /* their number, then those sets; NULL if there are none */
	Piece *last;
	uint32_t latest; /* its last stretch in the chunk in hand, or NONE */
	uint32_t hash;
} Region;

/* Ids from one edge to the next, and the same region's stretch before. */
typedef struct Stretch
{
	BbRun run;
	uint32_t earlier;
} Stretch;

/* Of a set after the first 64, and the edge at the same low that was noted before. */
typedef struct OtherEdge
{
	uint32_t set;
	uint32_t earlier;
} OtherEdge;

/* The sets that the sweep is in. */
typedef struct Place
{
	uint64_t word;
	uint64_t *others; /* a bit for each set */
	uint32_t other_count;
	uint64_t other_hash;
} Place;

struct BbRegions
{
	Region *regions;
	uint32_t count;
	uint32_t *slots; /* a region's number plus one; twice as many as there is room for regions */
	uint32_t slot_count;
	uint8_t *free_bytes;
	size_t free_size;
	size_t block_size;
};

/* Of the chunk in hand. Edges go up to 65,536. All but the lists are 0 between chunks. */
typedef struct Sweep
{
	uint64_t edges[BB_BITS_WORDS + 1];
	uint64_t edge_words[BB_BITS_WORDS / 64 + 1];
	uint64_t flips[BB_CHUNK_IDS + 1];
	uint32_t *latest_edges; /* plus one; NULL if there are no other sets */
	BbBuffer other_edges;
	Place place;
	uint32_t last_edge;
	uint32_t stretch_count;
	uint32_t touched_count;
	Stretch stretches[BB_CHUNK_IDS];
	uint32_t touched[BB_CHUNK_IDS];
	BbRun runs[BB_CHUNK_IDS / 2 + BB_KERNEL_SLACK];
} Sweep;

static void *
cut_bytes(BbRegions *regions, size_t size)
{
	size = (size + 7) / 8 * 8;
	if (size > regions->free_size)
	{
		regions->block_size = BB_MIN(2 * regions->block_size + 256, LARGEST_BLOCK);
		regions->free_size = BB_MAX(regions->block_size, size);
		regions->free_bytes = bb_alloc(regions->free_size);
	}
	regions->free_size -= size;
	regions->free_bytes += size;
	return regions->free_bytes - size;
}

static void
grow_table(BbRegions *regions)
{
	regions->slot_count = BB_MAX(2 * regions->slot_count, 16);
	regions->regions = bb_realloc(regions->regions,
								  BB_MIN(regions->slot_count / 2, BB_MAX_REGIONS) * sizeof(Region));
	bb_free(regions->slots);
	regions->slots = bb_alloc_zero(regions->slot_count * sizeof(uint32_t));
	for (uint32_t i = 0; i < regions->count; i++)
	{
		uint32_t slot = regions->regions[i].hash;

		while (regions->slots[slot & (regions->slot_count - 1)] != 0)
			slot++;
		regions->slots[slot & (regions->slot_count - 1)] = i + 1;
		bb_pace(i);
	}
}

static bool
has_others(const Region *region, const Place *place)
{
	if (region->others == NULL || region->others[0] != place->other_count)
		return region->others == NULL && place->other_count == 0;
	for (uint32_t i = 1; i <= place->other_count; i++)
		if ((place->others[region->others[i] / 64] >> region->others[i] % 64 & 1) == 0)
			return false;
	return true;
}

static const uint32_t *
list_others(BbRegions *regions, const Place *place)
{
	uint32_t *list = cut_bytes(regions, (place->other_count + 1) * sizeof(uint32_t));

	list[0] = 0;
	for (uint32_t word = 1; list[0] < place->other_count; word++)
		for (uint64_t left = place->others[word]; left != 0; left &= left - 1)
			list[++list[0]] = 64 * word + (uint32_t) __builtin_ctzll(left);
	return list;
}

BB_INLINE uint32_t
region_at(BbRegions *regions, const Place *place)
{
	uint32_t hash = (uint32_t) (bb_hash_draw(place->word, 0) ^ place->other_hash);
	uint32_t slot = hash;

	if (regions->count == regions->slot_count / 2)
		grow_table(regions);
	for (uint32_t found; (found = regions->slots[slot &= regions->slot_count - 1]) != 0; slot++)
		if (regions->regions[found - 1].word == place->word &&
			has_others(&regions->regions[found - 1], place))
			return found - 1;
	if (regions->count == BB_MAX_REGIONS)
		bb_fail(BB_PAST_LIMIT, "sets have too many regions",
				"Pass fewer sets, or one range of their ids at a time.", "The limit is %d.",
				BB_MAX_REGIONS);
	regions->regions[regions->count] = (Region){
		place->word, place->other_count > 0 ? list_others(regions, place) : NULL, NULL, NONE, hash};
	return (regions->slots[slot] = ++regions->count) - 1;
}

BB_INLINE void
note_edge(Sweep *sweep, uint32_t set, uint32_t low)
{
	sweep->edges[low / 64] |= (uint64_t) 1 << low % 64;
	sweep->edge_words[low / 4096] |= (uint64_t) 1 << low / 64 % 64;
	if (bb_likely(set < WORD_SETS))
	{
		sweep->flips[low] ^= (uint64_t) 1 << set;
		return;
	}

	OtherEdge edge = {set, sweep->latest_edges[low]};

	bb_buffer_append(&sweep->other_edges, &edge, sizeof(edge));
	sweep->latest_edges[low] = (uint32_t) (sweep->other_edges.size / sizeof(edge));
}

/* Those in the words from first up to end. An edge at 65,536 is in a word of its own. */
static void
note_edges(Sweep *sweep, uint32_t set, BbReader *reader, uint32_t first, uint32_t end)
{
	BbChunk chunk;

	bb_reader_chunk(reader, &chunk);
	if (chunk.kind == BB_BITSET)
	{
		const BbU64 *words = (const BbU64 *) chunk.bytes;

		for (uint32_t i = first; i < end; i++)
		{
			uint64_t word = i < BB_BITS_WORDS ? words[i] : 0;

			for (word ^= word << 1 | (i > 0 ? words[i - 1] >> 63 : 0); word != 0; word &= word - 1)
				note_edge(sweep, set, 64 * i + (uint32_t) __builtin_ctzll(word));
		}
		return;
	}
	chunk = bb_chunk_to_runs(&chunk, sweep->runs);

	const BbU16 *ends = (const BbU16 *) chunk.bytes;

	for (uint32_t i = 0; i < chunk.size / 2; i++)
		if ((ends[i] + i % 2) / 64 - first < end - first)
			note_edge(sweep, set, ends[i] + i % 2);
}

BB_INLINE void
cross_edge(Sweep *sweep, uint32_t low)
{
	Place *place = &sweep->place;

	place->word ^= sweep->flips[low];
	sweep->flips[low] = 0;
	while (sweep->latest_edges != NULL && sweep->latest_edges[low] != 0)
	{
		OtherEdge edge =
			((const OtherEdge *) sweep->other_edges.data)[sweep->latest_edges[low] - 1];
		uint64_t bit = (uint64_t) 1 << edge.set % 64;

		place->other_count += (place->others[edge.set / 64] ^= bit) & bit ? 1 : -1;
		place->other_hash ^= bb_hash_draw(0, edge.set);
		sweep->latest_edges[low] = edge.earlier;
	}
}

BB_INLINE void
add_stretch(BbRegions *regions, Sweep *sweep, uint32_t first, uint32_t end)
{
	uint32_t number = region_at(regions, &sweep->place);
	Region *region = &regions->regions[number];

	/* Only sets that are out of order, in a damaged value, make a region go on across an edge. */
	if (bb_unlikely(region->latest != NONE && region->latest + 1 == sweep->stretch_count &&
					sweep->stretches[region->latest].run.last + 1U == first))
		bb_bad_directory();
	if (region->latest == NONE)
		sweep->touched[sweep->touched_count++] = number;
	sweep->stretches[sweep->stretch_count] =
		(Stretch){{(uint16_t) first, (uint16_t) (end - 1)}, region->latest};
	region->latest = sweep->stretch_count++;
}

static void
cross_edges(BbRegions *regions, Sweep *sweep)
{
	for (uint32_t group = 0; group <= BB_BITS_WORDS / 64; group++)
		for (uint64_t *words = &sweep->edge_words[group]; *words != 0; *words &= *words - 1)
		{
			uint32_t word = 64 * group + (uint32_t) __builtin_ctzll(*words);

			for (uint64_t left = sweep->edges[word]; left != 0; left &= left - 1)
			{
				uint32_t low = 64 * word + (uint32_t) __builtin_ctzll(left);

				if (sweep->place.word != 0 || sweep->place.other_count != 0)
					add_stretch(regions, sweep, sweep->last_edge, low);
				cross_edge(sweep, low);
				sweep->last_edge = low;
			}
			sweep->edges[word] = 0;
			if (sweep->latest_edges != NULL)
				bb_check_cancel();
		}
	sweep->other_edges.size = 0;
}

/* Turn the region's stretches into its next piece. */
static void
add_piece(BbRegions *regions, Sweep *sweep, Region *region, int64_t key)
{
	BbRun *end = sweep->runs + BB_CHUNK_IDS / 2;
	BbRun *runs = end;
	uint32_t count = 0;
	BbSpace space;

	for (; region->latest != NONE; region->latest = sweep->stretches[region->latest].earlier)
	{
		*--runs = sweep->stretches[region->latest].run;
		count += runs->last + 1U - runs->first;
	}

	BbChunk chunk =
		count == 1 ? bb_array_chunk(runs, 1) : bb_runs_chunk(runs, (uint32_t) (end - runs), count);

	if (count > 1)
		chunk = bb_chunk_encode(&chunk, space.bytes);

	Piece *piece = cut_bytes(regions, offsetof(Piece, bytes) + chunk.size);

	piece->next = region->last != NULL ? region->last->next : piece;
	piece->key = key;
	piece->count = (uint16_t) (count - 1);
	piece->size = (uint16_t) chunk.size;
	piece->kind = (uint16_t) chunk.kind;
	memcpy(piece->bytes, chunk.bytes, chunk.size);
	if (region->last != NULL)
		region->last->next = piece;
	region->last = piece;
}

/* Of these readers, which stand on one key. */
static void
sweep_chunk(BbRegions *regions, Sweep *sweep, BbReader *readers, const uint32_t *sets,
			uint32_t count)
{
	uint64_t other_edges = 0;

	for (uint32_t i = 0; sweep->latest_edges != NULL && i < count; i++)
	{
		BbChunk chunk;

		bb_reader_describe(&readers[sets[i]], &chunk);
		other_edges +=
			chunk.kind == BB_RUNS ? chunk.size / 2 : BB_MIN(2 * chunk.count, BB_CHUNK_IDS);
	}

	uint32_t step = (uint32_t) (BB_BITS_WORDS / (1 + other_edges / MOST_OTHER_EDGES)) + 1;

	for (uint32_t first = 0; first <= BB_BITS_WORDS; first += step)
	{
		for (uint32_t i = 0; i < count; i++)
		{
			note_edges(sweep, sets[i], &readers[sets[i]], first,
					   BB_MIN(first + step, BB_BITS_WORDS + 1));
			bb_check_cancel();
		}
		cross_edges(regions, sweep);
	}
	for (uint32_t i = 0; i < sweep->touched_count; i++)
		add_piece(regions, sweep, &regions->regions[sweep->touched[i]], readers[sets[0]].key);
	sweep->touched_count = sweep->stretch_count = 0;
}

static Sweep *
new_sweep(uint32_t set_count)
{
	Sweep *sweep = bb_alloc(sizeof(Sweep));

	memset(sweep, 0, offsetof(Sweep, stretches));
	if (set_count > WORD_SETS)
	{
		sweep->latest_edges = bb_alloc_zero((BB_CHUNK_IDS + 1) * sizeof(uint32_t));
		sweep->place.others = bb_alloc_zero((set_count / 64 + 1) * sizeof(uint64_t));
	}
	return sweep;
}

BbRegions *
bb_regions_find(const BbSource *sets, uint32_t set_count)
{
	if (set_count > BB_MAX_REGION_SETS)
		bb_fail(BB_PAST_LIMIT, "too many sets for a Venn diagram", NULL,
				"There are %u, and the limit is %d.", set_count, BB_MAX_REGION_SETS);

	BbRegions *regions = bb_alloc_zero(sizeof(BbRegions));
	BbReader *readers = bb_alloc(
		set_count * (sizeof(BbReader) + sizeof(int64_t) + sizeof(void *) + sizeof(uint32_t)));
	int64_t *keys = (int64_t *) (readers + set_count);
	int64_t **heap = (int64_t **) (keys + set_count);
	uint32_t *present = (uint32_t *) (heap + set_count);
	Sweep *sweep = new_sweep(set_count);

	/* A reader stays on its chunk while that is swept, and its key in the heap is then only a
	 * bound. */
	for (uint32_t i = 0; i < set_count; i++)
	{
		bb_reader_open(&readers[i], &sets[i]);
		*(heap[i] = &keys[i]) = BB_MIN_KEY;
	}
	while (set_count > 0 && *heap[0] != BB_AFTER_KEYS)
	{
		int64_t key = *heap[0];
		uint32_t count = 0;

		for (; *heap[0] == key; bb_heap_sift(heap, set_count))
		{
			uint32_t set = (uint32_t) (heap[0] - keys);

			if ((keys[set] = bb_reader_seek(&readers[set], key)) != key)
				continue;
			present[count++] = set;
			keys[set]++;
		}
		if (count > 0)
			sweep_chunk(regions, sweep, readers, present, count);
	}
	for (uint32_t i = 0; i < set_count; i++)
		bb_reader_close(&readers[i]);
	bb_buffer_free(&sweep->other_edges);
	bb_free(sweep->latest_edges);
	bb_free(sweep->place.others);
	bb_free(sweep);
	bb_free(readers);
	bb_free(regions->slots);
	return regions;
}

uint32_t
bb_regions_count(const BbRegions *regions)
{
	return regions->count;
}

uint32_t
bb_regions_sources(const BbRegions *regions, uint32_t number, int32_t *sources)
{
	const Region *region = &regions->regions[number];
	uint32_t count = 0;

	for (uint64_t left = region->word; left != 0; left &= left - 1)
		sources[count++] = __builtin_ctzll(left) + 1;
	for (uint32_t i = 1; region->others != NULL && i <= region->others[0]; i++)
		sources[count++] = (int32_t) region->others[i] + 1;
	return count;
}

BbBuffer
bb_regions_members(const BbRegions *regions, uint32_t number)
{
	const Piece *last = regions->regions[number].last;
	const Piece *piece = last;
	BbWriter writer;

	bb_writer_begin(&writer, last->size);
	do
	{
		piece = piece->next;

		BbChunk chunk = {piece->bytes, piece->size, piece->count + 1U, piece->kind, true};

		bb_writer_add(&writer, piece->key, &chunk);
	} while (piece != last);
	return bb_writer_finish(&writer);
}
