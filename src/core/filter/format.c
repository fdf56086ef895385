/* The binary form of a filter: a header, an entry for each layer, and their tables in that order.
 */
#include "core/base/envelope.h"
#include "core/filter/filter.h"
#include "core/filter/list.h"

#define LETTER 'F'
#define TYPE_NAME "bloom"

typedef struct Header
{
	uint8_t letter;
	uint8_t version;
	uint8_t kind;
	uint8_t zero;
	uint32_t layer_count;
	uint64_t checksum;
	BbKeyType key_type;
	uint64_t capacity;
	double fpp;
} Header;

/* An entry's flags. The bits after these are its origin. */
#define GROWN 1U
#define LISTED 2U
#define ORIGIN_SHIFT 2

/* A value has this version only if it has flags that readers of the first do not know. */
#define FLAGGED_VERSION 2

/* A value has fewer than 2^32 bits, so 32 bits hold each count. */
typedef struct Entry
{
	uint32_t cells;
	uint32_t narrow; /* or, after an intersection, the largest operand */
	uint8_t width;
	uint8_t lines;
	uint16_t age;
	uint32_t flags;
	uint32_t capacity;
	float rate;
	uint32_t keys;
	uint32_t filled;
} Entry;

_Static_assert(sizeof(Header) == BB_FILTER_HEADER_SIZE, "the header has no padding");
_Static_assert(sizeof(Entry) == BB_LAYER_ENTRY_SIZE, "an entry has no padding");
_Static_assert(8 * (uint64_t) BB_MAX_VALUE_SIZE <= UINT32_MAX, "counts fit in an entry");

BB_INLINE void
require(bool condition, const char *reason)
{
	if (bb_unlikely(!condition))
		bb_malformed(TYPE_NAME, reason);
}

static Header
read_header(BbWindow *window)
{
	size_t size = window->source->size;
	const uint8_t *head = bb_window_read(window, 0, BB_MIN(size, sizeof(Header)));
	Header header;

	bb_envelope_check(head, size, LETTER, FLAGGED_VERSION, TYPE_NAME);
	require(size >= sizeof(header), "The header is cut short.");
	memcpy(&header, head, sizeof(header));
	require(header.zero == 0, "A reserved byte is not 0.");
	require(bb_key_type_is_valid(&header.key_type), "The key type is unknown.");
	if (header.kind == 0)
	{
		require(header.layer_count == 0 && header.capacity == 0 && header.fpp == 0 &&
					!bb_key_type_is_set(&header.key_type),
				"A filter of no kind has contents.");
		return header;
	}
	require(bb_kind_of_code(header.kind) != NULL, "The kind is unknown.");
	require(header.key_type.letters[0] != BB_FAMILY_INT32 || header.kind == bb_kind_classic.code,
			"The key type does not go with the kind.");
	require(header.capacity >= 1 && header.capacity <= UINT32_MAX && header.fpp >= BB_LEAST_FPP &&
				header.fpp <= BB_MOST_FPP,
			"The capacity or the rate is out of range.");
	require(header.layer_count >= 1 && header.layer_count <= BB_MOST_LAYERS &&
				header.layer_count <= (size - sizeof(Header)) / sizeof(Entry),
			"The number of layers is out of range.");
	return header;
}

static BbLayer
read_layer(const BbFilter *filter, const uint8_t *bytes, size_t offset)
{
	const BbKind *kind = filter->recipe.kind;
	Entry entry;

	memcpy(&entry, bytes, sizeof(entry));

	BbOrigin origin = entry.flags >> ORIGIN_SHIFT;
	BbShape shape = {entry.cells, origin == BB_OF_KEYS ? entry.narrow : 0, entry.width,
					 entry.lines};

	require(origin == BB_OF_KEYS ||
				(entry.flags >> ORIGIN_SHIFT <= BB_OF_MANY && kind->intersect != NULL),
			"A layer's flags are unknown.");
	require(shape.cells >= 1 && shape.width >= 1 && shape.lines >= 1 &&
				kind->is_shape(kind, &shape),
			"A layer's shape is impossible.");
	require(entry.age < BB_MOST_LAYERS && entry.capacity >= 1 &&
				entry.capacity <= kind->places(&shape) && entry.rate > 0 &&
				entry.rate <= BB_MOST_FPP,
			"A layer's parameters are out of range.");
	require(entry.filled <= kind->places(&shape) &&
				(kind->place_bits != 0 || entry.keys <= entry.filled),
			"A layer's counts are out of range.");
	require(entry.filled == 0 || bb_key_type_is_set(&filter->key_type),
			"There are keys, but no key type.");

	BbLayer layer = {.shape = shape,
					 .offset = offset,
					 .capacity = entry.capacity,
					 .rate = entry.rate,
					 .age = entry.age,
					 .keys = entry.keys,
					 .filled = entry.filled,
					 .grown = entry.flags & GROWN,
					 .listed = entry.flags & LISTED,
					 .ordered = entry.flags & LISTED ? entry.filled : 0,
					 .origin = origin,
					 .largest_operand = origin == BB_OF_KEYS ? 0 : entry.narrow};

	require(!layer.listed || (kind->insert != NULL && kind->size(&shape) <= BB_MAX_VALUE_SIZE &&
							  layer.filled <= bb_list_limit(kind, &layer)),
			"A layer's list is too long.");
	return layer;
}

static uint8_t
version_of(const BbLayer *layers, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (layers[i].listed || layers[i].origin != BB_OF_KEYS)
			return FLAGGED_VERSION;
	return BB_FORMAT_VERSION;
}

void
bb_filter_open(BbFilter *filter, BbWindow *window)
{
	Header header = read_header(window);
	size_t offset = sizeof(Header) + header.layer_count * sizeof(Entry);
	const uint8_t *entries = bb_window_read(window, 0, offset) + sizeof(Header);
	bool has_newest = header.layer_count == 0;

	BB_ASSERT(filter->layer_count == 0 || filter->layers[0].allocation == NULL);
	filter->recipe = (BbRecipe){bb_kind_of_code(header.kind), header.capacity, header.fpp};
	filter->key_type = header.key_type;
	filter->layer_count = 0;
	bb_filter_reserve(filter, header.layer_count);
	for (uint32_t i = 0; i < header.layer_count; i++)
	{
		filter->layers[i] = read_layer(filter, entries + i * sizeof(Entry), offset);
		offset += bb_layer_size(filter->recipe.kind, &filter->layers[i]);
		has_newest |= filter->layers[i].age == 0;
	}
	require(offset == window->source->size, "The layers do not add up to the value's size.");
	require(header.version == version_of(filter->layers, header.layer_count),
			"The version does not go with the layers.");
	require(has_newest, "No layer is of the newest generation.");
	filter->layer_count = header.layer_count;
}

BbFilter
bb_filter_header(const BbSource *source)
{
	BbFilter filter = {0};
	BbWindow window;

	bb_window_open(&window, source);
	bb_filter_open(&filter, &window);
	bb_window_close(&window);
	return filter;
}

BbFilter
bb_filter_load(const BbSource *source)
{
	BbFilter filter = bb_filter_header(source);

	for (uint32_t i = 0; i < filter.layer_count; i++)
		bb_layer_allocate(filter.recipe.kind, &filter.layers[i], source, filter.layers[i].offset);
	return filter;
}

void
bb_filter_validate(const uint8_t *bytes, size_t size)
{
	BbFilter filter = bb_filter_header(&(BbSource){.data = bytes, .size = size});
	const BbKind *kind = filter.recipe.kind;

	bb_envelope_verify(bytes, size, TYPE_NAME);
	for (uint32_t i = 0; i < filter.layer_count; i++)
	{
		BbLayer *layer = &filter.layers[i];

		bb_check_cancel();
		layer->data = (uint8_t *) bytes + layer->offset;
		require(layer->listed			? bb_list_is_consistent(kind, layer)
				: kind->place_bits != 0 ? bb_layer_count_filled(kind, layer, layer) == layer->filled
										: kind->is_consistent(layer),
				"A layer's table does not agree with its entry.");
	}
	bb_filter_free(&filter);
}

uint64_t
bb_filter_size(const BbFilter *filter)
{
	uint64_t size = sizeof(Header);

	for (uint32_t i = 0; i < filter->layer_count; i++)
		size += sizeof(Entry) + bb_layer_size(filter->recipe.kind, &filter->layers[i]);
	return size;
}

BbBuffer
bb_filter_write(BbFilter *filter)
{
	const BbKind *kind = filter->recipe.kind;
	Header header = {.letter = LETTER,
					 .kind = kind == NULL ? 0 : kind->code,
					 .layer_count = filter->layer_count,
					 .key_type = filter->key_type,
					 .capacity = filter->recipe.capacity,
					 .fpp = filter->recipe.fpp};
	BbBuffer value = {0};

	bb_filter_settle(filter);
	header.version = version_of(filter->layers, filter->layer_count);
	bb_buffer_reserve(&value, bb_filter_size(filter));
	bb_buffer_append(&value, &header, sizeof(header));
	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		const BbLayer *layer = &filter->layers[i];
		Entry entry = {.cells = (uint32_t) layer->shape.cells,
					   .narrow = (uint32_t) layer->shape.narrow + layer->largest_operand,
					   .width = (uint8_t) layer->shape.width,
					   .lines = (uint8_t) layer->shape.lines,
					   .age = (uint16_t) layer->age,
					   .flags = (layer->grown ? GROWN : 0) | (layer->listed ? LISTED : 0) |
								layer->origin << ORIGIN_SHIFT,
					   .capacity = (uint32_t) layer->capacity,
					   .rate = layer->rate,
					   .keys = (uint32_t) layer->keys,
					   .filled = (uint32_t) layer->filled};

		bb_buffer_append(&value, &entry, sizeof(entry));
	}
	for (uint32_t i = 0; kind != NULL && i < filter->layer_count; i++)
	{
		BbSource table = {.data = filter->layers[i].data,
						  .size = bb_layer_size(kind, &filter->layers[i])};

		bb_source_read(&table, 0, table.size, bb_buffer_extend(&value, table.size));
	}
	bb_check_cancel();
	bb_envelope_seal(value.data, value.size);
	return value;
}
